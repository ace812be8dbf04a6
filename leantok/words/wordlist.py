"""Reading word lists as people save them: a word a line, or jieba's `word [frequency] [tag]`."""

from __future__ import annotations

import os
import re

from leantok.words.dictionary import Dictionary, is_compiled
from leantok.words.entries import MAX_FREQUENCY, MAX_WORD_LENGTH

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from leantok.words.entries import Entry

HAN = re.compile("[\u3400-\u9fff]")
HEADER = re.compile(r"#?\s*(word|term|token)s?\s+(freq|frequency|count|weight)(\s+\w+)?", re.IGNORECASE)
LOWER_CASE = re.compile("[a-z]+")  # a tag, even without a frequency before it
TAG = re.compile("[A-Za-z][!-~]*")
SPREADSHEET_ROW = re.compile(r'[^,;]*[^,;\d][,;] ?"?\d+"?([,;].*)?')
NUMBER = re.compile(r"[-+]?[\d.,]*\d(e[-+]?\d+)?")


def load_entries(path: str | os.PathLike[str], format: str | None = None, encoding: str = "utf-8-sig") -> list[Entry]:
    """The (word, frequency or None) pairs of a word list or a compiled dictionary."""
    return list(Dictionary.load(path).items()) if is_compiled(path) else read_word_list(path, format, encoding)


def read_word_list(path: str | os.PathLike[str], format: str | None = None, encoding: str = "utf-8-sig") -> list[Entry]:
    """The (word, frequency or None) of each line. With `format` None, the lines must show which format they have."""
    name = os.fspath(path)
    lines = list(_numbered_lines(name, encoding))
    if format != "words" and lines and HEADER.fullmatch(lines[0][1]):
        format, lines = "jieba", lines[1:]
    if (format or _evident_format(name, lines)) == "words":
        return [(line, None) for _, line in lines]
    return [_jieba_entry(f"{name}:{number}", line) for number, line in lines]


def _numbered_lines(name: str, encoding: str) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, stripped."""
    expected = "UTF-8" if encoding == "utf-8-sig" else encoding
    wrong_encoding = (
        f"{name}: not {expected} text; save it as UTF-8, or name its encoding "
        "(Dictionary.load's encoding=, or leantok dict --encoding)"
    )
    try:
        with open(name, encoding=encoding) as file:
            for number, line in enumerate(iter(lambda: file.readline(MAX_WORD_LENGTH + 2), ""), 1):
                if "\0" in line:  # UTF-16 without a byte-order mark can pass for UTF-8
                    raise ValueError(wrong_encoding)
                if len(line.rstrip("\n")) > MAX_WORD_LENGTH:
                    raise ValueError(f"{name}:{number}: a line has at most {MAX_WORD_LENGTH:,} characters")
                if line := line.lstrip("\ufeff").strip():
                    yield number, line
    except UnicodeError:
        raise ValueError(wrong_encoding) from None
    except LookupError:
        raise ValueError(f"{name}: there is no text encoding called {encoding!r}") from None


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


def _jieba_entry(place: str, line: str) -> Entry:
    word, frequency, tag = _fields(line)
    *head, last = word.rsplit(None, 1)
    if head and not frequency and (tag or "\t" in word or NUMBER.fullmatch(last) or HAN.match(head[0][-1])):
        raise ValueError(f'{place}: frequency "{last}" is not a whole number')
    if "\t" in word:
        raise ValueError(f"{place}: expected a word, a whole number and perhaps a tag, not {line!r:.80}")
    if len(frequency) > 40 or int(frequency or 0) > MAX_FREQUENCY:
        raise ValueError(f"{place}: frequency {frequency:.40} is over the limit of 2**63 - 1")
    return word, int(frequency) if frequency else None


def _evident_format(name: str, lines: list[tuple[int, str]]) -> str:
    """The format that the lines settle on. `Ubuntu 24` could be a word, or a word and its frequency."""
    if (
        len(lines) > 1
        and all(SPREADSHEET_ROW.fullmatch(line) for _, line in lines[1:])
        and re.search("[,;]", lines[0][1])
    ):
        raise ValueError(
            f'{name}: these look like CSV rows; put a space or tab before each frequency, or give format="words"'
        )
    two_ways = []
    counted = tagged = chinese = 0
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
    all_alike = counted == len(lines) > 1 and (tagged == counted or not all(line.isascii() for _, line in lines))
    if all_alike or chinese > 1:
        return "jieba"
    if not chinese and 2 * len(two_ways) < len(lines):
        return "words"
    number, line = two_ways[0]
    raise ValueError(
        f'{name}:{number}: "{line:.80}" could be one word, or a word with its frequency or tag; '
        'say which with Dictionary.load\'s format="words" or format="jieba", or with --format'
    )
