"""Compiled dictionaries, word lists, the Trie, and the Thai and Chinese engines."""

import tempfile
from contextlib import suppress
from itertools import islice
from pathlib import Path

import leantok
from leantok._native.mapped import Tables, pack_tables
from leantok.words.dictionary import KIND, VERSION, Dictionary

TEXT = "ตากลมมากกว่า 1,234.5 บาท\r\n他来到了网易杭研大厦AT&T 3.14%😀"
ENTRIES = ["ตา", "ตาก", "กลม", "ลม", "มากกว่า", ("来到", 9), ("网易杭研大厦", 3)]
SECTIONS = ("summary", "pages", "labels", "frequencies", "arcs")


def check_engines(text, **options):
    for lang in "th", "zh":
        tokens = leantok.Segmenter(lang, **options).segment(text)
        if "".join(tokens) != text or not all(tokens):
            raise AssertionError(f"{lang} cut {text!a} into {tokens!a}")


def compiled_dictionary(data):
    try:
        tables = Tables.from_bytes(data, KIND, VERSION)
        # With its checksum made right again, the damage reaches the code that lists the words.
        repacked = pack_tables(KIND, VERSION, {name: tables[name] for name in SECTIONS})
        dictionary = Dictionary(Tables.from_bytes(repacked, KIND, VERSION))
    except ValueError:
        return
    check_engines(TEXT, dictionary=dictionary)
    dictionary.prefixes(TEXT)
    with suppress(ValueError):
        list(islice(dictionary, 1000))


def word_list(data):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "words.txt")
        path.write_bytes(b"\n" + data)  # so that it is never taken for a compiled one
        try:
            dictionary = Dictionary.load(path)
        except ValueError:
            return
    words = list(dictionary)
    if len(words) != len(dictionary) or not all(word in dictionary for word in words):
        raise AssertionError(f"the dictionary disagrees with its own words {words!a}")


def trie_changes(data):
    trie, words = leantok.Trie(), set()
    for word in data.decode("latin-1").split():
        (trie.remove if word in words else trie.add)(word)
        words ^= {word}
    if list(trie) != sorted(words) or len(trie) != len(words):
        raise AssertionError(f"the trie has {list(trie)!a}, not {sorted(words)!a}")


def thai_and_chinese(data):
    text = data.decode("utf-8", "surrogateescape")
    check_engines(text)
    check_engines(text, words=text.split()[:8])


TARGETS = {
    "dictionary": (compiled_dictionary, lambda: [bytes(Dictionary.build(ENTRIES)._tables.data)]),
    "word_list": (word_list, lambda: ["ตา\r\nต่าง ๆ\n".encode(), "云计算 5 n\n台中\nUbuntu\t24\n".encode()]),
    "trie": (trie_changes, lambda: [b"a ab abc b ab a abd abc"]),
    "thai_and_chinese": (thai_and_chinese, lambda: [TEXT.encode()]),
}
