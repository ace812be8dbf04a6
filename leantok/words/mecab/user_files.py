"""User dictionaries as MeCab, Janome and Kuromoji keep them: three kinds of CSV, and MeCab's compiled files."""

from __future__ import annotations

import mmap
import os
import re
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from leantok._runtime import spreadsheet
from leantok.words.lexicon.entries import MAX_COST, Entry
from leantok.words.lexicon.list_errors import checked_rows
from leantok.words.mecab import word_file
from leantok.words.mecab.features import Features, likely_layout
from leantok.words.mecab.settings import whole_number

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence

MAX_ID = 0xFFFF
NUMBERS = slice(1, 4)  # of MeCab's cells: the left ID, the right ID and the cost. The features follow
NUMBER = re.compile(r"[-+]?\d[\d.,]*")
UNSTATED = ("", "*")
KANA = re.compile("[\u3041-\u30ff\uff66-\uff9f ]+")
HEADER = re.compile(r"#?\s*(surface\w*|word|term|text|表層形?|単語|見出し語?|표층형|단어)", re.IGNORECASE)
HEADER_LINE = re.compile(rf'"?{HEADER.pattern}"?\s*[,;\t]', re.IGNORECASE)
HEADER_WITHIN = 8  # rows
JANOME_CELLS, KUROMOJI_CELLS = 3, 4


class Row(NamedTuple):
    """What `Entry.row` holds, as a plain tuple, so that a pickle names no class of this module."""

    features: tuple[str, ...] = ()
    contexts: tuple[int, int] | None = None  # the left ID and the right ID
    pos_id: int | None = None
    shape: tuple[int, int] | None = None  # of the matrix that it was compiled for
    always_wins: bool = False
    parts: tuple[tuple[str, str], ...] = ()  # the tokens that it is cut into, each with its reading


def is_compiled(path: str | os.PathLike[str]) -> bool:
    """Whether MeCab compiled the file at `path`. A pipe is left unread."""
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return word_file.is_word_file(file.read(word_file.HEADER.size))


def header_of(path: str) -> word_file.Header:
    """What a compiled dictionary says of itself."""
    with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        return word_file.read_header(data, path)


def read_compiled(path: str | os.PathLike[str]) -> list[Entry]:
    """The entries of a user dictionary that `mecab-dict-index -u` wrote, in any character set."""
    from leantok.words.mecab.folder import list_words

    name = os.fspath(path)
    with open(name, "rb") as file:
        data = file.read(word_file.HEADER.size)
        if not word_file.is_word_file(data):
            raise ValueError(f"{name}: not a compiled MeCab dictionary; a CSV file goes in Segmenter's words=")
        data += file.read()
    header = word_file.read_header(data, name)
    if header.type != word_file.USER:
        raise ValueError(f"{name}: not a user dictionary; give the folder of a system dictionary as dictionary=")
    entries = []
    try:
        for word, numbers in list_words(memoryview(data), name):
            for number in numbers:
                left_id, right_id, pos_id, cost, line = word_file.read_record(data, header, number, name)
                row = Row(Features.parse(line.decode(header.charset)), (left_id, right_id), pos_id, header.shape)
                entries.append(_entry(word.decode(header.charset), cost, row))
    except (LookupError, UnicodeError):
        raise word_file.damaged(name, f"its text is not in {header.charset!r}, as its header says") from None
    return entries


def looks_like_rows(lines: Sequence[str]) -> bool:
    """Whether most of the first lines of a word list are rows that `read_rows` takes."""
    try:
        rows = [cells for _, cells in islice(_rows(lines, ""), spreadsheet.SAMPLE_LINES)]
    except ValueError:
        return False
    if all(len(cells) <= JANOME_CELLS for cells in rows) and any(map(HEADER_LINE.match, lines[:HEADER_WITHIN])):
        return False  # a table, whose header says what its columns are
    telling = sum(map(_is_known, rows))
    return telling > 0 and 2 * telling >= sum(len(cells) > 1 for cells in rows)


def read_rows(lines: Sequence[str], name: str, errors: str = "strict") -> list[Entry]:
    """The entries in the lines, with their ends, of the CSV file `name`. Each row's cells tell whose form it has."""
    return checked_rows(_row_entry, list(_rows(lines, name)), name, errors)


def _rows(lines: Iterable[str], name: str) -> Iterator[tuple[int, list[str]]]:
    """The rows that hold words, without the empty cells that a spreadsheet adds."""
    numbered = ((number, _trimmed(cells)) for number, cells in spreadsheet.read_rows(lines, name))
    rows = (row for row in numbered if row[1] and (not row[1][0].startswith("#") or _is_mecab(row[1])))
    first = list(islice(rows, HEADER_WITHIN))
    for i, (_, cells) in enumerate(first):
        if _is_known(cells):
            break
        if len(cells) > 1 and HEADER.fullmatch(cells[0].strip()):
            first = first[i + 1 :]  # a title goes with it
            break
    yield from first
    yield from rows


def _trimmed(cells: list[str]) -> list[str]:
    """MeCab skips the blanks at the start of a cell. Empty cells at the end count only as features that a word has."""
    cells = [cell.lstrip(" \t") for cell in cells]
    kept = max((i + 1 for i, cell in enumerate(cells) if cell), default=0)
    if kept > NUMBERS.stop:
        kept = max(kept, NUMBERS.stop + likely_layout(cells[NUMBERS.stop : kept]).SIZE)
    return cells[:kept]


def _is_known(cells: list[str]) -> bool:
    return _is_mecab(cells) or _is_kuromoji(cells) or _is_janome(cells)


def _is_mecab(cells: list[str]) -> bool:
    """`surface,left ID,right ID,cost,features…`"""
    if len(cells) <= NUMBERS.stop or not cells[NUMBERS.stop] or NUMBER.fullmatch(cells[NUMBERS.stop]):
        return False
    return all(cell.strip() in UNSTATED or NUMBER.fullmatch(cell.strip()) for cell in cells[NUMBERS])


def _is_kuromoji(cells: list[str]) -> bool:
    """`surface,parts,their readings,part of speech`"""
    return len(cells) == KUROMOJI_CELLS and "".join(cells[1].split()) == "".join(cells[0].split())


def _is_janome(cells: list[str]) -> bool:
    """`surface,part of speech,reading`"""
    return len(cells) == JANOME_CELLS and not NUMBER.fullmatch(cells[1]) and KANA.fullmatch(cells[2]) is not None


def _row_entry(cells: list[str]) -> Entry:
    if not cells[0]:
        raise ValueError("the first cell, which is the word, is empty")
    if len(cells) > NUMBERS.stop:
        return _mecab_entry(cells)
    if len(cells) == KUROMOJI_CELLS:
        return _kuromoji_entry(*cells)
    if len(cells) == JANOME_CELLS and not NUMBER.fullmatch(cells[1]):
        surface, pos, reading = map(str.strip, cells)
        return Entry(surface, pos=pos or None, reading=reading, row=tuple(Row(always_wins=True)))
    raise ValueError(
        "expected MeCab's `word,left ID,right ID,cost,features`, Janome's `word,tag,reading` or Kuromoji's "
        f"`word,parts,readings,tag`, not {','.join(cells)!r:.80}"
    )


def _mecab_entry(cells: list[str]) -> Entry:
    left_id, right_id = _number("left ID", cells[1], -1, MAX_ID), _number("right ID", cells[2], -1, MAX_ID)
    cost = _number("cost", cells[3], -MAX_COST - 1, MAX_COST)
    contexts = None if left_id is None or right_id is None or -1 in (left_id, right_id) else (left_id, right_id)
    return _entry(cells[0], cost, Row(tuple(cells[NUMBERS.stop :]), contexts))


def _number(field: str, cell: str, least: int, most: int) -> int | None:
    try:
        return None if cell.strip() in UNSTATED else whole_number(cell, least, most)
    except ValueError as error:
        raise ValueError(f"the {field} {error}") from None


def _entry(surface: str, cost: int | None, row: Row) -> Entry:
    tags = likely_layout(row.features)(row.features)
    row = row._replace(features=tuple(row.features))
    return Entry(surface, None, tags.pos, tags.lemma, tags.reading, cost, tuple(row))


def _kuromoji_entry(surface: str, cut: str, readings: str, pos: str) -> Entry:
    surface, parts = surface.strip(), cut.split()
    if "".join(parts) != "".join(surface.split()):
        raise ValueError(f"the parts {cut!r:.60} do not make up {surface!r:.60}; MeCab's rows have five cells or more")
    if len(parts) == 1 or cut.strip() == surface:
        return Entry(surface, pos=pos.strip(), reading=readings.strip() or None, row=tuple(Row(always_wins=True)))
    if len(readings.split()) != len(parts):
        raise ValueError(f"{surface!r:.60} has {len(parts)} parts, but {len(readings.split())} readings")
    row = Row(always_wins=True, parts=tuple(zip(parts, readings.split(), strict=True)))
    return Entry("".join(parts), pos=pos.strip(), reading="".join(readings.split()), row=tuple(row))
