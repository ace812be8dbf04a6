"""The three vocabulary formats, and the encoder on any text."""

import functools
import json
import tempfile
from array import array
from contextlib import suppress
from pathlib import Path

from fuzz.targets import saved
from leantok import Tokenizer
from leantok._native.batch import long_document
from leantok.bpe.nfc import to_nfc
from tests.bpe.oracles import added_token, byte_level, document, random_merges, sentencepiece_document

TEXT = "ab  น้ำ中文🙂 e\u0301<s> 12\n" + "น้ำab中文" * 40
MERGES = random_merges(TEXT, 40, seed=0)
DOCUMENTS = [
    document(MERGES, pre_tokenizer=byte_level(), normalizer={"type": "NFC"}, added_tokens=[added_token("<s>")]),
    sentencepiece_document(normalizer={"type": "Replace", "pattern": {"String": " "}, "content": "▁"}),
]
RANKS = [document([(b"a", b"b"), (b"\xe0", b"\xb8")])]


@functools.cache
def tokenizers():
    return [Tokenizer.from_json(source) for source in DOCUMENTS]


def load(data):
    with saved({"tokenizer": data}) as path, suppress(ValueError):
        tokenizer = Tokenizer.load(path, pattern=None if data.startswith((b"{", b"LEANTOK")) else "gpt4")
        ids = tokenizer.encode(TEXT, allowed_special="all")
        aligned, spans = tokenizer.encode_with_offsets(TEXT, allowed_special="all")
        assert len(aligned) == len(spans)
        assert all(0 <= start <= stop <= len(TEXT) for start, stop in spans)
        tokenizer.decode(ids)
        tokenizer.to_json()


def files(suffix, sources):
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{i}{suffix}") for i in range(len(sources))]
        for source, path in zip(sources, paths, strict=True):
            Tokenizer.from_json(source).save(path)
        return [path.read_bytes() for path in paths]


def encode(data):
    byte_level, sentencepiece = tokenizers()
    assert byte_level.decode_bytes(byte_level._encode_chunk(data)) == data
    text = data.decode(errors="replace")
    assert to_nfc(byte_level.decode_bytes(byte_level.encode(text))) == to_nfc(text.encode())
    assert sentencepiece.decode(sentencepiece.encode(text)) == text.replace("▁", " ")
    for tokenizer in (byte_level, sentencepiece):
        ids = array("H")
        for batch in long_document([text.encode()] * 3, tokenizer._cut):
            ids.frombytes(tokenizer._encode_block(batch, 2, None)[0])
        assert ids.tolist() == tokenizer.encode(text * 3) == tokenizer.encode_with_offsets(text * 3)[0]


TARGETS = {
    "compiled-tokenizer": (load, lambda: files(".leantok", DOCUMENTS)),
    "vocabularies": (
        load,
        lambda: [*(json.dumps(source).encode() for source in DOCUMENTS), *files(".tiktoken", RANKS)],
    ),
    "encoder": (encode, lambda: [TEXT.encode()]),
}
