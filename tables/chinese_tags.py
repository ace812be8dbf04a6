"""The tag of each word of jieba 0.42.1's list (MIT). It is a file of its own, so that `segment` maps none of it."""

from pathlib import Path

from tables._pinned_data import DICTIONARY_SOURCES
from tables.chinese_words import listed_words

OUTPUT = "zh.tags"
SOURCES = [*DICTIONARY_SOURCES, "leantok/words/lexicon/word_values.pyx"]


def write(path: Path) -> None:
    from leantok.words.lexicon.word_values import write_word_values

    write_word_values(path, {word: tag for word, _, tag in listed_words()})
