"""PyThaiNLP's `longest` engine. It lower-cases Latin words, so it cannot be an engine of the core."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from leantok.words.lexicon.dictionary import Dictionary
    from leantok.words.lexicon.trie import Trie

LEANS_BACK = frozenset("ะัาำิีึืุูๅ็์ํ่้๊๋")  # belongs with what is before it
LEANS_FORWARD = frozenset("ัืเแโใไํ")  # belongs with what is after it
TRAILING = ("ๆ", "ฯ")
ALPHANUMERIC = re.compile(r"[A-Za-z\d]+")
SPACES = re.compile(r"\s*")


def longest_words(text: str, words: Dictionary | Trie) -> list[str]:
    """At each place, the longest word after which the text can go on; unknown characters gather into one token."""
    tokens: list[list[str]] = []
    start = 0
    in_unknown = False
    while start < len(text):
        leaned_on = start > 0 and text[start - 1] in LEANS_FORWARD
        if piece := _best_word(text, start, words):
            attached = leaned_on
            in_unknown = in_unknown and attached
        else:
            piece = text[start]
            attached = start > 0 and not piece.isspace() and (leaned_on or in_unknown or piece in LEANS_BACK)
            in_unknown = True
        if attached:
            tokens[-1].append(piece)
        else:
            tokens.append([piece])
        start += len(piece)
    return _with_spaces_joined(["".join(pieces) for pieces in tokens])


def _best_word(text: str, start: int, words: Dictionary | Trie) -> str:
    if latin := ALPHANUMERIC.match(text, start):
        return latin[0].lower()
    found = words.prefixes(text, start)
    if not found:
        return ""
    word = next((word for word in reversed(found) if _can_go_on(text, start + len(word), words)), found[-1])
    end = start + len(word)
    return text[start : end + text.startswith(TRAILING, end)]


def _can_go_on(text: str, start: int, words: Dictionary | Trie) -> bool:
    start = SPACES.match(text, start).end()  # type: ignore[union-attr]
    return bool(start == len(text) or words.prefixes(text, start) or ALPHANUMERIC.match(text, start) or "" in words)


def _with_spaces_joined(tokens: list[str]) -> list[str]:
    from itertools import groupby

    joined: list[str] = []
    for blank, run in groupby(tokens, str.isspace):
        members = list(run)
        joined += ["".join(members)] if blank else members
    return joined
