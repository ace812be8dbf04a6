"""CSV and TSV as spreadsheets and scripts save them, and the error for text in another encoding."""

from __future__ import annotations

import warnings
from itertools import chain, islice

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any

DELIMITERS = "\t,;"
SAMPLE_LINES = 32  # a title and a header lie within this many
MAX_CELL_CHARACTERS = 128 << 20
ONE_COLUMN = "\x1f"  # as a delimiter: a comma in a row is text


def encoding_error(place: str, cause: str) -> ValueError:
    """The error for bytes that are not text in the encoding that was used. `place` is a file, or "file:line"."""
    return ValueError(
        f"{place}: {cause}; name its encoding with --encoding, or encoding= in Python. Windows saves Thai as cp874, "
        'Japanese as cp932, Korean as cp949, Chinese as gb18030 or cp950, and "Unicode text" as utf-16'
    )


def declared_delimiter(line: str) -> str | None:
    """The delimiter that a first line such as `sep=;` declares to Excel."""
    line = line.rstrip("\r\n").strip('"')
    return line[4] if line[:4].lower() == "sep=" and len(set(line[4:])) == 1 and line[4] != '"' else None


def likely_delimiter(sample: list[str]) -> str:
    """The first of tab, comma and semicolon that stands outside quotes in the most lines, or else `ONE_COLUMN`."""
    unquoted = "".join("".join(sample).split('"')[::2]).splitlines()
    counts = {delimiter: sum(delimiter in line for line in unquoted) for delimiter in DELIMITERS}
    best = max(counts, key=counts.__getitem__)
    return best if counts[best] else ONE_COLUMN


def read_rows(lines: Iterable[str], name: str, delimiter: str | None = None) -> Iterator[tuple[int, list[str]]]:
    """The line on which each row begins, and its cells; rows of empty cells too. `lines` keep their ends.

    A `sep=` line decides the delimiter, then `delimiter`, then `likely_delimiter`. Bad quoting is a `ValueError`
    that names the line in the file `name`.
    """
    lines = iter(lines)
    sample = list(islice(lines, SAMPLE_LINES))
    if sample and (declared := declared_delimiter(sample[0])):
        return Rows(chain(sample[1:], lines), name, declared, first_line=2)
    return Rows(chain(sample, lines), name, delimiter or likely_delimiter(sample))


class Rows:
    """The rows of `lines`, each with the number of its first line. If `spaced`, spaces before a cell are dropped.

    Scripts write tab-separated and one-column files with no quoting at all, so there a line whose quotes do not
    follow CSV's rules is taken as it stands. Two stray quotes may also enclose whole rows by chance; that is taken
    for a quoted cell, with a warning, only in a file that has had no such line.
    """

    def __init__(
        self, lines: Iterator[str], name: str, delimiter: str, first_line: int = 1, spaced: bool = False
    ) -> None:
        self.line = first_line  # on which the next row begins
        self._lines = lines
        self._name = name
        self._delimiter = delimiter
        self._taken: list[str] = []  # the lines of the row that is being parsed
        self._returned: list[str] = []  # lines to parse again, the next one last
        self._width = 0  # the cells of the row before
        self._has_stray_quotes = False
        self._csv = _private_csv()
        self._dialect = {"delimiter": delimiter, "skipinitialspace": spaced, "strict": True}
        self._reader = self._csv.reader(iter(self._take, None), **self._dialect)

    def __iter__(self) -> Rows:
        return self

    def __next__(self) -> tuple[int, list[str]]:
        try:
            cells = next(self._reader)
        except self._csv.Error as error:
            if self._delimiter not in ("\t", ONE_COLUMN):
                raise self._quoting_error(error) from None
            cells = self._unquoted()
        if len(self._taken) > 1 and self._encloses_rows():
            if self._has_stray_quotes:
                cells = self._unquoted()
            else:
                cause = f"{len(self._taken)} lines that look like rows are one, since quotes enclose their ends"
                warnings.warn(f"{self._name}:{self.line}: {cause}", stacklevel=2)
        line, self._width = self.line, len(cells)
        self.line += len(self._taken)
        self._taken.clear()
        return line, [ONE_COLUMN.join(cells)] if self._delimiter == ONE_COLUMN else cells

    def _take(self) -> str | None:
        line = self._returned.pop() if self._returned else next(self._lines, None)
        if line is not None:
            self._taken.append(line)
        return line

    def _quoting_error(self, error: Exception) -> ValueError:
        cause = "a quoted cell is never closed" if "end of data" in str(error) else f"not valid CSV ({error})"
        return ValueError(f'{self._name}:{self.line}: {cause}; a quote inside a quoted cell is written ""')

    def _encloses_rows(self) -> bool:
        tabs = self._width - 1
        return self._delimiter == "\t" and tabs > 0 and all(line.count("\t") == tabs for line in self._taken)

    def _unquoted(self) -> list[str]:
        """The first of the lines taken, split as it stands. The others are parsed again."""
        self._has_stray_quotes = True
        self._returned += self._taken[:0:-1]
        del self._taken[1:]
        # A new reader, as the old one may have met the end of the lines.
        self._reader = self._csv.reader(iter(self._take, None), **self._dialect)
        return self._taken[0].rstrip("\r\n").split(self._delimiter)


def _private_csv() -> Any:
    """A second instance of `csv`'s parser, because its limit on a cell, 128 KiB, is a setting of the whole module."""
    from importlib.util import find_spec, module_from_spec

    spec: Any = find_spec("_csv")
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    module.field_size_limit(MAX_CELL_CHARACTERS)
    return module
