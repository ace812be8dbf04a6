"""What a segmenter loads (dictionaries, word lists, learned models, gold files), and the segmenters on any text."""

import functools
import warnings
from contextlib import suppress
from itertools import islice

from fuzz.targets import KEPT, one_of, saved
from leantok import Segmenter, Trie
from leantok._runtime.mapped import Tables
from leantok.words.learned import model as learned
from leantok.words.learned.gold import parse_gold
from leantok.words.lexicon import dictionary
from leantok.words.lexicon.dictionary import Dictionary
from tests.mecab_folder import dictionary_files

TEXT = (
    "ตากลมมากกว่า 1,234.5 บาท\r\n他来到了网易杭研大厦AT&T 3.14%😀"
    "子猫が ab 猫だ ຂ້ອຍກິນເຂົ້າ น้ำ(1,2.5) https://a.org/b é👍🏾\r\n한국어 \0"
)
ENTRIES = ["ตา", "ตาก", "กลม", "ลม", "มากกว่า", ("来到", 9), ("网易杭研大厦", 3)]
TABLE = 'My list;;\nword;count;pos\n"ตา";1,200;n\nลม;3\nTotal;1203\n'.encode()
MECAB = dictionary_files(b"max-grouping-size = 3\nleft-space-penalty-factor = 1,300,2,-5\n")
ENOUGH = 1024  # bytes of char.bin: its header, and the characters that matter most


def check_tokens(segmenter, text):
    tokens = segmenter.segment(text)
    assert all(tokens)
    assert "".join(tokens) == text
    assert [word.surface for word in segmenter.analyze(text)] == tokens
    assert segmenter.segment_batch([text, "", text], threads=1) == [tokens, [], tokens]


def compiled_dictionary(data):
    try:
        words = Dictionary(Tables.from_bytes(data, dictionary.KIND, dictionary.VERSION))
    except ValueError:
        return
    for lang in "th", "zh":
        check_tokens(Segmenter(lang, dictionary=words), TEXT)
    words.prefixes(TEXT)
    with suppress(ValueError):
        list(islice(words, 1000))


def learned_model(data):
    try:
        model = learned.SegmenterModel(Tables.from_bytes(data, learned.KIND, learned.VERSION))
        segmenter = Segmenter("lo", model=model)
    except ValueError:
        return
    check_tokens(segmenter, TEXT)


def mecab_file(name):
    """The input takes the place of one file; of char.bin, which has a fixed size, only of its start."""

    def function(data):
        content = data + MECAB[name][len(data) :] if name == "char.bin" else data
        with saved({**MECAB, name: content}) as path, suppress(ValueError):
            check_tokens(Segmenter("ja", dictionary=path.parent, words=["猫だ"]), TEXT)

    return function, lambda: [MECAB[name][: ENOUGH if name == "char.bin" else None]]


def word_list(data):
    with saved({"words.txt": b"\n" + data}) as path:  # after a line end, it is never taken for a compiled one
        try:
            words = Dictionary.load(path)
        except ValueError:
            return
    assert sum(word in words for word in words) == len(words)


def gold_file(data):
    try:
        sentences = parse_gold(data.decode(errors="replace").split("\n"), "gold")
    except ValueError:
        return
    assert all(tokens and all(tokens) for tokens in sentences)


def trie_changes(data):
    trie, words = Trie(), set()
    for word in data.decode("latin-1").split():
        (trie.remove if word in words else trie.add)(word)
        words ^= {word}
    assert list(trie) == sorted(words)
    assert len(trie) == len(words)


@functools.cache
def segmenters():
    words = ["a 1", "猫が", "น้ำ("]
    plain = [Segmenter(lang, repair=repair) for lang in ("auto", "ja", "ko") for repair in (False, True)]
    return [*plain, Segmenter(words=words, repair=True), Segmenter("th", engine="learned", words=words)]


def any_text(data):
    text = data.decode(errors="surrogateescape")
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".* of the user words")
        added = [Segmenter(lang, words=words) for lang in ("th", "zh") for words in ((), text.split()[:8])]
    for segmenter in *segmenters(), *added:
        check_tokens(segmenter, text)


TARGETS = {
    "dictionary": (compiled_dictionary, lambda: [bytes(Dictionary.build(ENTRIES)._tables.data)]),
    "learned-model": (learned_model, lambda: [path.read_bytes() for path in sorted(KEPT.glob("*.segmenter"))]),
    "mecab": one_of(*map(mecab_file, MECAB)),
    "word-lists": one_of(
        (word_list, lambda: ["ตา\r\nต่าง ๆ\n".encode(), "云计算 5 n\n台中\nUbuntu\t24\n".encode(), TABLE]),
        (gold_file, lambda: [b"a|b| |c\n", b"# c\n1-2\tdu" + b"\t_" * 8 + b"\n1\tde" + b"\t_" * 8 + b"\n"]),
        (trie_changes, lambda: [b"a ab abc b ab a abd abc"]),
    ),
    "segmenters": (any_text, lambda: [TEXT.encode()]),
}
