import json
import unicodedata
from itertools import accumulate

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from leantok import Segmenter, segment
from leantok.words.learned.gold import parse_gold
from leantok.words.learned.score import score
from leantok.words.mixed.spelling import usual_spelling

RULES = {"th": ["narrow"], "zh": ["narrow", "simplified"], "ja": [], "ko": ["narrow"]}
TYPED = "กเแา่้ํำีะๅฤ\u200b\xad\ufe0f\uf70a中國著颱Ａ１ｶﾞか\u3099\u1100\u1161\u11a8한ㆍ a\n🙂"


def usual_words(tokens, lang):
    return [usual_spelling(token, RULES[lang]) for token in tokens]


def test_the_shared_cases_hold(shared):
    for line in (shared / "cases" / "typed.jsonl").read_text(encoding="utf-8").splitlines():
        case = json.loads(line)
        for lang in case["lang"], "auto":
            segmenter = Segmenter(lang, words=case.get("words", ()), repair=True)
            tokens = segmenter.segment(case["text"])
            assert "".join(tokens) == case["text"]
            assert set(case.get("tokens_include", ())) <= set(tokens), case["rule"]
            if "cut_like" in case:
                assert usual_words(tokens, case["lang"]) == segmenter.segment(case["cut_like"]), case["rule"]


@pytest.mark.parametrize(
    ("typed", "usual"),
    [
        ("น\u0e4d\u0e49า น\u0e49\u0e4dา นำ\u0e49", "น้ำ น้ำ น้ำ"),
        ("ท\u0e48\u0e35 ท\u0e35\u0e48\u0e35\u0e48 ท\u0e35\u0e35\u0e49\u0e48", "ที่ ที่ ที่"),
        ("เเมว มๅ ฤๅษี จ้าาา ขา\u0e49ว ป\uf705า", "แมว มา ฤๅษี จ้า ข้าว ป่า"),
        ("ｶﾞｯｺｳ ﾊﾟﾝ は\u309c 葛\U000e0100城", "ガッコウ パン ぱ 葛城"),
        ("\u2f08\uf9d1 Ｔ恤３０％", "人六 T恤30%"),
        ("隨著著名的乾隆變得乾淨", "随着著名的乾隆变得干净"),
        ("แม\u200bว 👩\u200d👧 می\u200cروم", "แมว 👩\u200d👧 می\u200cروم"),
    ],
)
def test_each_way_of_typing_has_its_usual_spelling(typed, usual):
    assert usual_spelling(typed, RULES["zh"]) == usual


def test_every_decomposed_syllable_and_kana_is_composed():
    text = "".join(map(chr, [*range(0xAC00, 0xD7A4), *range(0x3041, 0x3097), *range(0x30A1, 0x30FB)]))
    assert usual_spelling(unicodedata.normalize("NFD", text)) == text


@settings(max_examples=300)
@given(st.text(TYPED, max_size=12))
def test_the_quick_check_misses_nothing(text):
    forced = usual_spelling(text + " \uff76", RULES["zh"])  # the last character makes it take the copy
    assert usual_spelling(text, RULES["zh"]) + " カ" == forced or "著" in text


@pytest.mark.parametrize("lang", [*RULES, "auto"])
@given(text=st.text(TYPED, max_size=20))
def test_tokens_are_slices_of_what_was_typed(lang, text):
    words = Segmenter(lang, repair=True).analyze(text)
    assert [word.end for word in words] == list(accumulate(len(word.surface) for word in words))
    assert "".join(word.surface for word in words) == text
    assert all(word.surface for word in words)


@pytest.mark.parametrize("lang", ["ja", "ko"])
def test_decomposed_text_has_the_words_and_tags_of_composed_text(corpus_lines, lang):
    segmenter = Segmenter(lang, repair=True)
    for line in corpus_lines(lang, 20_000):
        typed = "".join(unicodedata.normalize("NFD", c) if c > "\u3040" else c for c in line)
        found = [(unicodedata.normalize("NFC", word.surface), word.pos) for word in segmenter.analyze(typed)]
        assert found == [(unicodedata.normalize("NFC", word.surface), word.pos) for word in segmenter.analyze(line)]


def test_traditional_text_scores_as_simplified_text_does(shared):
    def f1(name):
        gold = parse_gold((shared / "data" / "gold" / name).read_text(encoding="utf-8").split("\n"), name)
        return score(Segmenter("zh", repair=True).segment, gold).f1

    assert f1("zh-hant-gsd-dev.txt") > f1("zh-gsd-dev.txt") - 0.007


def test_a_zero_width_space_is_inside_a_word_or_a_token_of_its_own():
    assert segment("แม\u200bว\u200bกิน", "th", repair=True) == ["แม\u200bว", "\u200b", "กิน"]


def test_user_words_and_dictionaries_in_traditional_script_still_match():
    for words in ["颱風過後"], ["台风过后"]:
        assert Segmenter("zh", words=words, repair=True).segment("颱風過後起飛")[0] == "颱風過後"
        assert Segmenter("zh", dictionary=words, repair=True).segment("颱風過後起飛")[0] == "颱風過後"


@pytest.mark.parametrize(
    ("lang", "clean", "typed"), [("th", "แมว กิน ", "เเมว กิน "), ("ja", "がっこう。", "か\u3099っこう。")]
)
def test_a_long_line_is_respelled_wherever_it_needs_it(lang, clean, typed):
    for text in clean * 9000 + typed, typed * 9000, clean * 2047 + typed * 9 + clean * 3000:
        assert usual_words(segment(text, lang, repair=True), lang) == segment(text.replace(typed, clean), lang)
