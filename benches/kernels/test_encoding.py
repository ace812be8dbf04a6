from pathlib import Path

import pytest

import leantok

TEXT = (Path(__file__).parents[2] / "demo" / "sample.txt").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def tok():
    return leantok.train_bpe([TEXT], 2000, pattern="marks")


def test_encode_with_a_warm_cache(benchmark, tok):
    assert tok.decode(benchmark(tok.encode_array, TEXT)) == TEXT


def test_merge_one_long_chunk(benchmark, tok):
    assert tok.decode(benchmark(tok.encode_chunk, TEXT.encode())) == TEXT


def test_decode(benchmark, tok):
    assert benchmark(tok.decode, tok.encode(TEXT)) == TEXT
