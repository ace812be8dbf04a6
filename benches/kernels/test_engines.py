import pytest

from leantok import Segmenter

TEXTS = {
    "ja": "東京の大学で、自然言語の処理を勉強しています。",
    "ko": "서울의 대학교에서 한국어를 공부합니다. ",
    "th": "เด็กนักเรียนอ่านหนังสือในห้องสมุด ",
}


@pytest.mark.parametrize(
    ("lang", "options"), [("ja", {}), ("ko", {}), ("th", {"engine": "learned"}), ("th", {"repair": True})], ids=str
)
def test_boundaries(benchmark, lang, options):
    text = TEXTS[lang] * 100
    assert benchmark(Segmenter(lang, **options).boundaries, text)[-1] == len(text)
