import pickle
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from leantok import Segmenter, SegmenterModel, segment, train_segmenter
from leantok._runtime.bundled import bundled_path
from leantok.words.learned.score import score
from recipes import thai
from recipes.data import Data

SENTENCES = {"th": "เด็กนักเรียนอ่านหนังสือในห้องสมุด ", "zh": "学生们在图书馆里读书。", "ja": "学生が図書館で本を読んだ。"}
each_language = pytest.mark.parametrize("lang", SENTENCES)


def learned(lang, **options):
    return Segmenter(lang, engine="learned", **options).segment


@pytest.mark.parametrize(
    ("name", "least"), [("th-tud", 0.9), ("zh-gsd", 0.96), ("zh-hant-gsd", 0.96), ("ja-gsd", 0.982)]
)
def test_a_model_keeps_its_accuracy(gold, name, least):
    assert score(learned(name[:2]), gold(f"{name}-dev")).f1 >= least


@each_language
def test_a_model_is_small_and_whole(lang):
    SegmenterModel.load(bundled_path(f"{lang}.segmenter")).verify()
    assert Path(bundled_path(f"{lang}.segmenter")).stat().st_size <= 3_000_000


def test_the_thai_model_is_what_its_recipe_gives(shared):
    assert thai.make(Data(shared / "data")).tables.data == Path(bundled_path("th.segmenter")).read_bytes()


def test_japanese_needs_no_extra_and_no_numpy(python):
    program = (
        "import sys; sys.modules.update(ipadic=None, numpy=None); import leantok;"
        "print(len(leantok.segment('本を読む', 'ja', engine='learned')))"
    )
    assert python("-c", program).stdout == "3\n"


def test_both_scripts_of_chinese_are_cut_alike():
    for words in "他們 在 臺灣 的 圖書 館 裡 學習 歷史", "他们 在 台湾 的 图书 馆 里 学习 历史":
        assert learned("zh")(words.replace(" ", "")) == words.split()


@each_language
def test_lines_are_cut_each_by_itself(lang, sample_lines):
    cut = learned(lang)
    assert cut("".join(sample_lines)) == [token for line in sample_lines for token in cut(line)]


@each_language
def test_a_long_line_is_cut_as_its_sentences_are(lang):
    cut, sentence = learned(lang), SENTENCES[lang]
    assert cut(sentence * 3000) == cut(sentence) * 3000
    for text in sentence[:2] * 200_000, "a" * 100_000, "1" * 100_000, sentence[0] + "\u0301" * 100_000:
        assert "".join(cut(text)) == text


@each_language
@given(text=st.text("กขเา่ั์ๆ中國あア゛a1. \t\n\r\0\ud800\ufeff\u3000🙂", max_size=40))
def test_tokens_join_back_to_any_text(lang, text):
    tokens = learned(lang, words=["กข", "า ก", "中國", "あ a"])(text)
    assert "".join(tokens) == text
    assert all(tokens)


@pytest.mark.parametrize(("lang", "word"), [("zh", "图书馆里"), ("zh", "学生们"), ("ja", "図書館"), ("ja", "本を読")])
def test_a_user_word_overrules_a_table_of_rows(lang, word):
    assert word not in segment(SENTENCES[lang], lang, engine="learned")
    assert word in learned(lang, words=[word])(SENTENCES[lang])


def test_a_short_user_word_does_not_break_a_sure_one():
    assert learned("zh", words=["国人"])("中国人民") == learned("zh")("中国人民")


def test_the_japanese_model_refuses_a_dictionary_that_it_would_not_read():
    with pytest.raises(ValueError, match="reads no dictionary"):
        learned("ja", dictionary=["図書館"])


@each_language
def test_a_bundled_segmenter_pickles_by_name(lang):
    segmenter = Segmenter(lang, engine="learned")
    assert len(pickle.dumps(segmenter)) < 1000
    assert pickle.loads(pickle.dumps(segmenter)).segment(SENTENCES[lang]) == segmenter.segment(SENTENCES[lang])


@pytest.mark.parametrize(("name", "particle"), [("th-tud", "การ"), ("zh-gsd", "的"), ("ja-gsd", "の")])
def test_adapting_beats_both_the_base_and_training_from_nothing(gold, name, particle):
    def restyled(tokens):
        """In a standard that joins `particle` to the next word."""
        return (
            "|".join(tokens)
            .replace(f"|{particle}|", f"|{particle}")
            .replace(f"{particle} ", f"{particle}| ")
            .split("|")
        )

    lang, sentences = name[:2], [restyled(tokens) for tokens in gold(f"{name}-dev")]
    models = None, train_segmenter(sentences[:200], lang), train_segmenter(sentences[:200], lang, base="bundled")
    *others, adapted = (score(learned(lang, model=model), sentences[200:]).f1 for model in models)
    assert adapted > max(others)


def test_an_adapted_model_is_saved_takes_user_words_and_adapts_again(tmp_path):
    first, second = [["図書館", "で", "本", "を", "読んだ"]] * 3, [["学生が", "来", "た"]] * 3
    train_segmenter(first, "ja", base="bundled").save(tmp_path / "model")
    again = train_segmenter(second, "ja", base=tmp_path / "model", dictionary=["図書館"])
    assert {"図書館", "読んだ"} <= set(learned("ja", model=tmp_path / "model")(SENTENCES["ja"]))
    assert {"図書館", "学生が"} <= set(learned("ja", model=again)(SENTENCES["ja"]))
    assert "本を読" in learned("ja", model=again, words=["本を読"])(SENTENCES["ja"])
