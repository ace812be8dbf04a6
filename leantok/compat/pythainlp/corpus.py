"""What leantok has of `pythainlp.corpus`."""

from __future__ import annotations

from leantok.words.dictionary import default_dictionary


def thai_words() -> frozenset[str]:
    """The default word list, as a set made for this call: it takes several times the memory of the list itself."""
    return frozenset(default_dictionary("th"))
