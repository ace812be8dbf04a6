"""The kernels, squeezed so hard that a few chunks take every path that a large corpus does."""

import random
from array import array
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from leantok.subword.training.bpe import streaming
from leantok.subword.training.bpe.merger import Merger
from leantok.subword.training.bpe.merging import Merges
from leantok.subword.training.bpe.symbols import Symbols
from leantok.subword.training.budget import Budget
from tests.subword.training.oracle import counts_of, learn

CHUNKS = st.dictionaries(
    st.lists(st.sampled_from([b"a", b"b", b"c", b"\0", b"\xfe", b"\xff", b"ab" * 9, b"a" * 70]), max_size=12).map(
        b"".join
    ),
    st.sampled_from([1, 1, 1, 2, 3, 300, 2**33]),
    max_size=12,
)


def symbols_of(chunks, narrowest):
    symbols = Symbols(narrowest)
    for block in counts_of(chunks).store.blocks():
        symbols.add_block(block, False)
    return symbols


def paired(ids):
    return list(zip(ids[::2], ids[1::2], strict=True))


def random_chunks(count, letters=b"abcdefgh"):
    rng = random.Random(count)
    return {bytes(rng.choices(letters, k=rng.randrange(1, 40))): rng.choice([1, 1, 1, 2, 9]) for _ in range(count)}


def from_disk(chunks, wanted, room, first_id=256, rule=None):
    merges = Merges(first_id, wanted, rule)
    merges.room_for_chunks = lambda _: room
    merges.slots = lambda _: 64
    streaming.learn_from_disk(merges, counts_of(chunks).store.blocks(), False, Budget(None))
    return paired(merges.ids)


@settings(max_examples=80)
@given(
    CHUNKS,
    st.integers(0, 60),
    st.sampled_from([0, 10**6]),
    st.sampled_from([16, 40, 4096]),
    st.integers(1, 2),
    st.sampled_from([1, 50, 10**6]),
)
def test_merges_depend_on_no_table_size(simd, chunks, wanted, room, slots, narrowest, part_size):
    merger = Merger(symbols_of(chunks, narrowest), 256, wanted, room, slots, part_size=part_size)
    assert paired(array("I", merger.learn(7) + merger.learn(99))) == learn(chunks.items(), wanted)


@settings(max_examples=80)
@given(CHUNKS, st.integers(0, 40), st.sampled_from([0, 150, 400]))
def test_merges_from_disk_are_the_same(chunks, wanted, room):
    assert from_disk(chunks, wanted, room) == learn(chunks.items(), wanted)


def test_small_tables_cost_scans_and_censuses_only(simd):
    chunks = random_chunks(2000, bytes(range(120)))
    roomy = Merger(symbols_of(chunks, 1), 256, 1500, 10**8, 10**6)
    tight = Merger(symbols_of(chunks, 1), 256, 1500, 0, 256)
    assert tight.learn(1500) == roomy.learn(1500)
    assert roomy.censuses == 1 < tight.censuses
    assert roomy.scans < tight.scans


@pytest.mark.parametrize("room", [0, 10**7])
def test_threads_that_share_the_scans_learn_the_same(room):
    chunks = random_chunks(30_000, b"aab") | {b"a" * 9000: 1, b"ab" * 9000: 2}
    alone = Merger(symbols_of(chunks, 1), 256, 300, room, 4096)
    together = Merger(symbols_of(chunks, 1), 256, 300, room, 4096, threads=4, part_size=20_000)
    assert together.learn(300) == alone.learn(300)


def test_the_parts_of_a_tape_cover_it():
    symbols = symbols_of(random_chunks(500), 1)
    starts, stops = zip(*symbols.parts(1000), strict=True)
    assert (*starts[1:], symbols.size) == stops
    assert all(1000 <= stop - start <= 1040 for start, stop in zip(starts[:-1], stops, strict=False))


@pytest.mark.parametrize("first_id", [65_500, 65_520, 2**24 - 100])
def test_ids_around_the_widths_of_a_symbol(simd, first_id):
    chunks, wanted = random_chunks(60, b"ab"), 36
    expected = learn(chunks.items(), wanted, first_id)
    merges = Merges(first_id, wanted)
    merges.learn(symbols_of(chunks, merges.narrowest), Budget(None))
    assert paired(merges.ids) == expected
    assert from_disk(chunks, wanted, 300, first_id) == expected


def test_refused_pairs_are_passed_over():
    def accept(left, right):
        return (left + right) % 3 == 0

    chunks, recorded = random_chunks(40), []
    rule = SimpleNamespace(allows=accept, record=lambda *pair: recorded.append(pair))
    expected = learn(chunks.items(), 30, accept=accept)
    assert paired(array("I", Merger(symbols_of(chunks, 1), 256, 30, 0, 16, rule=rule).learn(30))) == expected
    assert from_disk(chunks, 30, 300, rule=rule) == expected
    assert recorded == expected * 2
