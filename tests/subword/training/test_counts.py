import pickle
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from leantok import ChunkCounts, count_chunks
from leantok.subword.steps.splitters.patterns import PATTERNS
from tests.subword.training.oracle import counts_of

KEPT = Path(__file__).parents[2] / "formats" / "chunk-counts-1.counts"


@pytest.mark.parametrize("steps", [[2**23 - 1, 1, 5], [2**23], [1, 2**63, 2**63 - 2], [2**24 + 3, 2**24]])
def test_a_count_stays_exact_as_it_outgrows_its_entry(steps):
    counts, chunks = ChunkCounts(), [b"%d" % number for number in range(200)]
    for step in steps:
        for chunk in chunks:
            counts.add(chunk, step - (step > 1) * (chunk == b"7"))
    expected = dict.fromkeys(chunks, sum(steps)) | {b"7": sum(step - (step > 1) for step in steps)}
    assert dict(counts.items()) == {chunk: counts[chunk] for chunk in chunks} == expected


def test_counts_are_those_of_the_expression(sample_lines):
    expected = Counter(chunk.encode() for line in sample_lines for chunk in regex.findall(PATTERNS["gpt4"], line))
    counts = count_chunks(sample_lines * 30, threads=4)
    assert list(counts.items()) == sorted((chunk, 30 * count) for chunk, count in expected.items())


@given(
    st.lists(st.tuples(st.binary(max_size=3) | st.binary(min_size=120, max_size=140), st.integers(0, 2**50))),
    st.sampled_from([None, 0, 200]),
)
def test_counts_behave_as_a_counter_whether_or_not_they_spill(additions, room):
    counts, expected = ChunkCounts(), Counter()
    counts.store.room = room
    for chunk, count in additions * 2:
        counts.add(chunk, count)
        expected[chunk] += count if chunk else 0
    assert list(counts.items()) == sorted((+expected).items())
    assert len(counts) == len(+expected)
    assert all(counts[chunk] == count and (chunk in counts) == (count > 0) for chunk, count in expected.items())
    assert counts[b"never added"] == 0
    assert pickle.loads(pickle.dumps(counts)) == counts


def test_update_weights_one_corpus_against_another():
    counts = counts_of({b"a": 1, b"b": 2})
    counts.update(counts_of({b"b": 1, b"c": 5}), weight=3)
    assert dict(counts.items()) == {b"a": 1, b"b": 5, b"c": 15}
    counts.update(counts)
    assert counts == counts_of({b"a": 2, b"b": 10, b"c": 30}) != counts_of({b"a": 2})


def test_counts_of_different_patterns_do_not_mix():
    with pytest.raises(ValueError, match="different patterns"):
        count_chunks(["a"]).update(count_chunks(["a"], pattern="marks"))


def test_bad_counts_are_refused_and_change_nothing():
    counts = counts_of({b"a": 2**64 - 1})
    for error, chunk, count in [
        (OverflowError, b"a", 1),
        (ValueError, b"b", -1),
        (TypeError, "b", 1),
        (TypeError, b"b", 1.5),
    ]:
        with pytest.raises(error):
            counts.add(chunk, count)
    with pytest.raises(OverflowError):
        ChunkCounts().update(counts, weight=2)
    assert dict(counts.items()) == {b"a": 2**64 - 1}


def test_threads_may_add_at_once():
    counts = ChunkCounts()
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda _: [counts.add(b"%d" % i) for i in range(1000)], range(8)))
    assert dict(counts.items()) == {b"%d" % i: 8 for i in range(1000)}


def test_saved_counts_load_take_more_and_save_over_themselves(tmp_path):
    texts = [f"{i} word{chr(0x4E00 + i)}" for i in range(20_000)]
    path, other = tmp_path / "a.counts", tmp_path / "b.counts"
    count_chunks(texts, threads=1).save(path)
    count_chunks(reversed(texts), threads=3).save(other)
    assert path.read_bytes() == other.read_bytes()
    loaded = ChunkCounts.load(path)
    assert (loaded.pattern, loaded[" word丁".encode()], loaded[b" x"]) == (PATTERNS["gpt4"], 1, 0)
    loaded.update(count_chunks(texts))
    loaded.save(path)
    assert ChunkCounts.load(path) == count_chunks(texts * 2)


def test_empty_counts_save_and_load(tmp_path):
    ChunkCounts().save(tmp_path / "counts")
    assert len(ChunkCounts.load(tmp_path / "counts")) == 0


def test_the_kept_file_of_format_1_loads():
    counts = ChunkCounts.load(KEPT)
    assert counts.pattern == PATTERNS["marks"]
    assert dict(counts.items()) == {b" water": 2, b"ab": 3_000_000_000, "น้ำ".encode(): 1, " 水".encode(): 1}


def test_a_damaged_file_is_refused_or_reads_the_same(tmp_path):
    data, path, expected = KEPT.read_bytes(), tmp_path / "counts", ChunkCounts.load(KEPT)
    for i in range(len(data)):
        for damaged in (data[:i], data[:i] + bytes([data[i] ^ 1]) + data[i + 1 :]):
            path.write_bytes(damaged)
            try:
                counts = ChunkCounts.load(path)
            except ValueError as error:
                assert str(error).count(str(path)) == 1
            else:  # the byte was padding
                assert (counts, counts.pattern) == (expected, expected.pattern)
