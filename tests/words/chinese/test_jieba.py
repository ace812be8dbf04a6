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
    with pytest.warns(UserWarning, match="never takes into a word; give repair=True"):
        segment = leantok.Segmenter("zh", words=pairs).segment
    for text in texts(CHINESE_PIECES, 3000, seed=1):
        assert segment(text) == reference.lcut(text), ascii(text)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "options", [{"lang": "zh", "repair": True}, {"repair": True}, {"lang": "zh", "engine": "learned"}]
)
@pytest.mark.parametrize(
    "word", ["二〇二四年", "𠮷野家", "Edu Trust认证", "迈克尔·乔丹", "《三体》", "α射线", "点赞👍", "の屋子"]
)
def test_a_user_word_may_hold_any_character(word, options):
    assert word in leantok.Segmenter(words=[word], **options).segment(f"他们说到了{word}的事情")


@pytest.mark.parametrize("pieces", [CHINESE_PIECES, ["中国", "大学", "研究生", "生命", "的", "一"]])
def test_a_long_line_equals_jieba(pieces):
    text = "".join(texts(pieces, 3000))
    assert leantok.segment(text, "zh") == real_jieba().lcut(text)


@pytest.mark.parametrize("unit", ["哈", "囧", "a", "\r\n"])
def test_a_million_repeats_join_back(unit):
    assert "".join(leantok.segment(unit * 1_000_000, "zh")) == unit * 1_000_000


@pytest.mark.parametrize(
    "options", [{"lang": "zh"}, {"lang": "auto"}, {"lang": "zh", "repair": True}, {"repair": True}]
)
def test_a_word_has_its_listed_tag_or_the_likeliest(options):
    words = leantok.Segmenter(**options).analyze("他来到了网易杭研大厦，用 Python 写了300行")
    tags = {word.surface: word.pos for word in words}
    assert [tags[word] for word in ("他", "来到", "了", "大厦")] == ["r", "v", "ul", "n"]
    assert [tags[word] for word in ("，", " ", "Python", "300")] == ["x", None, "eng", "m"]
    assert tags["杭研"] in {"j", "n", "nr", "ns", "nz"}
    assert {(word.features, word.lemma, word.reading) for word in words} == {((), None, None)}


def test_traditional_words_have_the_tags_of_their_simplified_forms():
    analyze = leantok.Segmenter("zh", repair=True).analyze
    assert [word.pos for word in analyze("飛機恢復起飛")] == [word.pos for word in analyze("飞机恢复起飞")] == [*"nvv"]


@pytest.mark.parametrize("options", [{"lang": "zh"}, {"lang": "auto"}, {"lang": "zh", "repair": True}])
def test_a_stated_tag_comes_before_the_listed_one(options, tmp_path):
    (tmp_path / "user.txt").write_text("北京 90000 nz\n云计算 5 vn\n", encoding="utf-8")
    words = leantok.Segmenter(words=tmp_path / "user.txt", **options).analyze("北京的云计算")
    assert [(word.surface, word.pos) for word in words] == [("北京", "nz"), ("的", "uj"), ("云计算", "vn")]
