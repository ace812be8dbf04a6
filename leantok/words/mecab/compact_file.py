"""A compact MeCab dictionary: opening its file, checking that the tables fit, and what only user words need of it."""

from __future__ import annotations

import struct

from leantok._runtime.mapped import Tables
from leantok.words.mecab.compact import CompactTables

KIND, VERSION = "mecab", 1
# The automaton's root; the matrix's right and left IDs; the side of the catch-ups; unknown lexemes; has features
SUMMARY = struct.Struct("<6I")
LEXEME = struct.Struct("<3Hh")  # left ID, right ID, part-of-speech ID, cost
KIND_HEAD = struct.Struct("<3HhII")  # those with the mean cost; how many lexemes; the bytes of features that follow
DEFINITIONS = ("rewrite.def", "left-id.def", "right-id.def", "pos-id.def")  # kept, for user words that have a tag
CHARACTERS = 0xFFFF
PAGE = 256  # labels
ITEMS = {"matrix": "h", "catch-ups": "H", "lexemes": "Q", "arcs": "Q"} | dict.fromkeys(
    ("traits", "spans", "guesses", "buckets", "labels"), "I"
)


class CompactDictionary(CompactTables):
    """The dictionary in the file `path`, which `compile_dictionary` wrote."""

    def __init__(self, path: str) -> None:
        tables = Tables.open(path, KIND, VERSION)
        if len(tables["summary"]) != SUMMARY.size:
            raise tables.damaged("a section has the wrong size")
        summary = SUMMARY.unpack(tables["summary"])
        _check_sizes(tables, *summary[1:5])
        self.attach(tables, summary)
        self._left_ids, self._right_ids = tables.array("left ids", "H"), tables.array("right ids", "H")
        if max(self._right_ids, default=summary[1]) >= summary[1] or max(self._left_ids, default=0) >= summary[2]:
            raise tables.damaged("a context is out of range")

    @property
    def shape(self) -> tuple[int, int]:
        return len(self._right_ids), len(self._left_ids)

    def contexts(self, left_id: int, right_id: int) -> tuple[int, int]:
        return self._left_ids[left_id], self._right_ids[right_id]

    def definition(self, name: str) -> bytes | None:
        return bytes(self.tables[name]) if name in self.tables else None

    def kinds(self) -> list[tuple[int, int, int, int, int, str]]:
        kinds, rest = [], self.tables["kinds"]
        while len(rest) >= KIND_HEAD.size:
            left_id, right_id, pos_id, cost, count, size = KIND_HEAD.unpack_from(rest)
            line, rest = rest[KIND_HEAD.size :][:size], rest[KIND_HEAD.size + size :]
            kinds.append((left_id, right_id, pos_id, cost, count, str(line, "utf-8", "replace")))
        return kinds


def pack_kind(left_id: int, right_id: int, pos_id: int, cost: int, count: int, line: str) -> bytes:
    return KIND_HEAD.pack(left_id, right_id, pos_id, cost, count, len(line.encode())) + line.encode()


def _check_sizes(tables: Tables, right_ids: int, left_ids: int, side: int, unknown_count: int) -> None:
    """All that the kernel takes for granted."""
    count = {name: len(tables.array(name, code)) for name, code in ITEMS.items()}
    fits = (
        count["matrix"] == right_ids * left_ids > 0
        and count["catch-ups"] == side * side > 0
        and count["traits"] == CHARACTERS
        and 0 < unknown_count <= count["lexemes"]
        and 0 < count["arcs"] < 1 << 32
        and min(count["spans"], count["guesses"], count["buckets"] - 1) > 0
        and max(tables.array("pages", "H"), default=0) < count["labels"] // PAGE
    )
    if not fits:
        raise tables.damaged("a section has the wrong size")
