"""What leantok has of `pythainlp.util`."""

from __future__ import annotations

import os

from leantok.words.lexicon import trie

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

SPELLING = (
    "normalize",
    "remove_dangling",
    "remove_dup_spaces",
    "remove_repeat_vowels",
    "remove_spaces_before_marks",
    "remove_tonemark",
    "remove_zw",
    "reorder_vowels",
)


def __getattr__(name: str) -> Callable[[str], str]:
    """`normalize` and its parts come at their first use: compiling their patterns takes longer than all the rest."""
    if name not in SPELLING:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from leantok.compat.pythainlp import spelling

    globals()[name] = getattr(spelling, name)
    return globals()[name]


class Trie(trie.Trie):
    """A `leantok.Trie` that strips the words it is given."""

    def __init__(self, words: Iterable[str] = ()) -> None:
        super().__init__(word.strip() for word in words)

    def add(self, word: str) -> None:
        super().add(word.strip())


def dict_trie(dict_source: str | os.PathLike[str] | Iterable[str]) -> Trie:
    """A new Trie of the words in an iterable, or in the UTF-8 file at a path."""
    if dict_source == "" or not (isinstance(dict_source, os.PathLike) or hasattr(dict_source, "__iter__")):
        raise TypeError(f"dict_source must be a Trie, an iterable of words or a file's path, not {dict_source!r}")
    if not isinstance(dict_source, (str, os.PathLike)):
        return Trie(dict_source)
    from leantok.words.lexicon.wordlist import read_word_list

    return Trie(entry.surface for entry in read_word_list(dict_source, "words"))
