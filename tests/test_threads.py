"""What threads share stays right. Python's free-threaded build is the real trial; with a GIL, they switch often."""

import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

import leantok
from leantok.compat import jieba
from leantok.compat.pythainlp.tokenize import word_tokenize

THREADS = 4
FREE_THREADED = bool(sysconfig.get_config_var("Py_GIL_DISABLED"))
ROUNDS = 60 if FREE_THREADED else 3


@pytest.fixture(autouse=True)
def quick_switches():
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(interval)


def together(*actions):
    start = Barrier(len(actions))

    def run(action):
        start.wait()
        return action()

    with ThreadPoolExecutor(len(actions)) as pool:
        return list(pool.map(run, actions))


def test_no_kernel_turns_the_gil_on(python):
    program = """if True:
        import importlib, importlib.machinery, pathlib, sys, leantok
        root, suffix = pathlib.Path(leantok.__file__).parent.parent, importlib.machinery.EXTENSION_SUFFIXES[0]
        for path in root.glob(f"leantok*/**/*{suffix}"):
            importlib.import_module(".".join(path.relative_to(root).parts).removesuffix(suffix))
        print("leantok.words.tokens" in sys.modules, getattr(sys, "_is_gil_enabled", lambda: True)())
    """
    assert python("-c", program).stdout.split() == ["True", str(not FREE_THREADED)]


@pytest.mark.parametrize("method", ["segment", "boundaries", "analyze"])
@pytest.mark.parametrize("lang", ["auto", "ja"])
def test_threads_share_a_segmenter_from_its_first_call(sample_lines, lang, method):
    lines = [*sample_lines[::3], "東京の灯台は古いです。"]
    expected = list(map(getattr(leantok.Segmenter(lang), method), lines))
    for _ in range(ROUNDS):
        cut = getattr(leantok.Segmenter(lang), method)
        assert together(*[lambda cut=cut: list(map(cut, lines))] * THREADS) == [expected] * THREADS


def test_threads_share_a_tokenizer_from_its_first_call(sample_lines, tmp_path):
    def encode_all(tok):
        return [(tok.encode(line), tok.decode(tok.encode_array(line))) for line in sample_lines]

    trained = leantok.train_bpe(sample_lines, 600)
    trained.save(tmp_path / "a.leantok")
    expected = encode_all(trained)
    for _ in range(ROUNDS):
        tok = leantok.Tokenizer.load(tmp_path / "a.leantok")
        assert together(*[lambda tok=tok: encode_all(tok)] * THREADS) == [expected] * THREADS


def test_a_trie_changes_while_threads_cut_by_it():
    trie = leantok.Trie(["แมว", "กิน", "ปลา"])
    passing = [f"แม{chr(0x4E00 + number)}{number}" for number in range(500)]

    def change():
        for _ in range(ROUNDS):
            for action in (trie.add, trie.remove):
                for word in passing:
                    action(word)

    def cut():
        for _ in range(100 * ROUNDS):
            assert word_tokenize("แมวกินปลา" * 20, trie) == ["แมว", "กิน", "ปลา"] * 20
            assert trie.prefixes("แมวกิน") == ["แมว"] and "แมว" in trie

    together(change, change, cut, cut)
    assert sorted(trie) == ["กิน", "ปลา", "แมว"]


def test_each_thread_sees_the_words_that_it_adds_to_jieba():
    tokenizer = jieba.Tokenizer()

    def add_and_cut(first):
        for number in range(20 * ROUNDS):
            word = f"{first}{chr(0x5000 + number)}{first}"
            tokenizer.add_word(word, 1000)
            for _ in range(10):
                assert tokenizer.lcut(f"我们喜欢{word}", HMM=False) == ["我们", "喜欢", word]

    together(*[lambda first=first: add_and_cut(first) for first in "甲乙丙丁"])
