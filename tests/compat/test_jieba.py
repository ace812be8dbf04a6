import io
import pickle
import random
from concurrent.futures import ThreadPoolExecutor

import pytest

import leantok
from leantok.compat import jieba
from tests.words.jieba_oracle import forget_deleted_words, real_jieba  # noqa: F401
from tests.words.nasty import CHINESE_PIECES, texts

USER_LIST = "\ufeff云计算 5\r\n李小福 2 nr\r\n\r\n创新办 3 i\r\n台中\r\n凱特琳 nz\r\nEdu Trust认证 2000\r\n"
SENTENCE = "李小福是创新办主任也是云计算方面的专家，凱特琳在台中通过Edu Trust认证"


def answers(tokenizer, text):
    return [
        tokenizer.lcut(text),
        tokenizer.lcut(text, HMM=False),
        list(tokenizer.cut(text, cut_all=True)),
        tokenizer.lcut_for_search(text),
        list(tokenizer.cut_for_search(text, HMM=False)),
        list(tokenizer.tokenize(text)),
        list(tokenizer.tokenize(text, mode="search")),
    ]


def test_every_mode_equals_jieba():
    reference = real_jieba()
    for text in ["", SENTENCE, *texts(CHINESE_PIECES, 1500)]:
        assert answers(jieba, text) == answers(reference, text), ascii(text)


def test_changes_equal_jiebas():
    ours, reference, generator = jieba.Tokenizer(), real_jieba(), random.Random(0)
    pieces = [*"中国大学生的杭研囧a1.，", "中国"]
    for word, text in zip(texts(pieces, 600, 4), texts(pieces, 600, seed=1), strict=True):
        name, *arguments = generator.choice(
            [
                ("add_word", word),
                ("add_word", word, generator.choice([1, "20", 90_000]), "n"),
                ("del_word", word),
                ("suggest_freq", word, True),
                ("suggest_freq", (word[:1], word[1:]), True),
            ]
        )
        assert getattr(ours, name)(*arguments) == getattr(reference, name)(*arguments)
        assert (ours.total, ours.get_FREQ(word[:2])) == (reference.total, reference.FREQ.get(word[:2]))
        assert answers(ours, word + text) == answers(reference, word + text)
    assert ours.user_word_tag_tab == reference.user_word_tag_tab


def test_a_user_list_loads_from_a_path_or_an_open_file(tmp_path):
    path = tmp_path / "user.txt"
    path.write_bytes(USER_LIST.encode())
    reference = real_jieba()
    reference.load_userdict(io.BytesIO(USER_LIST.encode()))
    for source in path, str(path), io.BytesIO(USER_LIST.encode()), io.StringIO(USER_LIST):
        ours = jieba.Tokenizer()
        ours.load_userdict(source)
        assert (ours.lcut(SENTENCE), ours.total) == (reference.lcut(SENTENCE), reference.total)
    with pytest.warns(UserWarning, match="1 of the user words, such as 'Edu Trust认证'"):
        assert leantok.Segmenter("zh", words=path).segment(SENTENCE) == reference.lcut(SENTENCE)


def test_a_user_list_may_end_its_lines_with_carriage_returns(tmp_path):
    (tmp_path / "user.txt").write_bytes("杭研 20 n\r云计算 5\r".encode())
    ours = jieba.Tokenizer()
    ours.load_userdict(tmp_path / "user.txt")
    assert (ours.get_FREQ("杭研"), ours.get_FREQ("云计算")) == (20, 5)


def test_a_user_list_in_gbk_is_refused_by_name(tmp_path):
    (tmp_path / "user.txt").write_bytes("云计算 5\n".encode("gbk"))
    with pytest.raises(ValueError, match=r"user\.txt: not UTF-8"):
        jieba.Tokenizer().load_userdict(tmp_path / "user.txt")


def test_set_dictionary_replaces_the_words(tmp_path):
    path = tmp_path / "main.txt"
    path.write_text("李小 5 nr\n福是 3\n", encoding="utf-8")
    ours = jieba.Tokenizer()
    ours.add_word("李小福")
    ours.set_dictionary(path)
    assert answers(ours, SENTENCE) == answers(real_jieba(path), SENTENCE)
    with pytest.raises(FileNotFoundError, match="absent"):
        ours.set_dictionary(tmp_path / "absent")


def test_a_change_reaches_no_other_segmenter():
    text, changed = "他来到了网易杭研大厦", jieba.Tokenizer()
    before = changed.lcut(text)
    changed.del_word("杭研")
    changed.add_word("来到了")
    assert "杭研" in before
    assert changed.lcut(text) == ["他", "来到了", "网易", "杭", "研", "大厦"]
    assert jieba.lcut(text) == jieba.Tokenizer().lcut(text) == leantok.segment(text, "zh") == before
    assert pickle.loads(pickle.dumps(changed)).lcut(text) == changed.lcut(text)


def test_words_can_be_added_while_other_threads_cut():
    tokenizer, text = jieba.Tokenizer(), SENTENCE * 2000
    with ThreadPoolExecutor(2) as pool:
        results = [pool.submit(tokenizer.lcut, text) for _ in range(8)]
        for word in texts([*SENTENCE], 3000, 4):
            tokenizer.add_word(word)
    assert all("".join(result.result()) == text for result in results)


@pytest.mark.parametrize("encoding", ["utf-8", "gbk"])
def test_bytes_are_decoded(encoding):
    assert jieba.lcut("我来到北京".encode(encoding)) == ["我", "来到", "北京"]


def test_what_is_lacking_or_wrong_is_refused():
    with pytest.raises(ValueError, match="paddle"):
        jieba.lcut("北京", use_paddle=True)
    with pytest.raises(ValueError, match="bytes"):
        list(jieba.tokenize(b"text"))
    with pytest.raises(ValueError, match="-1"):
        jieba.Tokenizer().add_word("北京", -1)


def test_a_pickled_function_holds_no_path_of_the_install():
    jieba.initialize()
    assert leantok.__path__[0].encode() not in pickle.dumps(jieba.lcut)


def test_the_route_and_the_frequencies_can_be_looked_at():
    ours, reference = jieba.Tokenizer(), real_jieba()
    routes = {}, {}
    for tokenizer, route in zip((ours, reference), routes, strict=True):
        tokenizer.add_word("李小福", 9)
        tokenizer.calc(SENTENCE, tokenizer.get_DAG(SENTENCE), route)
    assert (ours.get_DAG(SENTENCE), routes[0]) == (reference.get_DAG(SENTENCE), routes[1])
    for word in "北京", "李小", "李小福", "北京北", "":
        assert ours.FREQ.get(word) == reference.FREQ.get(word)


@pytest.mark.parametrize("repeats", [1, 3000])
def test_parallel_mode_cuts_line_by_line(repeats):
    lines, reference = [SENTENCE + "\r\n", "。\n", " 北京"], real_jieba()
    text = "".join([*lines[:2] * repeats, lines[2]])

    def expected(method, **options):
        first, second, last = (getattr(reference, method)(line, **options) for line in lines)
        return (first + second) * repeats + last

    jieba.enable_parallel(2)
    try:
        assert list(jieba.cut(text)) == expected("lcut")
        assert list(jieba.cut(text, HMM=False)) == expected("lcut", HMM=False)
        assert list(jieba.cut(text, cut_all=True)) == expected("lcut", cut_all=True)
        assert list(jieba.cut_for_search(text)) == expected("lcut_for_search")
    finally:
        jieba.disable_parallel()
    assert jieba.cut == jieba.dt.cut
