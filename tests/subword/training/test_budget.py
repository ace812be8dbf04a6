import os
import random
import re
import sys
import tempfile

import pytest

from leantok import ChunkCounts, count_chunks, train_bpe
from leantok.subword.training.budget import Budget, parse_size
from leantok.subword.training.counting import spill
from tests.subword.training.oracle import learned


@pytest.fixture(scope="module")
def new_chunks():
    rng = random.Random(0)
    words = ["".join(chr(0x4E00 + rng.randrange(300)) for _ in range(rng.randint(1, 3))) for _ in range(2000)]
    lines = ["".join(rng.choices(words, k=5)) + "\n" for _ in range(12_000)]
    return lines + lines[::7]


@pytest.fixture
def spills(monkeypatch, tmp_path):
    """A budget with very little room. Gives the temporary files that are opened."""
    files, temporary_file = [], tempfile.TemporaryFile
    monkeypatch.setattr(Budget, "room", lambda self, held=0: sys.maxsize if self.limit is None else 420_000)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(
        tempfile, "TemporaryFile", lambda **options: files.append(temporary_file(**options)) or files[-1]
    )
    return files


@pytest.mark.parametrize(
    ("text", "size"),
    [
        ("64MB", 64 * 10**6),
        ("1GiB", 2**30),
        (" 1.5 kib ", 1536),
        ("2g", 2 * 10**9),
        ("4096", 4096),
        (5, 5),
        (5e7, 5 * 10**7),
    ],
)
def test_sizes(text, size):
    assert parse_size(text) == size


@pytest.mark.parametrize("size", ["", "MB", "-1MB", "1.2.3MB", "64 megabytes", "1,5GB", "infMB", True, 0.5, [1]])
def test_what_is_no_size_is_refused(size):
    with pytest.raises((ValueError, TypeError), match="64MB"):
        parse_size(size)


def test_a_limit_too_small_is_refused_before_reading_with_a_figure_that_does(sample_lines):
    texts = iter(sample_lines)
    with pytest.raises(ValueError, match="too small") as refusal:
        train_bpe(texts, 1000, memory_limit="1MB")
    enough = re.search(r"needs (\d+MB)", str(refusal.value))[1]
    assert learned(train_bpe(texts, 1000, memory_limit=enough)) == learned(train_bpe(sample_lines, 1000))


@pytest.mark.parametrize("min_freq", [1, 2])
def test_spilling_changes_no_merge_and_leaves_no_file(new_chunks, spills, tmp_path, min_freq):
    expected = learned(train_bpe(new_chunks, 1200, min_freq=min_freq))
    assert not spills
    counts = count_chunks(new_chunks, memory_limit="1GB", threads=1)
    assert len(spills) > 1  # on more threads, their number depends on the timing
    assert learned(train_bpe(counts, 1200, min_freq=min_freq)) == expected
    del counts
    spills.clear()
    assert learned(train_bpe(new_chunks, 1200, min_freq=min_freq, memory_limit="1GB", threads=2)) == expected
    assert spills
    assert all(file.closed for file in spills)
    assert not os.listdir(tmp_path)


def test_spilled_counts_equal_the_others(new_chunks, spills):
    assert count_chunks(new_chunks, memory_limit="1GB", threads=1) == count_chunks(new_chunks)
    assert spills


def test_an_error_after_a_spill_leaves_no_file(new_chunks, spills, tmp_path):
    with pytest.raises(TypeError) as error:
        train_bpe([*new_chunks * 2, None], 300, memory_limit="1GB", threads=1)
    assert error.traceback
    assert spills
    assert all(file.closed for file in spills)
    assert not os.listdir(tmp_path)


def test_a_chunk_too_long_for_the_limit_is_refused(spills):
    with pytest.raises(ValueError, match="longest chunk: it needs"):
        train_bpe(["ab" * 500_000], 300, memory_limit="20MB", threads=1)
    with pytest.raises(ValueError, match="too small for a chunk"):
        count_chunks(["ab" * 5_000_000], memory_limit="20MB")


def test_without_a_limit_nothing_is_written(new_chunks, spills, tmp_path):
    count_chunks(new_chunks).save(tmp_path / "counts")
    assert train_bpe(ChunkCounts.load(tmp_path / "counts"), 300).vocab_size == 300
    assert not spills


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_disk_names_the_folder(monkeypatch):
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda **_: open("/dev/full", "wb", buffering=0))  # noqa: SIM115
    with pytest.raises(OSError, match=r"No space left.*TMPDIR"):
        spill.SpillFile([b"block"])
