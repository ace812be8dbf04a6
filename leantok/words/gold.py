"""Gold data: sentences that people have cut into words, as `|`-separated lines or CoNLL-U."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

SEPARATOR = "|"
COLUMNS = 10  # of CoNLL-U
WORD_ID = re.compile(r"([0-9]{1,9})(?:([-.])([0-9]{1,9}))?")
CONLLU_START = re.compile(r"[0-9]+(?:[-.][0-9]+)?(?:\t|(?: +[^ |]+){8} )")


def checked_sentences(gold: Iterable[Sequence[str]]) -> Iterator[list[str]]:
    """The sentences of `gold` that have text, without empty tokens."""
    if isinstance(gold, str):
        raise TypeError("gold must be an iterable of sentences, each a list of tokens, not one str")
    for number, sentence in enumerate(gold, 1):
        if isinstance(sentence, str):
            raise TypeError(f"gold sentence {number} is a str; give a list of its tokens, as line.split('|') makes")
        tokens = list(sentence)
        for token in tokens:
            if not isinstance(token, str):
                raise TypeError(f"gold sentence {number} has the token {token!r}, which is not a str")
        if any(tokens):
            yield [token for token in tokens if token]


def parse_gold(lines: Iterable[str], source: str) -> list[list[str]]:
    """The sentences in the lines of a gold file, which messages call `source`. Its first data tells the format."""
    stripped = [line.strip() for line in lines]
    first = next((line for line in stripped if line and not line.startswith("#")), "")
    if CONLLU_START.match(first):
        return list(_parse_conllu(stripped, source))
    if not any(stripped):
        raise ValueError(f"{source}: the file has no sentences")
    if not any(SEPARATOR in line for line in stripped):
        raise ValueError(f"{source}: no line has a {SEPARATOR}; gold data is words joined by {SEPARATOR}, or CoNLL-U")
    return list(checked_sentences(line.split(SEPARATOR) for line in stripped))


def _parse_conllu(lines: list[str], source: str) -> Iterator[list[str]]:
    """The tokens as they are written: a multiword token stays whole, and a space follows unless `SpaceAfter=No`."""
    tokens: list[str] = []
    space = False
    last = 0  # the last word that `tokens` covers
    previous_mark: str | None = None
    for number, line in enumerate(lines, 1):
        if not line or line.startswith("#"):
            continue
        columns = line.split("\t")
        word_id = WORD_ID.fullmatch(columns[0])
        if len(columns) != COLUMNS or not word_id or not columns[1]:
            raise ValueError(f"{source}:{number}: expected a CoNLL-U word: a number, a form and 8 more, between tabs")
        start, mark, end = int(word_id[1]), word_id[2], int(word_id[3] or word_id[1])
        if mark == ".":  # an empty node
            continue
        if start == 1 and tokens and (mark or previous_mark != "-"):
            yield tokens
            tokens, space, last = [], False, 0
        previous_mark = mark
        if start > last:
            tokens += [" ", columns[1]] if space else [columns[1]]
            space, last = "SpaceAfter=No" not in columns[9].split("|"), end
    if tokens:
        yield tokens
