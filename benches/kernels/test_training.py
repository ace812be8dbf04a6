from pathlib import Path

from leantok import count_chunks, train_bpe

LINES = (Path(__file__).parents[2] / "demo" / "sample.txt").read_text(encoding="utf-8").splitlines(keepends=True)


def test_counting(benchmark):
    assert len(benchmark(count_chunks, LINES * 50, threads=1)) == len(count_chunks(LINES))


def test_merging(benchmark):
    assert benchmark(train_bpe, count_chunks(LINES, pattern="marks"), 1000).vocab_size == 1000
