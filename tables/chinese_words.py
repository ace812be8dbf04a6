"""The default Chinese dictionary: the words and frequencies of jieba 0.42.1 (MIT)."""

from collections.abc import Iterator
from pathlib import Path

from tables._pinned_data import DICTIONARY_SOURCES, pinned_text

OUTPUT = "zh.dictionary"
SOURCES = DICTIONARY_SOURCES
DIGEST = "7197c3211ddd98962b036cdf40324d1ea2bfaa12bd028e68faa70111a88e12a8"


def listed_words() -> Iterator[tuple[str, int, str]]:
    """Each word, with its frequency and its tag."""
    for word, frequency, tag in map(str.split, pinned_text("jieba", "dict.txt", DIGEST).splitlines()):
        yield word, int(frequency), tag


def write(path: Path) -> None:
    from leantok.words.lexicon.dictionary import Dictionary

    Dictionary.build((word, frequency) for word, frequency, _ in listed_words()).save(path)
