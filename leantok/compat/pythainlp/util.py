"""What leantok has of `pythainlp.util`."""

from __future__ import annotations

import os

from leantok.words import trie

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable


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
    from leantok.words.wordlist import read_word_list

    return Trie(word for word, _ in read_word_list(dict_source, "words"))
