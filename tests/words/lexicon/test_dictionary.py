import pickle
import random
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from leantok import Dictionary, Segmenter
from leantok.words.lexicon.dictionary import bundled_dictionary
from tests.words.jieba_oracle import default_tables

WORDS = st.text(st.sampled_from("abcdefghijklmn กข中\0\ud800\U0010ffff"), max_size=4)
KEPT = Path(__file__).parents[2] / "formats" / "dictionary-1.dictionary"


@given(st.lists(st.tuples(WORDS, st.sampled_from([None, 0, 1, 7, 2**40]))), WORDS)
def test_it_holds_what_it_was_given(pairs, text):
    expected = {word: frequency for word, frequency in dict(pairs).items() if word and frequency != 0}
    dictionary = Dictionary.build(pairs)
    assert (dict(dictionary.items()), len(dictionary)) == (expected, len(expected))
    assert all((word in dictionary) == (word in expected) for word, _ in pairs)
    assert dictionary.prefixes("?" + text, 1) == [text[:end] for end in range(len(text) + 1) if text[:end] in expected]


def test_the_default_chinese_list_is_jiebas():
    frequencies, _ = default_tables()
    assert dict(bundled_dictionary("zh.dictionary").items()) == {
        word: count for word, count in frequencies.items() if count
    }


def test_a_saved_dictionary_is_mapped_and_pickles_by_reference(tmp_path):
    words = {f"คำ{number * 7919}" for number in range(5000)}
    Dictionary.build(words).save(tmp_path / "words")
    pickled = pickle.dumps(Dictionary.load(tmp_path / "words"))
    assert len(pickled) < 1000
    assert set(pickle.loads(pickled)) == words


def test_the_kept_file_of_version_1_opens():
    assert dict(Dictionary.load(KEPT).items()) == {"ตา": None, "ตาก": 5, "ลม": None}


def test_a_very_long_word_is_found():
    word = "กา" * 50_000
    dictionary = Dictionary.build([word])
    assert list(dictionary) == [word]
    assert Segmenter("th", dictionary=dictionary).segment(word * 2) == [word, word]


def test_a_truncated_file_is_refused(tmp_path):
    (tmp_path / "cut").write_bytes(KEPT.read_bytes()[:-1])
    with pytest.raises(ValueError, match="cut: the file is truncated"):
        Dictionary.load(tmp_path / "cut")


def test_damage_never_loses_text_and_the_checksum_finds_it(tmp_path):
    text, generator, opened = "ตากลม中国人ตา" * 3, random.Random(0), 0
    Dictionary.build(["ตา", "ตาก", "ลม", ("中国", 9), ("国人", 3)]).save(tmp_path / "whole")
    whole = (tmp_path / "whole").read_bytes()
    for number, place in enumerate(i for i in range(48, len(whole)) if any(whole[i - 4 : i + 4])):
        path = tmp_path / str(number)
        path.write_bytes(whole[:place] + bytes([whole[place] ^ generator.randrange(1, 256)]) + whole[place + 1 :])
        try:
            dictionary = Dictionary.load(path)
        except ValueError:
            continue
        opened += 1
        assert all("".join(Segmenter(lang, dictionary=dictionary).segment(text)) == text for lang in ("th", "zh"))
        with pytest.raises(ValueError, match="checksum"):
            dictionary.verify()
    assert opened > 100


@pytest.mark.parametrize(
    ("words", "error", "message"),
    [
        ("word", TypeError, "one str"),
        ([b"word"], TypeError, "b'word'"),
        ([("word", "5")], TypeError, "whole number"),
        ([("word", 1.5)], TypeError, "1.5"),
        ([("word", -1)], ValueError, "-1"),
        ([(word, 2**63 - 1) for word in "abc"], ValueError, "add up"),
        (["a" * 1_000_001], ValueError, "1,000,000"),
    ],
)
def test_wrong_words_are_refused(words, error, message):
    with pytest.raises(error, match=message):
        Dictionary.build(words)
