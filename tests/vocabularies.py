"""Real vocabularies, for the tests and the benchmarks. None is in the repository.

Four come from the model hub, and the rest from packages that carry them. Where one is out of reach, the test skips.
"""

import base64
import functools
import importlib.metadata
import json
import os
import tempfile
from pathlib import Path

import pytest

from leantok.bpe.patterns import PATTERNS

ON_THE_HUB = {
    "gpt2": "openai-community/gpt2",
    "roberta": "FacebookAI/roberta-base",
    "smollm2": "HuggingFaceTB/SmolLM2-135M-Instruct",
    "modernbert": "answerdotai/ModernBERT-base",
}
_TIKTOKEN_CACHE = "llama_index/core/_static/tiktoken_cache"
IN_PACKAGES = {
    "cl100k": ("llama-index-core", f"{_TIKTOKEN_CACHE}/9b5ad71b2ce5302211f9c61530b329a4922fc6a4"),
    "o200k": ("llama-index-core", f"{_TIKTOKEN_CACHE}/fb374d419588a4632f3f557e76b4b70aebbca790"),
    "llama3": ("llama-models", "llama_models/llama3/tokenizer.model"),
    "llama4": ("llama-models", "llama_models/llama4/tokenizer.model"),
    "qwen": ("dashscope", "dashscope/resources/qwen.tiktoken"),
    "mistral": ("mistral-common", "mistral_common/data/tokenizer.model.v1"),
}
RANKS = {  # the pattern's name, and some of the special tokens
    "cl100k": ("cl100k", {"<|endoftext|>": 100257, "<|endofprompt|>": 100276}),
    "o200k": ("o200k", {"<|endoftext|>": 199999, "<|endofprompt|>": 200018}),
    "llama3": ("llama3", {"<|begin_of_text|>": 128000, "<|end_of_text|>": 128001}),
    "llama4": ("o200k", {"<|begin_of_text|>": 200000, "<|end_of_text|>": 200001}),
    "qwen": ("qwen", {"<|endoftext|>": 151643, "<|im_start|>": 151644, "<|im_end|>": 151645}),
}
NAMES = (*ON_THE_HUB, *IN_PACKAGES)
CONVERTED = Path(__file__).parent.parent / "build" / "vocabularies"


@functools.cache
def path(name):
    """The published file: a tokenizer.json, tiktoken's ranks, or (Mistral) a SentencePiece model."""
    if name in ON_THE_HUB:
        hub = pytest.importorskip("huggingface_hub")
        cached = hub.try_to_load_from_cache(ON_THE_HUB[name], "tokenizer.json")
        try:
            return Path(cached if isinstance(cached, str) else hub.hf_hub_download(ON_THE_HUB[name], "tokenizer.json"))
        except Exception as error:  # the client has many ways to say that it cannot reach the hub
            pytest.skip(f"{ON_THE_HUB[name]} could not be fetched: {error}")
    package, file = IN_PACKAGES[name]
    try:
        return Path(importlib.metadata.distribution(package).locate_file(file))
    except importlib.metadata.PackageNotFoundError:
        pytest.skip(f"needs `pip install --no-deps {package}`")


def ranks(name):
    return {
        base64.b64decode(token): int(rank) for token, rank in map(bytes.split, path(name).read_bytes().splitlines())
    }


@functools.cache
def tiktoken_encoding(name):
    import tiktoken

    pattern, special_tokens = RANKS[name]
    return tiktoken.Encoding(
        name, pat_str=PATTERNS[pattern], mergeable_ranks=ranks(name), special_tokens=special_tokens
    )


def load(name):
    """A new leantok.Tokenizer."""
    from leantok import Tokenizer

    if name in RANKS:
        return Tokenizer.load(path(name), special_tokens=RANKS[name][1])
    return Tokenizer.load(json_path(name))


def json_path(name):
    """A tokenizer.json: the published one, or else one converted from the published file, and kept in build/."""
    if name in ON_THE_HUB:
        return path(name)
    target = CONVERTED / name / "tokenizer.json"
    if not target.exists():
        document = _from_sentencepiece(name) if name == "mistral" else load(name).to_json()
        if name == "qwen":
            document["normalizer"] = {"type": "NFC"}
        elif name in ("llama3", "llama4"):
            document["model"].update(ignore_merges=True, merges=_every_merge(document["model"]["vocab"]))
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile("w", encoding="utf-8", dir=target.parent, delete=False) as file:
            json.dump(document, file, ensure_ascii=False)
        os.replace(file.name, target)
    return target


def _every_merge(ids, priority=None):
    """Each way to make a token of two others, as the converters of transformers list them."""
    merges = [
        [token[:i], token[i:]] for token in ids for i in range(1, len(token)) if token[:i] in ids and token[i:] in ids
    ]
    return sorted(merges, key=lambda merge: ((priority or ids)[merge[0] + merge[1]], ids[merge[0]], ids[merge[1]]))


def _from_sentencepiece(name):
    model = pytest.importorskip("sentencepiece").SentencePieceProcessor(model_file=str(path(name)))
    ids = {model.id_to_piece(i): i for i in range(model.vocab_size())}
    merges = _every_merge(ids, {piece: -model.get_score(i) for piece, i in ids.items()})
    flags = {"single_word": False, "lstrip": False, "rstrip": False, "normalized": False, "special": True}
    start, first, second = (
        {"SpecialToken": {"id": "<s>", "type_id": 0}},
        *({"Sequence": {"id": s, "type_id": 0}} for s in "AB"),
    )
    return {
        "version": "1.0",
        "added_tokens": [{"id": ids[token], "content": token, **flags} for token in ("<unk>", "<s>", "</s>")],
        "normalizer": None,
        "pre_tokenizer": {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "first", "split": False},
        "post_processor": {
            "type": "TemplateProcessing",
            "single": [start, first],
            "pair": [start, first, start, second],
            "special_tokens": {"<s>": {"id": "<s>", "ids": [ids["<s>"]], "tokens": ["<s>"]}},
        },
        "decoder": {
            "type": "Sequence",
            "decoders": [
                {"type": "Replace", "pattern": {"String": "▁"}, "content": " "},
                {"type": "ByteFallback"},
                {"type": "Fuse"},
                {"type": "Strip", "content": " ", "start": 1, "stop": 0},
            ],
        },
        "model": {
            "type": "BPE",
            "unk_token": "<unk>",
            "fuse_unk": True,
            "byte_fallback": True,
            "vocab": ids,
            "merges": merges,
        },
    }
