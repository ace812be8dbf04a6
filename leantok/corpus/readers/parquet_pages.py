"""The sizes of a Parquet column's pages. pyarrow holds a page whole, and does not tell beforehand how large it is.

Each page begins with a `PageHeader` of parquet.thrift, in Thrift's compact protocol.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any, BinaryIO

_TRUE, _FALSE, _INT16, _INT32, _INT64, _BINARY, _STRUCT = 1, 2, 4, 5, 6, 8, 12  # Thrift's types
_UNCOMPRESSED_SIZE, _COMPRESSED_SIZE, _DATA_HEADER, _DATA_HEADER_V2 = 2, 3, 5, 8  # PageHeader's fields
_VALUE_COUNT = 1  # a field of both data headers
_MAX_DEPTH = 4


def page_sizes(file: BinaryIO, start: int, length: int) -> Iterator[tuple[int, int | None]]:
    """For each page in these bytes of `file`: its size once decompressed, and its rows, or None for a dictionary."""
    file.seek(start)
    while file.tell() < start + length:
        header = _read_struct(file, _MAX_DEPTH)
        size, stored = header.get(_UNCOMPRESSED_SIZE), header.get(_COMPRESSED_SIZE)
        data = header.get(_DATA_HEADER, header.get(_DATA_HEADER_V2, {}))
        if not (isinstance(size, int) and isinstance(stored, int) and stored >= 0 and isinstance(data, dict)):
            raise OSError("a page's header is damaged")
        rows = data.get(_VALUE_COUNT)
        file.seek(stored, 1)
        yield size, rows if isinstance(rows, int) else None


def _read_struct(file: BinaryIO, depth: int) -> dict[int, Any]:
    """A struct's integers and structs, by field number."""
    fields: dict[int, Any] = {}
    number = 0
    while tag := _read_byte(file):
        step, kind = divmod(tag, 16)
        number = number + step if step else _read_signed(file)
        if kind in (_INT16, _INT32, _INT64):
            fields[number] = _read_signed(file)
        elif kind == _BINARY:
            file.seek(_read_unsigned(file), 1)
        elif kind == _STRUCT and depth:
            fields[number] = _read_struct(file, depth - 1)
        elif kind not in (_TRUE, _FALSE):
            raise OSError("a page's header is damaged")
    return fields


def _read_signed(file: BinaryIO) -> int:
    half, is_negative = divmod(_read_unsigned(file), 2)
    return ~half if is_negative else half


def _read_unsigned(file: BinaryIO) -> int:
    """Seven bits a byte, lowest first; the top bit says that more follow."""
    value = 0
    for shift in range(0, 63, 7):
        more, bits = divmod(_read_byte(file), 128)
        value |= bits << shift
        if not more:
            break
    return value


def _read_byte(file: BinaryIO) -> int:
    if not (byte := file.read(1)):
        raise OSError("a page's header is cut off")
    return byte[0]
