from pathlib import Path

import pytest

import leantok

TEXT = (Path(__file__).parents[2] / "demo" / "sample.txt").read_text(encoding="utf-8")


@pytest.mark.parametrize("lang", ["th", "zh"])
@pytest.mark.parametrize("answer", ["segment", "boundaries"])
def test_words(benchmark, lang, answer):
    assert benchmark(getattr(leantok.Segmenter(lang), answer), TEXT)


def test_clusters(benchmark):
    assert any(benchmark(leantok.tcc_pos_array, TEXT))
