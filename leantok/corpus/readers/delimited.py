"""CSV and TSV: a document in one column of each row, which a header names."""

from __future__ import annotations

import io
from contextlib import closing, suppress
from itertools import chain, islice

from leantok._runtime.spreadsheet import DELIMITERS, ONE_COLUMN, SAMPLE_LINES, Rows, declared_delimiter, read_rows
from leantok.corpus.readers import reader
from leantok.corpus.readers.lines import decode_documents
from leantok.corpus.readers.plain import plain_batches
from leantok.corpus.readers.reader import BLOCK_SIZE, LARGE, SKIP_HINT, RecordReader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Generator, Iterator
    from typing import TypeVar

    from leantok.corpus.readers.reader import Record
    from leantok.corpus.readers.sources import Source

    T = TypeVar("T")

_ROW_COPIES = 20  # bytes for each of a row's: its lines, the parser's copy at four a character, and short cells


class CsvReader(RecordReader):
    """Blank rows, a title above the header, and the header again further down are skipped."""

    delimiters = DELIMITERS + "|"
    _held = 0  # bytes read since the last row was whole

    def claims(self, source: Source) -> bool:
        """Unless a field was asked for, only a file whose header has the default one."""
        if self.reading.field is not None:
            return True
        if source.size is None:  # a pipe can be read only once
            return False
        with closing(plain_batches(source, "file", self.reading.encoding, BLOCK_SIZE, cut=len)) as batches:
            try:
                lines = io.StringIO(next(batches).data.decode(), newline="")
            except ValueError:  # it is raised again when the file's turn comes
                return True
        return self._find_header(list(islice(lines, SAMPLE_LINES))) is not None

    def parse(self, source: Source, read: Callable[[Record], T]) -> Iterator[T]:
        with closing(self._lines(source)) as lines:
            sample = list(islice(lines, SAMPLE_LINES))
            if not any(map(str.strip, sample)) and len(sample) < SAMPLE_LINES:
                return
            if not (header := self._find_header([line[:BLOCK_SIZE] for line in sample])):
                raise ValueError(f"{source.name}: {self.no_such_field(_widest_row(sample))}")
            header_line, delimiter, titles = header
            is_spaced = len(titles) > 1 and all(title.startswith(" ") for title in titles[1:])  # as in `id, text`
            rows = Rows(chain(sample[header_line - 1 :], lines), source.name, delimiter, header_line, is_spaced)
            del sample
            titles = next(rows)[1]
            names = self._column_names(titles, f"{source.name}:{header_line}")
            for line, cells in rows:
                self._held = 0
                if not any(cells) or (
                    len(titles) > 1 and (cells == titles or (len(cells) == 1 and cells[0].isspace()))
                ):
                    continue
                try:
                    result = read(self._record(names, cells))
                except ValueError as error:
                    raise ValueError(f"{source.name}:{line}: {error}") from None
                yield result

    def _lines(self, source: Source) -> Generator[str]:
        self._held, number = 0, 1
        encoding, limit = self.reading.encoding, reader.MAX_RECORD_BYTES
        for batch in plain_batches(source, "line", encoding, BLOCK_SIZE, limit=limit, reserve=self.reserve):
            self._held += len(batch.data)
            if self.reserve and self._held >= LARGE:
                self.reserve(_ROW_COPIES * self._held, f"the row near {source.name}:{number}")
            yield from decode_documents(batch.data, batch.ends)
            number += len(batch.ends)

    def _find_header(self, sample: list[str]) -> tuple[int, str, list[str]] | None:
        """The line, delimiter and cells of the first row that names the field and is not below a row of data."""
        declared = declared_delimiter(sample[0]) if sample else None
        skipped = int(declared is not None)
        headers = [
            (line, delimiter if len(cells) > 1 else ONE_COLUMN, cells)
            for delimiter in declared or self.delimiters
            for line, cells in self._header_in(Rows(iter(sample[skipped:]), "", delimiter, 1 + skipped))
        ]
        return min(headers, key=lambda header: (header[0], -len(header[2])), default=None)

    def _header_in(self, rows: Rows) -> Iterator[tuple[int, list[str]]]:
        """A title fills fewer cells than the header does, or else one, and has a blank row after it."""
        widest = previous = 0
        with suppress(ValueError):  # the sample may end inside a cell
            for line, cells in rows:
                filled = sum(bool(cell.strip()) for cell in cells)
                if self._columns(cells) and (widest < filled or (widest == 1 and not previous)):
                    yield line, cells
                    return
                widest, previous = max(widest, filled), filled

    def _columns(self, titles: list[str]) -> list[int]:
        """Those that the field names, exactly or else but for case and spaces."""
        exact = [index for index, title in enumerate(titles) if title == self.field]
        loose = self.field.strip().casefold()
        return exact or [index for index, title in enumerate(titles) if title.strip().strip('"').casefold() == loose]

    def _column_names(self, titles: list[str], place: str) -> list[str]:
        """A different name for each column, with the text's spelled as the field is."""
        column, *others = self._columns(titles)
        if others:
            raise ValueError(f'{place}: columns {column + 1} and {others[0] + 1} are both named "{self.field}"')
        names: dict[str, None] = {}
        for index, title in enumerate([*titles[:column], self.field, *titles[column + 1 :]]):
            names[f"{title}.{index + 1}" if title in names else title] = None
        return list(names)

    def _record(self, names: list[str], cells: list[str]) -> Record:
        if any(cells[len(names) :]):
            raise ValueError(
                f"the row has {len(cells)} cells, and the header {len(names)}; a cell that holds the delimiter "
                "needs quotes"
            )
        record: Record = dict(zip(names, cells, strict=False))
        if self.field not in record and self.reading.missing != "skip":
            raise ValueError(f'the row ends at cell {len(cells)}, before the column "{self.field}"; {SKIP_HINT}')
        if not record.get(self.field) and self.reading.missing == "skip":
            record[self.field] = None  # a spreadsheet has no other way to write null than an empty cell
        return record


class TsvReader(CsvReader):
    delimiters = "\t"


def _widest_row(sample: list[str]) -> list[str]:
    """What is most likely the header, for a message."""
    widest: list[str] = []
    with suppress(ValueError):
        for _, cells in read_rows(sample, ""):
            widest = max(widest, list(filter(None, cells)), key=len)
    return widest
