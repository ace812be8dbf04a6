"""PyThaiNLP's `mm` engine. It cuts only where every way through the dictionary's words has a boundary."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from leantok.words.lexicon.dictionary import Dictionary
    from leantok.words.lexicon.trie import Trie

NON_THAI = re.compile(r"[-a-zA-Z]+|\d+(?:[,.]\d+)*|[ \t]+|\r?\n")


def certain_stretches(text: str, words: Dictionary | Trie) -> list[str]:
    """`text`, cut at each certain boundary. A stretch that can be cut in several ways stays one token."""
    tokens = []
    start = 0
    while start < len(text):
        end = _certain_end(text, start, words) or _unknown_end(text, start, words)
        tokens.append(text[start:end])
        start = end
    return tokens


def _certain_end(text: str, start: int, words: Dictionary | Trie) -> int | None:
    """Follow the nearest open end until one is left. None if no word is at `start`."""
    open_ends = {start + len(word) for word in words.prefixes(text, start)}
    while len(open_ends) > 1:
        nearest = min(open_ends)
        open_ends.remove(nearest)
        open_ends.update(nearest + len(word) for word in words.prefixes(text, nearest))
    return min(open_ends, default=None)


def _unknown_end(text: str, start: int, words: Dictionary | Trie) -> int:
    if non_thai := NON_THAI.match(text, start):
        return non_thai.end()
    known = (i for i in range(start + 1, len(text)) if words.prefixes(text, i) or NON_THAI.match(text, i))
    return next(known, len(text))
