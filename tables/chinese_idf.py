"""The inverse document frequencies of jieba 0.42.1 (MIT), for `compat.jieba.analyse`."""

from pathlib import Path

from tables._pinned_data import DICTIONARY_SOURCES, pinned_text

OUTPUT = "zh.idf"
SOURCES = [*DICTIONARY_SOURCES, "leantok/words/lexicon/word_values.pyx"]
DIGEST = "501b70ec56c34d90f3f590f1918ca4b1bd617d5b46cd99bd6d17c7de6e4f80ed"


def write(path: Path) -> None:
    from statistics import median_high

    from leantok.words.lexicon.word_values import write_word_values

    lines = pinned_text("jieba", "analyse/idf.txt", DIGEST).splitlines()
    table = {word: float(idf) for word, idf in map(str.split, lines)}
    write_word_values(path, table, median=median_high(table.values()))
