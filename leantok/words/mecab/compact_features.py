"""Packing the features of a compact dictionary: what many lexemes share goes into templates, the rest into records."""

from __future__ import annotations

import struct
from array import array
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate

from leantok.words.mecab.compact import word_hash

RECORD = struct.Struct("<IIH")  # the lexeme, the offset of its template, the size of the record. Its values follow
PLACEHOLDERS = [bytes([0xFF, number]) for number in range(1, 255)]  # no UTF-8 text has the byte 0xFF
MAX_BYTES = (1 << 31) - 1
PER_BUCKET = 2  # records, on average
SAMPLE_EVERY = 8  # lines
COMMON = 16  # a field that the sample has this often stays in the templates


def pack_features(lexemes: Sequence[tuple[bytes, int, bytes]]) -> dict[str, bytes]:
    """The sections for the (word, number, features) of each lexeme. The earlier ones are found sooner."""
    counts = Counter(field for *_, line in lexemes[::SAMPLE_EVERY] for field in line.split(b","))
    common = {field for field, count in counts.items() if count >= COMMON}
    buckets = [b""] * (len(lexemes) // PER_BUCKET + 1)
    offsets: dict[bytes, int] = {}
    templates = bytearray()
    for word, number, line in lexemes:
        template, values = _divided(word, line, common)
        if template not in offsets:
            offsets[template] = len(templates)
            templates += template + b"\0"
        head = RECORD.pack(number, offsets[template], RECORD.size + len(values))
        buckets[word_hash(word) % len(buckets)] += head + values
    if max(len(templates), sum(map(len, buckets))) > MAX_BYTES:
        raise ValueError("the features of a compact dictionary take less than 2 GiB; leave them out")
    starts = array("I", accumulate(map(len, buckets), initial=0))
    return {"buckets": starts.tobytes(), "templates": bytes(templates), "records": b"".join(buckets)}


def _divided(word: bytes, line: bytes, common: set[bytes]) -> tuple[bytes, bytes]:
    """The template of `line`, and the distinct values that fill it: the word first, and a NUL after each."""
    fields = line.split(b",", len(PLACEHOLDERS) - 2)
    values = {word: PLACEHOLDERS[0]}
    parts = [field if field in common else values.setdefault(field, PLACEHOLDERS[len(values)]) for field in fields]
    return b",".join(parts), b"\0".join(values) + b"\0"
