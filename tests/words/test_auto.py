import sys
import warnings

import pytest
from hypothesis import given
from hypothesis import strategies as st

from leantok import Segmenter, segment

THAI, CHINESE, JAPANESE, KOREAN = "ฉันรักภาษาไทย", "我们在北京大学读书", "東京大学で勉強します", "한국어를 공부합니다"


@pytest.mark.parametrize(("lang", "text"), [("th", THAI), ("zh", CHINESE), ("ja", JAPANESE), ("ko", KOREAN)])
def test_a_line_of_one_language_gets_that_engines_answer(lang, text):
    line = f"(2024) e-mail: {text} 3.5% {text}!\n"
    assert segment(line) == segment(line, lang)


def test_each_script_run_goes_to_its_own_engine():
    assert segment(THAI + CHINESE + KOREAN) == segment(THAI, "th") + segment(CHINESE, "zh") + segment(KOREAN, "ko")


def test_what_has_no_language_goes_with_the_run_that_it_touches():
    assert segment(f"{THAI} ok T恤") == [*segment(THAI, "th"), " ", "ok", " ", "T恤"]


def test_han_is_japanese_in_a_line_with_kana_and_in_no_other():
    assert segment(CHINESE, "ja") != segment(CHINESE, "zh")
    with_kana = f"{CHINESE}{THAI}です\n"
    assert segment(with_kana + CHINESE) == [
        *segment(CHINESE, "ja"),
        *segment(THAI, "th"),
        *segment("です\n", "ja"),
        *segment(CHINESE, "zh"),
    ]


def test_kana_counts_however_far_away_it_is_in_the_line():
    assert segment("です" + "。" * 40_000 + CHINESE)[-4:] == segment("。" + CHINESE, "ja")[-4:]


def test_the_middle_dot_of_chinese_names_is_no_kana():
    assert segment("马克・吐温在北京大学") == segment("马克・吐温在北京大学", "zh")


def test_other_scripts_are_cut_into_runs():
    assert (
        "|".join(segment("Café au  lait, Привет 3.14 हिन्दी👍🏾\r\n"))
        == "Café| |au|  |lait|,| |Привет| |3.14| |हिन्दी|👍🏾|\r\n"
    )


def test_user_words_count_in_every_run():
    words = ["New York", "ฉันรัก", "我们在", "大学で勉強"]
    assert set(words) <= set(Segmenter(words=words).segment(f"I love New York\n{THAI} {CHINESE}\n{JAPANESE}"))


def test_no_run_ends_inside_a_user_word():
    assert "Ubuntu 24" in Segmenter(words=["Ubuntu 24"]).segment(f"{THAI}Ubuntu 24{CHINESE}")


@pytest.mark.parametrize("repair", [False, True])
def test_only_the_words_of_a_mecab_run_have_features(repair):
    words = Segmenter(repair=repair).analyze("ภาษา 猫が\n北京")
    assert [(word.surface, word.features[:1]) for word in words if word.features] == [
        ("猫", ("名詞",)),
        ("が", ("助詞",)),
    ]


def test_a_user_word_that_recurs_inside_a_long_latin_word_finishes():
    gene = "ACGT" * 250_000
    assert Segmenter(words=["A"]).segment(f"中 ก {gene}")[2:] == Segmenter("th", words=["A"]).segment(f"ก {gene}")


def test_a_missing_extra_warns_once_and_cuts_by_script(monkeypatch):
    monkeypatch.setitem(sys.modules, "ipadic", None)
    segmenter = Segmenter()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        assert segmenter.segment(CHINESE) == segment(CHINESE, "zh")
        assert not caught
        assert (
            segmenter.segment("東京でコーヒーを")
            == segmenter.segment("東京でコーヒーを")
            == ["東京", "で", "コーヒー", "を"]
        )
    assert len(caught) == 1
    assert "pip install 'leantok[ja]'" in str(caught[0].message)


@given(st.text("กเา่中国あア한a1 \n\r\0\ud800\ufeff\u3000\u0301\u0600🙂.", max_size=30), st.booleans())
def test_tokens_join_back_to_any_text(text, repair):
    words = Segmenter(words=["a 1", "ก中"], repair=repair).analyze(text)
    assert "".join(word.surface for word in words) == text
    assert all(word.surface for word in words)
