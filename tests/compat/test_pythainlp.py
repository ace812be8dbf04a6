import pickle
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import pytest
import pythainlp

import leantok
from leantok.compat import pythainlp as ours
from tests.words.nasty import THAI_PIECES, texts

ENGINES = ["newmm", "newmm-safe", "longest"]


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


def test_thai_words_are_pythainlps():
    assert ours.thai_words() == pythainlp.corpus.thai_words()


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
    with pytest.raises(NotImplementedError, match="'deepcut'"):
        ours.Tokenizer(engine="deepcut")
    for source in "", 5, None:
        with pytest.raises(TypeError, match="dict_source"):
            ours.dict_trie(source)
