"""The default Chinese dictionary: the words and frequencies of jieba 0.42.1 (MIT)."""

from pathlib import Path

from tables._pinned_data import DICTIONARY_SOURCES, pinned_text

OUTPUT = "zh.dictionary"
SOURCES = DICTIONARY_SOURCES
DIGEST = "7197c3211ddd98962b036cdf40324d1ea2bfaa12bd028e68faa70111a88e12a8"


def write(path: Path) -> None:
    from leantok.words.dictionary import Dictionary

    rows = map(str.split, pinned_text("jieba", "dict.txt", DIGEST).splitlines())
    Dictionary.build((word, int(frequency)) for word, frequency, _ in rows).save(path)
