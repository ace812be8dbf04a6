import sys
import warnings

import pytest
from hypothesis import given
from hypothesis import strategies as st

from leantok import Segmenter, segment
from leantok.words.languages import LANGUAGES

THAI, CHINESE, JAPANESE, KOREAN = "ฉันรักภาษาไทย", "我们在北京大学读书", "東京大学で勉強します", "한국어를 공부합니다"


@pytest.mark.parametrize(("lang", "text"), [("th", THAI), ("zh", CHINESE), ("ja", JAPANESE), ("ko", KOREAN)])
def test_a_line_of_one_language_gets_that_engines_answer(lang, text):
    line = f"(2024) e-mail: {text} 3.5% {text}!\n"
    assert segment(line) == segment(line, lang)


@pytest.mark.parametrize(("lang", "text"), [("th", THAI), ("zh", CHINESE), ("ja", JAPANESE), ("ko", KOREAN)])
def test_the_learned_engine_takes_each_language_that_has_a_model(lang, text):
    line = f"{text} 3.5% {text}ๆ!\n" if lang == "th" else f"{text} 3.5% {text}!\n"
    options = {"engine": "learned"} if LANGUAGES[lang].model else {"repair": True}
    assert segment(line, engine="learned") == segment(line, lang, **options)


def test_each_script_run_goes_to_its_own_engine():
    assert segment(THAI + CHINESE + KOREAN) == segment(THAI, "th") + segment(CHINESE, "zh") + segment(KOREAN, "ko")


def test_what_has_no_language_goes_with_the_run_that_it_touches():
    assert segment(f"{THAI} ok T恤") == [*segment(THAI, "th"), " ", "ok", " ", "T恤"]


def test_the_kana_of_a_line_speak_for_its_han_and_for_no_other_lines():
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


@pytest.mark.parametrize(
    ("lang", "text"),
    [
        ("ja", "東京都知事選挙"),
        ("ja", "経済産業省"),
        ("ja", "東京大学大学院"),
        ("ja", "猫が"),
        ("ja", "日本の首都"),
        ("zh", "北京大学生活"),
        ("zh", "國立臺灣大學圖書館"),
        ("zh", "我们今天在图书馆学习了很长时间"),
    ],
)
def test_characters_that_one_language_alone_uses_decide(lang, text):
    assert Segmenter().analyze(text) == Segmenter(lang).analyze(text)


@pytest.mark.parametrize("text", ["我们今天在图书馆学习了很长时间", "我們今天在圖書館學習了很長時間"])
def test_a_stray_kana_does_not_make_a_line_japanese(text):
    assert segment(text + "ツ") == [*segment(text, "zh"), "ツ"]


def test_a_thai_line_loses_the_whitespace_that_it_does_by_name():
    thai = "ตา \tลม\u3000 ต่าง ๆ\r\n"
    options = {"keep_whitespace": False}
    assert segment(thai + "中 \t国\n" + thai, **options) == [
        *segment(thai, "th", **options),
        "中",
        "国",
        *segment(thai, "th", **options),
    ]


@pytest.mark.parametrize("text", ["ຂ້ອຍກິນເຂົ້າ", "ខ្ញុំញ៉ាំបាយ", "ထမင်းစား"])
def test_a_script_that_needs_a_model_warns_once(text):
    segmenter = Segmenter()
    with pytest.warns(UserWarning, match="Lao, Khmer and Burmese") as caught:
        assert segmenter.segment(text) == segmenter.segment(text) == [text]
    assert len(caught) == 1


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


def test_a_language_with_neither_its_extra_nor_a_model_warns_once_and_is_cut_by_script(monkeypatch):
    monkeypatch.setitem(sys.modules, "ipadic", None)
    monkeypatch.setattr(LANGUAGES["ja"], "model", None)
    segmenter = Segmenter()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        assert segmenter.segment(CHINESE) == segment(CHINESE, "zh")
        assert not caught
        assert segmenter.segment("東京都知事選挙") == segment("東京都知事選挙", "zh")
        assert (
            segmenter.segment("東京でコーヒーを")
            == segmenter.segment("東京でコーヒーを")
            == ["東京", "で", "コーヒー", "を"]
        )
    assert len(caught) == 1
    assert "leantok[ja]" in str(caught[0].message)


@given(st.text("กเา่中国あア한a1 \n\r\0\ud800\ufeff\u3000\u0301\u0600🙂.", max_size=30), st.booleans())
def test_tokens_join_back_to_any_text(text, repair):
    words = Segmenter(words=["a 1", "ก中"], repair=repair).analyze(text)
    assert "".join(word.surface for word in words) == text
    assert all(word.surface for word in words)


@pytest.mark.parametrize("repair", [False, True])
def test_without_the_ja_extra_the_bundled_model_cuts_and_that_is_said_once(monkeypatch, repair):
    monkeypatch.setitem(sys.modules, "ipadic", None)
    segmenter, learned = Segmenter(repair=repair), Segmenter("ja", engine="learned")
    with pytest.warns(UserWarning, match=r"Japanese text is cut by the bundled model.*leantok\[ja\]") as caught:
        for line in "明日は友達と映画を見に行きます。", "東京都知事選挙":
            assert segmenter.segment(line) == learned.segment(line)
    assert len(caught) == 1


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("lang", ["th", "zh", "ja", "ko"])
def test_learned_gives_each_language_to_its_model_and_needs_no_ja_extra(monkeypatch, lang):
    monkeypatch.setitem(sys.modules, "ipadic", None)
    line = {
        "th": "เมื่อวานนี้ฝนตกหนัก 3 ชั่วโมง",
        "zh": "颱風過後，飛機在Tokyo恢復起飛",
        "ja": "明日は友達とMoma美術館に行きます。",
        "ko": "아버지가 방에 들어가신다.",
    }[lang]
    alone = Segmenter(lang, engine="learned") if LANGUAGES[lang].model else Segmenter(lang, repair=True)
    assert Segmenter(engine="learned").segment(line) == alone.segment(line)
