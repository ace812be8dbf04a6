"""Parquet and Arrow files, through pyarrow: a document in one column of each row."""

from __future__ import annotations

import io
import os
import sys
from contextlib import contextmanager

from leantok._runtime.extras import require
from leantok.corpus.readers.parquet_pages import page_sizes
from leantok.corpus.readers.reader import BLOCK_SIZE, LARGE, RecordReader
from leantok.corpus.readers.sources import Source

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator
    from typing import Any, BinaryIO, TypeVar

    from leantok._runtime.batch import Reserve
    from leantok.corpus.readers.reader import Record

    T = TypeVar("T")

_MAX_ROWS = 1024
_BATCH_BYTES = 1 << 20
_ROWS_UNDER_A_LIMIT = 32  # rows that repeat one value are far larger than their page
_IMPORT_BYTES = 64 << 20  # what pyarrow and NumPy make resident
_FIRST_READ_BYTES = 24 << 20  # and what its allocator and decoders add
_PAGE_COPIES = 10  # a page as stored and decompressed, the column as it grows, and strings at up to four bytes a byte


class _ColumnarReader(RecordReader):
    """A subclass gives `_tables`."""

    options = ("field",)
    _name: str
    _has_read = False

    def _tables(self, source: Source, file: BinaryIO, columns: list[str] | None) -> Iterator[tuple[int, Any]]:
        """Record batches of `columns`, or of all, each after the number of its first row."""
        raise NotImplementedError

    def parse(self, source: Source, read: Callable[[Record], T]) -> Iterator[T]:
        with self._open(source) as file:
            for first, table in self._tables(source, file, None):
                for row, record in enumerate(table.to_pylist(), first):
                    yield _at_row(source, row, read, record)

    def texts(self, source: Source) -> Iterator[str]:
        with self._open(source) as file:
            for first, table in self._tables(source, file, [self.field]):
                for row, text in enumerate(table.column(0).to_pylist(), first):
                    if isinstance(text, str):
                        yield text
                    elif (inner := _at_row(source, row, self.text_of, {table.schema.names[0]: text})) is not None:
                        yield inner

    @contextmanager
    def _open(self, source: Source) -> Iterator[BinaryIO]:
        if source.size is None:
            raise ValueError(f"{source.name}: {self._name} cannot be read from a pipe")
        if self.reserve and not self._has_read:
            needed = _FIRST_READ_BYTES + (0 if "pyarrow" in sys.modules else _IMPORT_BYTES)
            self.reserve(needed, f"pyarrow, which reads {source.name}")
        self._has_read = True
        arrow = require("pyarrow", "parquet")
        # Given a name, pyarrow would take it for a URL where it looks like one.
        with open(source.path, "rb") as file:
            try:
                yield file
            except (arrow.ArrowException, OSError, UnicodeDecodeError, OverflowError) as error:
                if isinstance(error, MemoryError):
                    raise
                raise ValueError(f"{source.name} is not a readable {self._name} file ({str(error).strip()})") from None

    def _column(self, source: Source, schema: Any) -> str:
        """The name of the column that is the field, or that holds it."""
        if self.field in schema.names:
            return self.field
        outer, *path = self.field.split(".")
        try:
            inner = schema.field(outer)
            for name in path:
                inner = inner.type[name]
        except (KeyError, TypeError):  # it has no such member, or is not a struct
            names = [leaf.name for column in schema for leaf in column.flatten()]
            raise ValueError(f"{source.name}: {self.no_such_field(names)}") from None
        return outer


def _at_row(source: Source, row: int, read: Callable[[Record], T], record: Record) -> T:
    try:
        return read(record)
    except ValueError as error:
        raise ValueError(f"{source.name}, row {row}: {error}") from None


class ParquetReader(_ColumnarReader):
    """A source's `start` and `stop` count row groups."""

    _name = "Parquet"

    def split(self, source: Source, size: int) -> Iterable[Source]:
        """A source for each row group, with its size once decompressed."""
        with self._open(source) as file:
            metadata = _parquet(file).metadata
            return [
                Source(source.path, source.format, metadata.row_group(index).total_byte_size, index, index + 1)
                for index in _row_groups(source, metadata)
            ]

    def _tables(self, source: Source, file: BinaryIO, columns: list[str] | None) -> Iterator[tuple[int, Any]]:
        parquet = _parquet(file)
        self._column(source, parquet.schema_arrow)
        row = 1 + sum(parquet.metadata.row_group(index).num_rows for index in range(source.start))
        for index in _row_groups(source, parquet.metadata):
            group = parquet.metadata.row_group(index)
            rows = min(_BATCH_BYTES * group.num_rows // max(group.total_byte_size, 1), _MAX_ROWS)
            if self.reserve:
                largest, fewest = self._measure_pages(file, group)
                self.reserve(_PAGE_COPIES * largest, f"a page of {source.name} after row {row - 1}")
                rows = min(rows, fewest, _ROWS_UNDER_A_LIMIT)  # so a batch lies in two pages at most
            for table in parquet.iter_batches(max(rows, 1), row_groups=[index], columns=columns, use_threads=False):
                yield row, table
                row += table.num_rows

    def _measure_pages(self, file: BinaryIO, group: Any) -> tuple[int, int]:
        """The bytes of the text column's largest page, and the fewest rows that a page has, but for the last."""
        pages: list[tuple[int, int | None]] = []
        for column in map(group.column, range(group.num_columns)):
            if column.path_in_schema == self.field and column.num_values:
                start = min(column.dictionary_page_offset or sys.maxsize, column.data_page_offset)
                pages += page_sizes(file, start, column.total_compressed_size)
        fewest = min((rows for _, rows in pages[:-1] if rows is not None), default=_MAX_ROWS)
        return max((size for size, _ in pages), default=0), fewest


def _parquet(file: BinaryIO) -> Any:
    return require("pyarrow.parquet", "parquet").ParquetFile(file, buffer_size=BLOCK_SIZE, pre_buffer=False)


def _row_groups(source: Source, metadata: Any) -> range:
    return range(source.start, metadata.num_row_groups if source.stop is None else source.stop)


class ArrowReader(_ColumnarReader):
    """Arrow's stream format, in which `datasets` keeps a data set, and its file format."""

    _name = "Arrow"
    _FILE_SIGNATURE = b"ARROW1\0\0"  # after which a file is a stream, and then an index

    def _tables(self, source: Source, file: BinaryIO, columns: list[str] | None) -> Iterator[tuple[int, Any]]:
        ipc = require("pyarrow.ipc", "parquet")
        if file.read(len(self._FILE_SIGNATURE)) != self._FILE_SIGNATURE:
            file.seek(0)
        what = f"a batch of rows in {source.name}"
        stream = ipc.open_stream(_MeteredFile(file, self.reserve, what) if self.reserve else file)
        column = self._column(source, stream.schema)
        row = 1
        for table in stream:
            table.validate(full=True)  # offsets come from the file as they are
            table = table.select([column]) if columns else table
            for start in range(0, table.num_rows, _ROWS_UNDER_A_LIMIT):
                part = table.slice(start, _ROWS_UNDER_A_LIMIT)
                if self.reserve and part.nbytes >= LARGE:
                    self.reserve(_PAGE_COPIES // 2 * part.nbytes, what)
                yield row + start, part
            row += table.num_rows
        source.check_length(os.fstat(file.fileno()).st_size)  # a stream may end after any batch


class _MeteredFile(io.RawIOBase):
    """A file that reserves memory for each large read."""

    def __init__(self, file: BinaryIO, reserve: Reserve, what: str) -> None:
        self._file, self._reserve, self._what = file, reserve, what

    def readable(self) -> bool:
        return True

    def read(self, size: int = -1) -> bytes:
        if size >= LARGE:
            self._reserve(size, self._what)
        return self._file.read(size)
