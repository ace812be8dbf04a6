import pickle
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import pytest
import pythainlp

import leantok
from leantok.compat import pythainlp as ours
from tests.words.nasty import THAI_PIECES, texts

ENGINES = ["newmm", "newmm-safe", "longest", "mm"]


@pytest.mark.parametrize("engine", ENGINES)
def test_every_option_equals_pythainlp(engine):
    words = [*texts(THAI_PIECES, 200, 3)]
    solid = [word for word in words if word.strip()]
    tries = [(None, None), *((ours.Trie(each), pythainlp.util.Trie(each)) for each in ([], words, solid))]
    for seed, ((our_trie, their_trie), keep, join) in enumerate(product(tries, [True, False], [True, False])):
        for text in texts(THAI_PIECES, 60, 300 if engine == "newmm-safe" else 30, seed):
            expected = pythainlp.word_tokenize(text, their_trie, engine, keep, join)
            assert ours.word_tokenize(text, our_trie, engine, keep, join) == expected, ascii(text)


@pytest.mark.parametrize("engine", ENGINES)
def test_real_text_equals_pythainlp(corpus_lines, engine):
    for line in corpus_lines("th", 6000):
        assert ours.word_tokenize(line[:300], engine=engine) == pythainlp.word_tokenize(line[:300], engine=engine)


@pytest.mark.parametrize("nothing", [None, "", 5, b"abc", ["ก"]])
def test_a_non_string_has_no_tokens(nothing):
    assert ours.word_tokenize(nothing) == ours.tcc.segment(nothing) == list(ours.tcc_p.tcc(nothing)) == []
    assert ours.tcc.tcc_pos(nothing) == ours.tcc_p.tcc_pos(nothing) == set()
    assert ours.tcc_p.tcc_pos_array(nothing) == bytearray(1)


def test_the_word_lists_are_pythainlps():
    for name in ours.corpus.__all__:
        assert getattr(ours.corpus.common, name)() == getattr(pythainlp.corpus.common, name)()
    assert ours.corpus.provinces(details=True) == pythainlp.corpus.provinces(details=True)


@pytest.mark.parametrize("name", ours.util.SPELLING)
def test_normalize_and_its_parts_equal_pythainlps(name):
    pieces = [*"กฤฦเเโะาำๅ   \n\ta\u200b\u200c\u0e31\u0e35\u0e38\u0e3a\u0e47\u0e48\u0e49\u0e4c\u0e4d\u0e4e"]
    for text in texts(pieces, 5000, 12):
        assert getattr(ours.util, name)(text) == getattr(pythainlp.util, name)(text), ascii(text)


@pytest.mark.parametrize("options", [(), ("tcc", False), ("tcc_p", True)])
def test_subwords_equal_pythainlps(options):
    for text in [None, *texts(THAI_PIECES, 200)]:
        assert ours.subword_tokenize(text, *options) == pythainlp.subword_tokenize(text, *options)


def test_a_trie_strips_its_words_and_its_changes_show_at_once():
    trie = ours.dict_trie([" ตา ", "กลม\n"])
    assert ours.word_tokenize("ตากลม", trie) == ["ตา", "กลม"]
    trie.add(" ตากลม ")
    assert (
        ours.word_tokenize("ตากลม", pickle.loads(pickle.dumps(trie))) == ours.word_tokenize("ตากลม", trie) == ["ตากลม"]
    )


def test_a_tokenizer_keeps_its_own_copy_of_a_file(tmp_path):
    path = tmp_path / "words.txt"
    path.write_bytes("\ufeffตาก\r\nลม \r\n".encode())
    tokenizer = ours.Tokenizer(str(path), keep_whitespace=False)
    path.unlink()
    assert pickle.loads(pickle.dumps(tokenizer)).word_tokenize("ตากลม AB") == ["ตาก", "ลม", "AB"]
    tokenizer.set_tokenize_engine("longest")
    assert tokenizer.word_tokenize("ตากลม AB") == ["ตาก", "ลม", "ab"]


def test_the_default_trie_changes_this_module_alone(monkeypatch):
    monkeypatch.setattr(ours.tokenize, "_default_trie", [])
    ours.word_dict_trie().add("แมวกินปลา")
    assert ours.word_tokenize("แมวกินปลา") == ["แมวกินปลา"]
    assert leantok.segment("แมวกินปลา", "th") == ["แมว", "กิน", "ปลา"]


def test_a_trie_can_change_while_other_threads_cut_with_it():
    trie, text = ours.Trie(["ตา", "กลม"]), "ตากลม" * 50_000
    with ThreadPoolExecutor(2) as pool:
        results = [pool.submit(ours.word_tokenize, text, trie) for _ in range(8)]
        for word in texts([*"ตากลม"], 20_000, 8):
            (trie.remove if word in trie else trie.add)(word)
    assert all("".join(result.result()) == text for result in results)


def test_what_is_lacking_or_wrong_is_refused():
    with pytest.raises(ValueError, match="'attacut'"):
        ours.word_tokenize("ก", engine="attacut")
    with pytest.raises(ValueError, match="'ssg'"):
        ours.subword_tokenize("ก", engine="ssg")
    with pytest.raises(NotImplementedError, match="'deepcut'"):
        ours.Tokenizer(engine="deepcut")
    for source in "", 5, None:
        with pytest.raises(TypeError, match="dict_source"):
            ours.dict_trie(source)


def test_pythainlps_own_trie_is_copied_once_and_its_changes_show(monkeypatch):
    trie = pythainlp.util.Trie(["ตา", "กลม", "ปลา"])
    bound_early = trie.add
    assert ours.word_tokenize("ตากลม", trie) == ["ตา", "กลม"]
    with monkeypatch.context() as patch:
        patch.setattr(type(trie), "__iter__", None)
        trie.remove("ปลา")
        trie.add(" ตากลม ")
        assert ours.word_tokenize("ตากลม", trie) == pythainlp.word_tokenize("ตากลม", trie) == ["ตากลม"]
    bound_early("ตากลมตา")
    assert ours.word_tokenize("ตากลมตา", trie) == ["ตากลมตา"]
    assert b"leantok" not in pickle.dumps(trie)
    twin = pickle.loads(pickle.dumps(trie))
    twin.remove("ตากลมตา")
    assert (ours.word_tokenize("ตากลมตา", twin), len(trie)) == (["ตากลม", "ตา"], 4)
