"""Saved counts are refused or usable, and no table size or decoder changes the merges."""

import os
from unittest import mock

from fuzz.targets import KEPT, one_of, saved
from leantok import ChunkCounts
from leantok.subword.training.bpe.merger import Merger
from leantok.subword.training.bpe.symbols import Symbols
from leantok.subword.training.counting.chunk_table import ChunkTable
from leantok.subword.training.counting.records import check_order, merge_runs, unpack


def load_counts(data):
    with saved({"counts": data}) as path:
        try:
            counts = ChunkCounts.load(path)
        except ValueError:
            return
        assert all(counts[chunk] == count for chunk, count in counts.items())


def read_records(block):
    """What lies behind a file's checksums."""
    try:
        check_order(block, b"")
    except ValueError:
        return
    table = ChunkTable()
    table.add_block(block)
    assert [record for part in merge_runs(table.runs()) for record in unpack(part)] == unpack(block)


def merge(data):
    table, results = ChunkTable(), set()
    for number, chunk in enumerate(data.split(b"\n")):
        table.add(chunk, 1 + number % 3)
    for narrowest, room, slots, simd in [(1, 10**6, 10**4, ""), (1, 0, 16, "portable"), (2, 0, 64, "")]:
        with mock.patch.dict(os.environ, LEANTOK_SIMD=simd):
            symbols = Symbols(narrowest)
            for block in table.blocks():
                symbols.add_block(block, False)
            results.add(Merger(symbols, 256, 200, room, slots).learn(200))
    assert len(results) == 1


TARGETS = {
    "chunk-counts": one_of(
        (load_counts, lambda: [(KEPT / "chunk-counts-1.counts").read_bytes()]),
        (read_records, lambda: [b"\x05\x02ab\x80\x01\x03abc\x01\x01z"]),
        (merge, lambda: ["aaaa aaa\nabab\xff\nน้ำตาลน้ำปลา\n".encode() * 20 + b"a" * 700]),
    ),
}
