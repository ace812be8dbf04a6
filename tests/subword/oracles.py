"""BPE in plain Python, and random vocabularies to hold the kernels to it."""

import random
from itertools import pairwise

from leantok.subword.vocab.spellings import spell
from leantok.subword.vocab.vocabulary import TokenKind

ONE_CHUNK = r"(?s).+"
BYTES = [bytes([byte]) for byte in range(256)]
_SPACES = {"type": "Replace", "pattern": {"String": "▁"}, "content": " "}
UNMARK = {"type": "Sequence", "decoders": [_SPACES, {"type": "ByteFallback"}, {"type": "Fuse"}]}
LLAMA_DECODER = {"type": "Sequence", "decoders": [UNMARK, {"type": "Strip", "content": " ", "start": 1, "stop": 0}]}


def merge(data, rank):
    """The tokens of `data`. `rank(left, right)` is a pair's priority, or None."""
    parts = [bytes([byte]) for byte in data]
    while ranked := [(r, i) for i, pair in enumerate(pairwise(parts)) if (r := rank(*pair)) is not None]:
        _, i = min(ranked)
        parts[i : i + 2] = [parts[i] + parts[i + 1]]
    return parts


def random_merges(alphabet, count, seed):
    """Merges that fire on text of `alphabet`, inside characters and across them, in no useful order."""
    rng = random.Random(seed)
    parts = [bytes([byte]) for byte in "".join(rng.choices(alphabet, k=400)).encode()]
    merges = []
    while len(merges) < count and len(parts) > 1:
        i = rng.randrange(len(parts) - 1)
        if (pair := (parts[i], parts[i + 1])) not in merges:
            merges.append(pair)
        parts[i : i + 2] = [b"".join(pair)]
    return merges


def spelt(token):
    return spell(token, TokenKind.TEXT, "bytes")


def document(merges, tokens=BYTES, **entries):
    """A byte-level tokenizer.json. It takes a text as one chunk, unless `entries` has another pre-tokenizer."""
    tokens = dict.fromkeys([*tokens, *(left + right for left, right in merges)])
    model = {"type": "BPE", "vocab": {spelt(token): i for i, token in enumerate(tokens)}}
    model |= {"merges": [[spelt(left), spelt(right)] for left, right in merges], **entries.pop("model", {})}
    return {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": byte_level(use_regex=False),
        "model": model,
    } | entries


def byte_level(**options):
    return {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True, "use_regex": True} | options


def added_token(content, **flags):
    return {
        "id": 0,
        "content": content,
        **dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized", "special"], False),
    } | flags


def sentencepiece_document(**entries):
    """A small tokenizer.json in the style of Llama 2."""
    merges = ["▁ ▁", "a b", "▁ a", "▁ ab", "น ้", "น้ ำ", "▁ น้ำ", "▁▁ ▁", "b ▁", "中 文", "🙂 🙂", "\n \n", "ab ab"]
    tokens = ["<unk>", "<s>", *(f"<0x{byte:02X}>" for byte in range(256)), *"▁abน้ำ中文🙂é\n"]
    tokens += [merge.replace(" ", "") for merge in merges]
    model = {"type": "BPE", "byte_fallback": True, "unk_token": "<unk>", "fuse_unk": True, "merges": merges}
    return {
        "version": "1.0",
        "added_tokens": [added_token("<s>", special=True)],
        "model": model | {"vocab": {token: i for i, token in enumerate(tokens)}},
    } | entries
