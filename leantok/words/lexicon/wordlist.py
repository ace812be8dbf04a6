"""Reading word lists as people save them: a word a line, jieba's `word [frequency] [tag]`, `count word`, or a table."""

from __future__ import annotations

import os
import re

from leantok._runtime.spreadsheet import encoding_error
from leantok.words.lexicon.entries import MAX_WORD_LENGTH, Entry
from leantok.words.lexicon.list_errors import checked_rows, frequency_of
from leantok.words.lexicon.word_table import is_table, read_table, single_column

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    Line = tuple[int, str]  # its number, and its text without outer whitespace

HAN = re.compile("[\u3400-\u9fff]")
HEADER = re.compile(r"#?\s*(word|term|token)s?\s+(freq|frequency|count|weight)(\s+\w+)?", re.IGNORECASE)
LOWER_CASE = re.compile("[a-z]+")  # a tag, even without a frequency before it
TAG = re.compile("[A-Za-z][!-~]*")
NUMBER = re.compile(r"[-+]?[\d.,]*\d(e[-+]?\d+)?")
MISTYPED = re.compile(r"\s[!-/:-~]*\d[!-~]*$")  # a last field that may be meant as a number
WEIGHT_LAST = re.compile(r"\s-?\d+\.\d+(e[-+]?\d+)?$")
COUNT_FIRST = re.compile(r"(\d[!-~]*)\s+(.*\D.*)")
MANY_LINES = 100  # so many that all have a number are no list of names such as `Ubuntu 24`
NEARLY_ALL = 0.9


def read_word_list(
    path: str | os.PathLike[str], format: str | None = None, encoding: str = "utf-8-sig", errors: str = "strict"
) -> list[Entry]:
    """The entries of the file at `path`. With `format` None, the lines must show which format they have."""
    return parse_word_list(read_lines(path, encoding), os.fspath(path), format, errors)


def read_lines(path: str | os.PathLike[str], encoding: str) -> list[str]:
    """The lines of a word list, with their ends."""
    name = os.fspath(path)
    if name.lower().endswith((".xls", ".xlsx", ".ods")):
        raise ValueError(f"{name}: a workbook is no word list; save the sheet as CSV")
    hint = encoding_error(name, f"not {'UTF-8' if encoding == 'utf-8-sig' else encoding} text")
    wrong_encoding = ValueError(f"{hint}. Beside --words, the option is --words-encoding")
    lines: list[str] = []
    try:
        with open(name, encoding=encoding) as file:
            for line in iter(lambda: file.readline(MAX_WORD_LENGTH + 2), ""):
                if "\0" in line:  # UTF-16 without a byte-order mark can pass for UTF-8
                    raise wrong_encoding
                if len(line.rstrip("\n")) > MAX_WORD_LENGTH:
                    raise ValueError(f"{name}:{len(lines) + 1}: a line has at most {MAX_WORD_LENGTH:,} characters")
                lines.append(line.lstrip("\ufeff"))
    except UnicodeError:
        raise wrong_encoding from None
    except LookupError:
        raise ValueError(f"{name}: there is no text encoding called {encoding!r}") from None
    return lines


def parse_word_list(raw_lines: Sequence[str], name: str, format: str | None, errors: str) -> list[Entry]:
    """The entries in the lines of the file `name`."""
    raw_lines = _without_fence(raw_lines)
    if format == "csv" or (format is None and is_table(raw_lines, name)):
        lines = single_column(raw_lines, name)
        if lines is None:
            return read_table(raw_lines, name, errors)
        format = format and "words"
    else:
        lines = [(number, text) for number, line in enumerate(raw_lines, 1) if (text := line.strip())]
    if format != "words" and lines and HEADER.fullmatch(lines[0][1]):
        format, lines = "jieba", lines[1:]
    format = format or _evident_format(name, lines)
    if format == "jieba":
        counted = _is_counted(lines)
        return checked_rows(lambda line: _jieba_entry(line, counted), lines, name, errors)
    return checked_rows(_count_entry if format == "counts" else Entry, lines, name, errors)


def _without_fence(lines: Sequence[str]) -> Sequence[str]:
    """A list that was copied from a page may have Markdown's fence around it. Blank lines keep the numbering."""
    if len(lines) > 2 and lines[0].startswith("```") and lines[-1].strip() == "```":
        return ["\n", *lines[1:-1]]
    return lines


def _fields(line: str) -> tuple[str, str, str]:
    """A line read as jieba's: its word, which may have spaces; its frequency or ""; its tag or ""."""
    word, frequency, tag = line, "", ""
    *head, last = word.rsplit(None, 1)
    if head and (LOWER_CASE.fullmatch(last) or (TAG.fullmatch(last) and head[0].split()[-1].isdecimal())):
        word, tag = head[0], last
        *head, last = word.rsplit(None, 1)
    if head and last.isdecimal():
        word, frequency = head[0], last
    return word, frequency, tag


def _jieba_entry(line: str, counted: bool) -> Entry:
    """In a `counted` list, every line of two fields is meant to have a frequency."""
    word, frequency, tag = _fields(line)
    *head, last = word.rsplit(None, 1)
    if head and not frequency:
        mistyped = NUMBER.fullmatch(last) or (counted and MISTYPED.search(word))
        if mistyped or tag or "\t" in word or HAN.match(head[0][-1]):
            raise ValueError(f'frequency "{last}" is not a whole number')
    if counted and tag and not frequency and not HAN.search(word):
        raise ValueError(f'frequency "{tag}" is not a whole number')
    if "\t" in word:
        raise ValueError(f"expected a word, a whole number and perhaps a tag, not {line!r:.80}")
    return Entry(word, frequency_of(frequency), tag or None)


def _count_entry(line: str) -> Entry:
    count, *word = line.split(None, 1)
    if not word:
        raise ValueError(f"expected a count and a word, not {line!r:.80}")
    return Entry(word[0], frequency_of(count))


def _is_counted(lines: list[Line]) -> bool:
    """Whether the lines end in frequencies but for a slip here and there, and have no tags."""
    counted = sum(line.rsplit(None, 1)[-1].isdecimal() and not line.isdecimal() for _, line in lines)
    if counted >= NEARLY_ALL * len(lines):
        return counted > 1
    return 2 * counted > len(lines) and all(MISTYPED.search(line) for _, line in lines)


def _evident_format(name: str, lines: list[Line]) -> str:
    """The format that the lines settle on. `Ubuntu 24` could be a word, or a word and its frequency."""
    two_ways = []
    counted = tagged = chinese = 0
    no_names = len(lines) >= MANY_LINES or not all(line.isascii() for _, line in lines)
    count_first = sum(COUNT_FIRST.fullmatch(line) is not None for _, line in lines)
    if count_first > 1 and count_first >= NEARLY_ALL * len(lines) and not _is_counted(lines):
        if no_names:
            return "counts"
        raise _two_ways(name, lines[0], "a count and a word", "counts")
    weighted = [line for line in lines if WEIGHT_LAST.search(line[1])]
    if no_names and len(weighted) > 2 and len(weighted) >= NEARLY_ALL * len(lines):
        raise ValueError(
            f'{name}:{weighted[0][0]}: "{weighted[0][1]:.80}" seems to be a word and a weight, but a frequency is a '
            'whole number; round the weights, or say format="words" (--format) if each line is one word'
        )
    for number, line in lines:
        word, frequency, tag = _fields(line)
        is_chinese = word != line and HAN.search(word) is not None
        if "\t" in line or (is_chinese and frequency and tag):
            return "jieba"
        if frequency or is_chinese:  # `ice cream` is not taken for a word and a tag
            two_ways.append((number, line))
            counted += bool(frequency)
            tagged += bool(tag)
            chinese += is_chinese
    if not two_ways:
        return "words"
    all_tagged = tagged == counted > 1 and counted >= NEARLY_ALL * len(lines)
    if chinese > 1 or all_tagged or (no_names and (counted == len(lines) > 1 or _is_counted(lines))):
        return "jieba"
    if not chinese and 2 * len(two_ways) < len(lines):
        return "words"
    raise _two_ways(name, two_ways[0], "a word with its frequency or tag", "jieba")


def _two_ways(name: str, line: Line, other_reading: str, other_format: str) -> ValueError:
    return ValueError(
        f'{name}:{line[0]}: "{line[1]:.80}" could be one word, or {other_reading}; '
        f'say which with format="words" or format="{other_format}", in read_words or Dictionary.load, or with --format'
    )
