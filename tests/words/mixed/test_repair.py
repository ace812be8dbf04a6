import json
from itertools import accumulate

import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st

from leantok import Segmenter, segment

SEGMENTERS = [{"lang": lang, "repair": True} for lang in ("th", "zh", "ja", "ko", "auto")]
SEGMENTERS.append({"lang": "th", "engine": "learned"})
TRICKY = "กำเ่์中か\u3099한\u1100\u1161\u11a8कष्\u093f\u093ca\u0301 \r\n\0\u0600\u200d\u200c\ufe0f\u20e31.👩🏾🇹🇭()@"


def name(options):
    return options.get("engine", options["lang"])


def test_the_shared_cases_hold(shared):
    for line in (shared / "cases" / "words.jsonl").read_text(encoding="utf-8").splitlines():
        case = json.loads(line)
        words = [word if isinstance(word, str) else tuple(word) for word in case.get("words", ())]
        for lang in case["lang"], "auto":
            tokens = Segmenter(lang, words=words, repair=True).segment(case["text"])
            assert set(case["tokens_include"]) <= set(tokens), case["rule"]
            assert "".join(tokens) == case["text"]
            assert not any(regex.match(r"\p{M}|$", token) for token in tokens)


@pytest.mark.parametrize("options", SEGMENTERS, ids=name)
@settings(max_examples=200)
@given(text=st.text(TRICKY, max_size=16))
def test_no_cut_is_inside_a_grapheme_cluster_or_before_a_mark(options, text):
    tokens = Segmenter(**options).segment(text)
    assert "".join(tokens) == text
    assert all(tokens)
    assert set(accumulate(map(len, tokens))) <= {cluster.end() for cluster in regex.finditer(r"\X", text)}
    assert not any(regex.match(r"\p{M}", token) for token in tokens[1:])


@pytest.mark.parametrize("options", SEGMENTERS, ids=name)
@pytest.mark.parametrize(
    "expected",
    [
        "(|09:30|)|[|1,250.75|]",
        "$|12.50|/|kg",
        "(|10:00|-|12:30:59|)",
        "๑,๒๐๐.๕|「|３，９８０．５|」",
        "2019|，|2020",
        "“|crème|”| |brûlée|,|cafe\u0301| |Việt",
        "🙂|🙂|thanks|👍🏾|👨\u200d👩\u200d👧|🇹🇭|🇯🇵|1|2\ufe0f\u20e3",
        "(|https://example.org/a_(b)?c=1&d=%20#e|)",
        "HTTP://localhost:8000/|,| |www.example.de|.| |example.co.th/ab|!",
        "<|first.last+tag@mail.example.org|>",
        "(|@shop_th|)|(|@a.b|.|)|@张三|：|(",
        "(|inter\xadnational|)|co\u200bop",
    ],
)
def test_spans_become_tokens(options, expected):
    before = {"th": "ที่", "ko": "그 "}.get(options["lang"], "在")
    assert f"|{expected}|" in "|".join(Segmenter(**options).segment(before + expected.replace("|", "") + before))


@pytest.mark.parametrize("lang", ["th", "zh", "ja", "ko", "auto"])
def test_a_word_of_another_alphabet_stays_whole(lang):
    words = ["Москва", "λόγος", "שלום", "می\u200cروم", "हिन्दी", "ქართული"]
    assert set(words) <= set(segment(("ที่" if lang == "th" else "在").join(words), lang, repair=True))


@pytest.mark.parametrize("options", SEGMENTERS, ids=name)
def test_a_hashtag_is_a_token(options):
    tags = ["#ของดีบอกต่อ", "#新商品の話2024", "#今日话题#", "#tag_1", "#7วัน", "＃서울"]
    assert Segmenter(**{**options, "repair": True}).segment(" ".join(tags))[::2] == tags


def test_a_sign_that_begins_no_hashtag_or_mention_is_left_alone():
    text = "学C#语言，坐#1号线，单价@100元，增长30%"
    assert segment(text, "zh", repair=True) == segment(text, "zh")


def test_a_quotation_mark_or_a_stop_is_cut_from_other_symbols():
    assert "|".join(segment("彼は,“はい!”と50%。。", "ja", repair=True)) == "彼|は|,|“|はい|!|”|と|50|%|。。"


@pytest.mark.parametrize("lang", ["th", "zh", "ja", "ko", "auto"])
def test_any_character_may_be_in_a_user_word(lang):
    words = ["二〇二四年", "𠮷野家", "ไทย中国", "한の字", "a\tb", "🙂🙂", "ツ中"]
    assert set(words) <= set(Segmenter(lang, words=words, repair=True).segment("在".join(words)))


def test_words_of_the_dictionary_that_hold_letters_or_digits_stay():
    text = "他穿T恤听mp3，学C++和AT&T的卡拉OK"
    assert segment(text, "zh", repair=True) == segment(text, "zh")


@pytest.mark.parametrize("options", SEGMENTERS, ids=name)
def test_a_user_word_may_hold_spaces_and_cuts_no_latin_word_or_number(options):
    segmenter = Segmenter(**options, words=["Ubuntu 24", ("on", 10_000_000), "f(x)"])
    assert {"Ubuntu 24", "python", "online", "f(x)"} <= set(segmenter.segment("用 python 和 online 装Ubuntu 24算f(x)"))
    assert {"Ubuntu", "240"} <= set(segmenter.segment("装 Ubuntu 240 次"))


def test_a_joined_token_keeps_its_part_of_speech_alone():
    price = Segmenter("ja", repair=True).analyze("3,980.5円")[0]
    assert (price.surface, price.features[:2], set(price.features[2:])) == ("3,980.5", ("名詞", "数"), {"*"})


@pytest.mark.parametrize("options", SEGMENTERS, ids=name)
def test_a_long_line_is_repaired_across_the_engines_pauses(options):
    tokens = Segmenter(**options).segment("在https://example.org/a?b=1,2 é🙂" * 3000)
    assert tokens == ["在", "https://example.org/a?b=1,2", " ", "é", "🙂"] * 3000


@pytest.mark.parametrize(
    "unit", ["a.", "1,", "a@", "a://(", "\u0301", "🇹", "क्", " ", "#a", "#", "@中", "a\u200b", "\u200b", "\u0e48", "ж"]
)
def test_a_long_run_of_one_thing_finishes(unit):
    assert "".join(segment(unit * 50_000, "zh", repair=True)) == unit * 50_000
