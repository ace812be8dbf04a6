"""JSONL and Parquet: one document in each record."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from leantok._native.extras import require
from leantok.corpus.plain import plain_batches
from leantok.corpus.sources import Source

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypeVar

    T = TypeVar("T")

MAX_RECORD_BYTES = 128 << 20
_BLOCK_SIZE = 1 << 16
_MAX_ROWS = 1024


def jsonl_texts(source: Source, field: str, encoding: str) -> Iterator[str]:
    """The string under `field` in each line's object."""
    return jsonl_records(source, lambda record: _text_of(record, field), encoding)


def jsonl_records(source: Source, read: Callable[[dict[str, Any]], T], encoding: str = "utf-8-sig") -> Iterator[T]:
    """What `read` makes of each line's object; its `ValueError` gets the file and line. Blank lines are skipped."""
    parse = json.JSONDecoder(strict=False).decode  # a tab inside a string has only one reading
    number = offset = 0
    for batch in plain_batches(source, "line", encoding, _BLOCK_SIZE, limit=MAX_RECORD_BYTES):
        start = 0
        for end in batch.ends:
            number += 1
            # Files joined by `cat` keep their byte order marks.
            line = batch.data[start:end].decode().removeprefix("\ufeff")
            if line and not line.isspace():
                try:
                    if not isinstance(record := parse(line), dict):
                        raise ValueError("the line is not a JSON object; JSONL has one object on each line")
                    result = read(record)
                except (ValueError, RecursionError) as error:
                    raise ValueError(f"{source.place(number, offset + start)}: {_describe(error)}") from None
                yield result
            start = end
        offset += start


def _text_of(record: dict[str, Any], field: str) -> str:
    if field not in record:
        raise ValueError(_no_such_field(field, list(record)))
    if not isinstance(text := record[field], str):
        raise ValueError(f'field "{field}" is {json.dumps(text, ensure_ascii=False)[:40]}, not a string')
    return text


def _describe(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"not valid JSON at column {error.pos + 1} ({error.msg}); JSONL has one object on each line"
    return "the JSON is nested too deeply" if isinstance(error, RecursionError) else str(error)


def _no_such_field(field: str, names: list[str]) -> str:
    present = ", ".join(f'"{name[:40]}"' for name in names[:10]) or "none"
    return f'there is no field "{field}" (found: {present}); name the text with --field, or field= in Python'


@contextmanager
def _open_parquet(source: Source) -> Iterator[Any]:
    parquet = require("pyarrow.parquet", "parquet")
    arrow = require("pyarrow", "parquet")
    if source.size is None:
        raise ValueError(f"{source.name}: Parquet cannot be read from a pipe")
    # Given a name, pyarrow would take it for a URL where it looks like one.
    with open(source.path, "rb") as file:
        try:
            yield parquet.ParquetFile(file, buffer_size=_BLOCK_SIZE, pre_buffer=False)
        except (arrow.ArrowException, OSError, UnicodeDecodeError) as error:
            if isinstance(error, MemoryError):
                raise
            raise ValueError(f"{source.name} is not a readable Parquet file ({str(error).strip()})") from None


def _row_groups(source: Source, file: Any) -> range:
    return range(source.start, file.num_row_groups if source.stop is None else source.stop)


def parquet_texts(source: Source, field: str) -> Iterator[str]:
    """The string in column `field` of each row."""
    with _open_parquet(source) as file:
        if field not in file.schema_arrow.names:
            raise ValueError(f"{source.name}: {_no_such_field(field, file.schema_arrow.names)}")
        row = sum(file.metadata.row_group(index).num_rows for index in range(source.start))
        for index in _row_groups(source, file):
            group = file.metadata.row_group(index)
            rows = min(max(16 * _BLOCK_SIZE * group.num_rows // max(group.total_byte_size, 1), 1), _MAX_ROWS)
            for table in file.iter_batches(rows, row_groups=[index], columns=[field], use_threads=False):
                for text in table.column(0).to_pylist():
                    row += 1
                    if not isinstance(text, str):
                        found = "null" if text is None else f"of type {table.column(0).type}"
                        raise ValueError(f'{source.name}, row {row}: field "{field}" is {found}, not a string')
                    yield text


def split_parquet(source: Source) -> list[Source]:
    """A source for each row group, with its size once decompressed."""
    with _open_parquet(source) as file:
        return [
            Source(source.path, source.format, file.metadata.row_group(index).total_byte_size, index, index + 1)
            for index in _row_groups(source, file)
        ]
