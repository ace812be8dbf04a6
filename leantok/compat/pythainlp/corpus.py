"""What leantok has of `pythainlp.corpus`."""

from __future__ import annotations

from leantok.words.dictionary import default_dictionary

_thai_words: list[frozenset[str]] = []  # empty until asked for: the set takes several times the dictionary's memory


def thai_words() -> frozenset[str]:
    """The default word list."""
    if not _thai_words:
        _thai_words.append(frozenset(default_dictionary("th")))
    return _thai_words[0]
