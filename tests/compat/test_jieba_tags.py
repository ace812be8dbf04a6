"""`posseg` and `analyse`, against jieba's."""

import pickle

import jieba as real
import jieba.analyse
import jieba.posseg
import pytest

from leantok.compat import jieba as ours
from leantok.compat.jieba import analyse, posseg
from tests.words.jieba_oracle import default_tables, forget_deleted_words, real_jieba  # noqa: F401
from tests.words.nasty import CHINESE_PIECES, texts

SENTENCE = "李小福是创新办主任也是云计算方面的专家，凱特琳在台中通过Edu Trust认证"
ARTICLE = (
    "清晨的渔港里，渔船陆续靠岸，渔民把带鱼和黄鱼搬上码头。码头的市场随即开始交易，商人比较价格，游客拍摄渔船。"
    "The market 的价格每天变化，宁波的餐馆依靠市场供应海鲜，The 游客也喜欢在餐馆品尝海鲜。"
)


@pytest.fixture(autouse=True)
def no_cache_file():
    """jieba's default tokenizer would write one as it loads."""
    (real.dt.FREQ, real.dt.total), real.dt.initialized = default_tables(), True


def plain(answer):
    """The two libraries' pairs are of different classes."""
    return repr(list(answer))


@pytest.mark.parametrize("hmm", [True, False])
def test_tags_of_random_text_equal_jiebas(hmm):
    for text in ["", SENTENCE, *texts(CHINESE_PIECES, 300 if hmm else 2000, 12)]:
        assert plain(posseg.cut(text, hmm)) == plain(posseg.lcut(text, hmm)) == plain(real.posseg.cut(text, hmm))


def test_tags_and_keywords_of_real_text_equal_jiebas(corpus_lines):
    for line in corpus_lines("zh", 6000):
        assert plain(posseg.lcut(line)) == plain(real.posseg.lcut(line))
        assert analyse.extract_tags(line, None, True) == real.analyse.extract_tags(line, None, True)


def test_added_words_and_another_dictionary_bring_their_tags(tmp_path):
    (tmp_path / "main.txt").write_text("李小 5 nr\n福是 3 v\n的 9 uj\n", encoding="utf-8")
    tokenizers = ours.Tokenizer(tmp_path / "main.txt"), real_jieba(tmp_path / "main.txt")
    taggers = posseg.POSTokenizer(tokenizers[0]), real.posseg.POSTokenizer(tokenizers[1])
    for change in [("云计算", 5, "n"), ("台中", 7), ("的", 9, "u"), ("李小", 0), ("云计算", 5, "nz")]:
        for tagger in taggers:
            tagger.add_word(*change)
        assert plain(taggers[0].cut(SENTENCE, False)) == plain(taggers[1].cut(SENTENCE, False))
    assert plain(pickle.loads(pickle.dumps(taggers[0])).cut(SENTENCE[:16])) == plain(taggers[1].cut(SENTENCE[:16]))


def test_a_pair_behaves_as_jiebas():
    def behaviour(module):
        first, second = module.lcut("我爱")
        first.note = "any attribute"
        copy = pickle.loads(pickle.dumps(first))
        return str(first), tuple(first), first < second, len({first, copy, second}), copy.note, first.encode("gbk")

    assert behaviour(posseg) == behaviour(real.posseg)


@pytest.mark.parametrize("method", ["extract_tags", "textrank"])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"topK": 3, "withWeight": True},
        {"topK": None, "withWeight": True, "withFlag": True},
        {"topK": 0, "withWeight": True, "allowPOS": ["n", "ns", "eng"]},
        {"withWeight": True, "allowPOS": ["n", "v", "eng"], "withFlag": True},
        {"allowPOS": ()},
    ],
)
def test_keywords_equal_jiebas(method, options):
    for text in ARTICLE, "", "，", ARTICLE.encode():
        assert plain(getattr(analyse, method)(text, **options)) == plain(getattr(real.analyse, method)(text, **options))


def test_stop_words_and_an_idf_file_count_however_they_were_saved(tmp_path):
    stop_words, idf = "渔船\nmarket\n", "码头 9.5\n市场 1.25\n海鲜 4\n"
    answers = []
    for module, start, line_end in (real.analyse, "", "\n"), (analyse, "", "\n"), (analyse, "\ufeff", "\r\n\r\n"):
        for name, text in ("stop.txt", stop_words), ("idf.txt", idf):
            (tmp_path / name).write_bytes((start + text.replace("\n", line_end)).encode())
        extractor = module.TFIDF(str(tmp_path / "idf.txt"))
        extractor.set_stop_words(str(tmp_path / "stop.txt"))
        answers.append(extractor.extract_tags(ARTICLE, None, True))
    assert answers[0] == answers[1] == answers[2]
    assert "渔船" not in dict(answers[0])


@pytest.mark.parametrize(("content", "message"), [("码头 9\n市场 x\n", r"idf\.txt:2: .*市场 x"), ("\n", "empty")])
def test_a_wrong_idf_file_is_refused_with_the_cause(tmp_path, content, message):
    (tmp_path / "idf.txt").write_text(content, encoding="utf-8")
    with pytest.raises(ValueError, match=message):
        analyse.TFIDF(tmp_path / "idf.txt")


def test_the_bundled_idf_table_can_be_changed():
    extractor = analyse.TFIDF()
    assert len(extractor.idf_freq) == len(real.analyse.default_tfidf.idf_freq)
    extractor.idf_freq["拍摄"] = 1000
    del extractor.idf_freq["渔船"]
    for copy in extractor, pickle.loads(pickle.dumps(extractor)):
        assert (copy.extract_tags(ARTICLE, 1), "渔船" in copy.idf_freq) == (["拍摄"], False)
    assert analyse.extract_tags(ARTICLE) == real.analyse.extract_tags(ARTICLE)


def test_the_whoosh_analyzer_equals_jiebas():
    def tokens(module):
        return [(token.text, token.startchar, token.endchar) for token in module.ChineseAnalyzer()(ARTICLE)]

    assert tokens(analyse) == tokens(real.analyse)


def test_segmenting_maps_no_table_of_tags(python):
    program = (
        "import sys, leantok.compat.jieba as jieba, leantok; jieba.lcut('北京'); leantok.segment('北京');"
        "print([name for name in sys.modules if name.endswith(('tagging', 'word_values', 'word_tags'))])"
    )
    assert python("-c", program).stdout == "[]\n"
