"""`.leantok`, `tokenizer.json` and ranks, and the encoder on any text."""

import functools
import gzip
import json
import tempfile
from array import array
from contextlib import suppress
from pathlib import Path

from fuzz.targets import saved
from leantok import Tokenizer
from leantok._runtime.batch import long_document
from leantok.subword.formats.hugging_face import dump
from leantok.subword.steps.description import Step
from leantok.subword.steps.normalizers.forms import NormalForm
from tests.subword.oracles import UNMARK, added_token, byte_level, document, random_merges, sentencepiece_document

KEPT = Path(__file__).parents[2] / "tests" / "formats"
TEXT = "ab  น้ำ中文🙂 e\u0301<s> 12\n" + "น้ำab中文" * 40
MERGES = random_merges(TEXT, 40, seed=0)
BYTE_LEVEL = {"pre_tokenizer": byte_level(), "decoder": byte_level()}
DOCUMENTS = [
    document(MERGES, normalizer={"type": "NFC"}, added_tokens=[added_token("<s>")], **BYTE_LEVEL),
    sentencepiece_document(normalizer={"type": "Replace", "pattern": {"String": " "}, "content": "▁"}, decoder=UNMARK),
]
SPACES = {"type": "Metaspace", "replacement": "▁"}
PIECES = ["<unk>", *"▁abน้ำ中", "▁ab", "น้ำ", "##b", "##้ำ", "<0xF0>"]
UNIGRAM = {"type": "Unigram", "unk_id": 0, "byte_fallback": True, "vocab": [[piece, -1.5] for piece in PIECES]}
WORDPIECE = {
    "type": "WordPiece",
    "unk_token": "<unk>",
    "continuing_subword_prefix": "##",
    "max_input_chars_per_word": 100,
    "vocab": {piece: number for number, piece in enumerate(PIECES)},
}
SEARCHING = [
    {"pre_tokenizer": SPACES, "model": UNIGRAM, "decoder": SPACES, "post_processor": byte_level()},
    {"pre_tokenizer": {"type": "BertPreTokenizer"}, "model": WORDPIECE},
]
RANKS = [document([(b"a", b"b"), (b"\xe0", b"\xb8")])]


@functools.cache
def tokenizers():
    return [Tokenizer.from_json(source) for source in DOCUMENTS]


def load(data):
    with saved({"tokenizer": data}) as path, suppress(ValueError):
        exercise(Tokenizer.load(path, pattern=None if data.startswith((b"{", b"LEANTOK")) else "gpt4"))


def exercise(tokenizer):
    ids = tokenizer.encode(TEXT, allowed_special="all")
    aligned, spans = tokenizer.encode_with_offsets(TEXT, allowed_special="all")
    assert len(aligned) == len(spans)
    assert all(0 <= start <= stop <= len(TEXT) for start, stop in spans)
    tokenizer.decode(ids)
    dump(tokenizer.describe())  # to_json would stop at the checksum


def files(suffix, sources):
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{i}{suffix}") for i in range(len(sources))]
        for source, path in zip(sources, paths, strict=True):
            Tokenizer.from_json(source).save(path)
        return [path.read_bytes() for path in paths]


def kept_files():
    return [gzip.decompress(path.read_bytes()) for path in sorted(KEPT.glob("tokenizer-v*.leantok.gz"))]


def encode(data):
    byte_level, sentencepiece = tokenizers()
    assert byte_level.decode_bytes(byte_level.encode_chunk(data)) == data
    text = data.decode(errors="replace")
    to_nfc = NormalForm(Step("nfc")).apply
    assert to_nfc(byte_level.decode(byte_level.encode(text))) == to_nfc(text)
    assert sentencepiece.decode(sentencepiece.encode(text)) == text.replace("▁", " ")
    for tokenizer in (byte_level, sentencepiece):
        ids = array("H")
        for batch in long_document([text.encode()] * 3, tokenizer.last_cut):
            ids.frombytes(tokenizer.encode_block(batch, 2, None)[0])
        assert ids.tolist() == tokenizer.encode(text * 3) == tokenizer.encode_with_offsets(text * 3)[0]


TARGETS = {
    "compiled-tokenizer": (load, lambda: [*files(".leantok", DOCUMENTS + SEARCHING), *kept_files()]),
    "vocabularies": (
        load,
        lambda: [*(json.dumps(source).encode() for source in DOCUMENTS + SEARCHING), *files(".tiktoken", RANKS)],
    ),
    "encoder": (encode, lambda: [TEXT.encode()]),
}
