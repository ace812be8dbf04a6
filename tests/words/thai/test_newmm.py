import random
from itertools import product

import pytest
import pythainlp
from pythainlp.corpus import thai_words
from pythainlp.util import Trie

import leantok
from tests.words.nasty import THAI_PIECES, texts


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("abc123", ["abc", "123"]),
        ("a@b.c", ["a", "@b.c"]),
        ("ราคา1,234.5บาท", ["ราคา", "1,234.5", "บาท"]),
        ("เวลา 12:30 น.", ["เวลา", " ", "12:30", " ", "น."]),
        ("", []),
    ],
)
def test_known_quirks(text, tokens):
    assert leantok.segment(text, "th") == tokens == pythainlp.word_tokenize(text)


@pytest.mark.usefixtures("simd")
def test_real_text_equals_pythainlp(corpus_lines):
    segment = leantok.Segmenter("th").segment
    for line in corpus_lines("th"):
        assert segment(line) == pythainlp.word_tokenize(line)


@pytest.mark.parametrize("keep_whitespace", [True, False])
@pytest.mark.usefixtures("simd")
def test_random_text_equals_pythainlp(keep_whitespace):
    segment = leantok.Segmenter("th", keep_whitespace=keep_whitespace).segment
    for text in texts(THAI_PIECES, 8000):
        assert segment(text) == pythainlp.word_tokenize(text, keep_whitespace=keep_whitespace), ascii(text)


def test_numbers_in_any_digits_equal_pythainlp():
    segment = leantok.Segmenter("th").segment
    for digit, separator, other in product("09๐๙٣５\U0001d7ce", ".,:", ["", "ก", "é", "😀"]):
        for text in f"{other}{digit}:{digit}", f"{digit}{separator}{digit}:{digit}{other}":
            assert segment(text) == pythainlp.word_tokenize(text), ascii(text)


@pytest.mark.usefixtures("simd")
def test_dense_dictionaries_equal_pythainlp():
    """Few letters and many words give ties between paths, and stretches past 50 edges."""
    for seed in range(150):
        pieces = random.Random(seed).sample(["ก", "ข", "กา", "เ", "1", ",", ":", "a", " ", "\n"], 2 + seed % 3)
        words = {word.strip() for word in texts(pieces, 5 + seed % 40, 6, seed)} - {""} or {"ก"}
        segment, trie = leantok.Segmenter("th", dictionary=words).segment, Trie(words)
        for text in texts(pieces, 20, 120, seed):
            assert segment(text) == pythainlp.word_tokenize(text, trie), (words, text)


@pytest.mark.usefixtures("simd")
def test_a_dictionary_with_hundreds_of_different_characters_equals_pythainlp():
    """Words that open with one of the rarer characters leave the fast path."""
    pieces = ["ก", "กา", "ข"] * 40 + [chr(0x4E00 + n) for n in range(300)]
    words = sorted(set(texts(pieces, 3000, 4)) - {""})
    segment, trie = leantok.Segmenter("th", dictionary=words).segment, Trie(words)
    for text in texts([*words, *pieces], 1000, 20, seed=1):
        assert segment(text) == pythainlp.word_tokenize(text, trie), text


@pytest.mark.usefixtures("simd")
def test_a_window_with_more_words_than_the_walks_have_room_for_equals_pythainlp():
    words = ["ก" * size for size in range(2, 9)] + ["ข"]
    segment, trie = leantok.Segmenter("th", dictionary=words).segment, Trie(words)
    for text in texts(["ก" * size + "ข" for size in range(9, 14)], 10, 300):
        assert segment(text) == pythainlp.word_tokenize(text, trie), text


@pytest.mark.usefixtures("simd")
def test_user_words_equal_a_larger_dictionary():
    added = sorted({word.strip() for word in texts(THAI_PIECES, 300, 3)} - {""})
    segment = leantok.Segmenter("th", words=[*added, ("ตาก", 0)]).segment
    trie = Trie({*thai_words(), *added} - {"ตาก"})
    for text in texts(THAI_PIECES, 3000, seed=1):
        assert segment(text) == pythainlp.word_tokenize(text, trie), ascii(text)


@pytest.mark.parametrize("pieces", [THAI_PIECES, ["1", "2", ":", ",", "ก", "เรีย"], ["ก", "ร", "อ", "ง"]])
def test_pauses_in_a_long_line_change_nothing(pieces):
    text = "".join(texts(pieces, 4000))
    assert len(text) > 40_000
    assert leantok.segment(text, "th") == pythainlp.word_tokenize(text)


@pytest.mark.parametrize("unit", ["ตากลม", "ก", "1", "1:", "ๆ", "\r", "เ", " "])
def test_a_million_repeats_join_back(unit):
    assert "".join(leantok.segment(unit * 1_000_000, "th")) == unit * 1_000_000


@pytest.mark.parametrize("size", [61, 62, 63, 64, 65, 200])
@pytest.mark.usefixtures("simd")
def test_words_about_as_long_as_a_machine_word_equal_pythainlp(size):
    words = ["ก", "กข", "ก" * size, "ก" * (size - 1) + "ข", "ข" + "ก" * (size - 2)]
    trie = Trie(words)
    for segmenter in leantok.Segmenter("th", dictionary=words), leantok.Segmenter("th", dictionary=[], words=words):
        for text in texts([*words, "ข", " "], 20, 12):
            assert segmenter.segment(text) == pythainlp.word_tokenize(text, trie)
