from pathlib import Path

from leantok.corpus.readers.lines import check_utf8, document_ends

TEXT = (Path(__file__).parents[2] / "demo" / "sample.txt").read_bytes() * 20


def test_check_utf8(benchmark):
    assert benchmark(check_utf8, TEXT) == TEXT.count(b"\n")


def test_line_ends(benchmark):
    assert len(benchmark(document_ends, TEXT, False)) == TEXT.count(b"\n")
