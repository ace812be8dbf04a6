"""The kernels, squeezed so hard that a few chunks take every path that a large corpus does."""

import random
from array import array

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from leantok.bpe.training import streaming
from leantok.bpe.training.budget import Budget
from leantok.bpe.training.merger import Merger
from leantok.bpe.training.merging import Merges
from leantok.bpe.training.symbols import Symbols
from tests.bpe.training.oracle import counts_of, learn

CHUNKS = st.dictionaries(
    st.lists(st.sampled_from([b"a", b"b", b"c", b"\0", b"\xfe", b"\xff", b"ab" * 9, b"a" * 70]), max_size=12).map(
        b"".join
    ),
    st.sampled_from([1, 1, 1, 2, 3, 300, 2**33]),
    max_size=12,
)


def symbols_of(chunks, narrowest, simd=True):
    symbols = Symbols(narrowest)
    if not simd:
        symbols.avoid_simd()
    for block in counts_of(chunks)._blocks():
        symbols.add_block(block, False)
    return symbols


def paired(ids):
    return list(zip(ids[::2], ids[1::2], strict=True))


def random_chunks(count, letters=b"abcdefgh"):
    rng = random.Random(count)
    return {bytes(rng.choices(letters, k=rng.randrange(1, 40))): rng.choice([1, 1, 1, 2, 9]) for _ in range(count)}


def from_disk(chunks, wanted, room, first_id=256, accept=None):
    merges = Merges(first_id, wanted)
    merges.accept = accept
    merges.room_for_chunks = lambda _: room
    merges.slots = lambda _: 64
    streaming.learn_from_disk(merges, counts_of(chunks)._blocks(), False, Budget(None))
    return paired(merges.ids)


@settings(max_examples=300)
@given(
    CHUNKS,
    st.integers(0, 60),
    st.sampled_from([0, 10**6]),
    st.sampled_from([16, 40, 4096]),
    st.integers(1, 2),
    st.booleans(),
)
def test_merges_depend_on_no_table_size(chunks, wanted, room, slots, narrowest, simd):
    merger = Merger(symbols_of(chunks, narrowest, simd), 256, wanted, room, slots)
    assert paired(array("I", merger.learn(7) + merger.learn(99))) == learn(chunks.items(), wanted)


@settings(max_examples=150)
@given(CHUNKS, st.integers(0, 40), st.sampled_from([0, 150, 400]))
def test_merges_from_disk_are_the_same(chunks, wanted, room):
    assert from_disk(chunks, wanted, room) == learn(chunks.items(), wanted)


def test_small_tables_cost_scans_and_censuses_only():
    chunks = random_chunks(2000, bytes(range(120)))
    roomy = Merger(symbols_of(chunks, 1), 256, 1500, 10**8, 10**6)
    tight = Merger(symbols_of(chunks, 1), 256, 1500, 0, 256)
    assert tight.learn(1500) == roomy.learn(1500)
    assert roomy.censuses == 1 < tight.censuses
    assert roomy.scans < tight.scans


@pytest.mark.parametrize("first_id", [65_500, 65_520, 2**24 - 100])
def test_ids_around_the_widths_of_a_symbol(first_id):
    chunks, wanted = random_chunks(60, b"ab"), 36
    expected = learn(chunks.items(), wanted, first_id)
    merges = Merges(first_id, wanted)
    merges.learn(symbols_of(chunks, merges.narrowest), Budget(None))
    assert paired(merges.ids) == expected
    assert from_disk(chunks, wanted, 300, first_id) == expected


def test_refused_pairs_are_passed_over():
    def accept(left, right):
        return (left + right) % 3 == 0

    chunks = random_chunks(40)
    expected = learn(chunks.items(), 30, accept=accept)
    assert paired(array("I", Merger(symbols_of(chunks, 1), 256, 30, 0, 16, accept=accept).learn(30))) == expected
    assert from_disk(chunks, 30, 300, accept=accept) == expected
