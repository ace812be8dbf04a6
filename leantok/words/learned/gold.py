"""Gold data: sentences that people have cut into words, with `|` or spaces between the words, or as CoNLL-U."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

SEPARATOR = "|"
COLUMNS = 10  # of CoNLL-U
WORD_ID = re.compile(r"([0-9]{1,9})(?:([-.])([0-9]{1,9}))?")
CONLLU_HEAD = re.compile(r"(?:[^\t]*\t){6}[0-9]+\t[a-z]")  # the seventh column is a number, the eighth a relation
SPACES_PER_BAR = 4  # a file with more than this many spaces between letters for each `|` has its words between spaces
MAX_MEAN_LENGTH = 15  # characters; longer "words" between spaces are the phrases of running text
INNER_SPACE = re.compile(r"[^\s|]\s+(?=[^\s|])")
TAGGED_WORD = re.compile(r"[^/]+/.+|[^_]+_[A-Z]+")  # 迈向/v, 猫/名詞/ねこ, 中国_NR
TAGGED_LINE = re.compile(r"\S+\s+(?:[BIMES](?:-\S+)?|O)|\S+\t[^\t,]+,[^\s,]+,.*|EOS")  # 北 B; MeCab's output
QUOTED_CELL = re.compile(r'"(?![\s|])((?:[^"]|"")*)"')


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


def parse_gold(lines: Iterable[str], source: str, format: str | None = None) -> list[list[str]]:
    """The sentences in the lines of a gold file, which messages call `source`.

    `format` is one of FORMATS; without it, the lines tell.
    """
    stripped = _unquoted([line.removeprefix("\ufeff").strip() for line in lines])
    if not any(stripped):
        raise ValueError(f"{source}: the file has no sentences")
    if format is not None and format not in FORMATS:
        raise ValueError(f"there is no gold format {format!r}; choose from {', '.join(FORMATS)}")
    return list(FORMATS[format or _format_of(stripped, source)](stripped, source))


def _unquoted(lines: list[str]) -> list[str]:
    """Without the quotes that a spreadsheet puts around a cell. It leaves no line with a quote of any other kind."""
    if not all(QUOTED_CELL.fullmatch(line) for line in lines if '"' in line):
        return lines
    return [line[1:-1].replace('""', '"').strip() if '"' in line else line for line in lines]


def _format_of(lines: list[str], source: str) -> str:
    first = next((line for line in lines if line and not line.startswith("#")), "")
    fields = first.split() or [""]
    if WORD_ID.fullmatch(fields[0]) and ("_" in fields or CONLLU_HEAD.match(first)):
        return "conllu"
    bars = sum(line.count(SEPARATOR) for line in lines)
    if bars and bars * SPACES_PER_BAR >= sum(len(INNER_SPACE.findall(line)) for line in lines):
        return "bars"
    if doubt := _doubt_about_spaces([line for line in lines if line]):
        raise ValueError(
            f"{source}: {doubt}. Gold data is a sentence a line with {SEPARATOR} or spaces between its words, or "
            "CoNLL-U; if this file is one of them, name it with --gold-format"
        )
    return "spaces"


def _doubt_about_spaces(lines: list[str]) -> str | None:
    """Why what stands between the spaces may be something else than words."""
    words = [word for line in lines for word in line.split()]
    if len(words) == len(lines):
        return f"no line has a {SEPARATOR} or a space"
    if 2 * sum(1 for line in lines if TAGGED_LINE.fullmatch(line)) > len(lines):
        return f"its lines, such as {lines[0]!r:.60}, are single words or characters with tags"
    tagged = [word for word in words if TAGGED_WORD.fullmatch(word)]
    if 2 * len(tagged) > len(words):
        return f"its words, such as {tagged[0]!r:.60}, have tags"
    if sum(map(len, words)) > MAX_MEAN_LENGTH * len(words):
        return "its spaces are so far apart that it looks like running text"
    return None


def _parse_bars(lines: list[str], source: str) -> Iterator[list[str]]:
    """Whitespace is text, and has bars around it."""
    return checked_sentences(line.split(SEPARATOR) for line in lines)


def _parse_spaces(lines: list[str], source: str) -> Iterator[list[str]]:
    """Any run of whitespace only parts two words, and is no text, as in the SIGHAN bakeoffs."""
    return checked_sentences(line.split() for line in lines)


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


FORMATS: dict[str, Callable[[list[str], str], Iterator[list[str]]]] = {
    "bars": _parse_bars,
    "spaces": _parse_spaces,
    "conllu": _parse_conllu,
}
