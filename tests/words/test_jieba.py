import random

import pytest

import leantok
from tests.words.jieba_oracle import forget_deleted_words, real_jieba  # noqa: F401
from tests.words.nasty import CHINESE_PIECES, texts


def test_real_text_equals_jieba(corpus_lines):
    reference = real_jieba()
    for line in corpus_lines("zh", 100_000):
        assert leantok.segment(line, "zh") == reference.lcut(line)


def test_random_text_equals_jieba():
    reference = real_jieba()
    any_han = [chr(code) for code in random.Random(0).sample(range(0x4E00, 0x9FD6), 500)]
    for text in [*texts(CHINESE_PIECES, 8000), *texts(any_han, 2000)]:
        assert leantok.segment(text, "zh") == reference.lcut(text), ascii(text)


def test_ties_and_repeated_lines_equal_jieba(tmp_path):
    for seed in range(40):
        generator = random.Random(seed)
        pairs = [(word, generator.choice([0, 1, 2, 2, 4, 8])) for word in texts([*"天地人a"], 30, 4, seed)]
        path = tmp_path / f"{seed}.txt"
        path.write_text("".join(f"{word} {frequency}\n" for word, frequency in pairs), encoding="utf-8")
        reference, segment = real_jieba(path), leantok.Segmenter("zh", dictionary=pairs).segment
        for text in texts([*"天地人a和"], 50, 30, seed):
            assert segment(text) == reference.lcut(text), (pairs, text)


def test_user_words_equal_add_word():
    generator = random.Random(0)
    pairs = [(word, generator.choice([None, None, 0, 3, 50_000])) for word in texts(CHINESE_PIECES, 400, 3)]
    reference = real_jieba()
    for word, frequency in pairs:
        reference.add_word(word, frequency)
    segment = leantok.Segmenter("zh", words=pairs).segment
    for text in texts(CHINESE_PIECES, 3000, seed=1):
        assert segment(text) == reference.lcut(text), ascii(text)


@pytest.mark.parametrize("pieces", [CHINESE_PIECES, ["中国", "大学", "研究生", "生命", "的", "一"]])
def test_a_long_line_equals_jieba(pieces):
    text = "".join(texts(pieces, 3000))
    assert leantok.segment(text, "zh") == real_jieba().lcut(text)


@pytest.mark.parametrize("unit", ["哈", "囧", "a", "\r\n"])
def test_a_million_repeats_join_back(unit):
    assert "".join(leantok.segment(unit * 1_000_000, "zh")) == unit * 1_000_000
