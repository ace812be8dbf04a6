"""The wire format of Protocol Buffers, a field at a time.

The `protobuf` package would hold every piece of a model as an object, and is slow to import.
"""

from __future__ import annotations

import struct

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

NUMBER, FIXED64, BYTES, FIXED32 = 0, 1, 2, 5  # the kinds of field. The two others, for groups, are long out of use
_KIND_BITS = 3
_DIGIT_BITS, _MORE = 7, 0x80  # a number has seven bits in each byte, and the eighth says that more follow
_NUMBER_BITS = 64
FLOAT = struct.Struct("<f")


def fields(data: bytes) -> Iterator[tuple[int, int, int | bytes, int]]:
    """The number, kind and value of each field of a message, and where the field ends."""
    position = 0
    while position < len(data):
        start = position
        key, position = _read_number(data, position)
        number, kind = divmod(key, 1 << _KIND_BITS)
        if number == 0 or kind not in (NUMBER, FIXED64, BYTES, FIXED32):
            raise ValueError(f"byte {start:,} does not begin a field")
        if kind == NUMBER:
            value, position = _read_number(data, position)
            yield number, kind, value, position
            continue
        size, position = _read_number(data, position) if kind == BYTES else (4 if kind == FIXED32 else 8, position)
        position += size
        if position > len(data):
            raise ValueError(f"the field at byte {start:,} is cut short")
        yield number, kind, data[position - size : position], position


def _read_number(data: bytes, start: int) -> tuple[int, int]:
    if start < len(data) and data[start] < _MORE:
        return data[start], start + 1
    value = 0
    for position in range(start, min(len(data), start + _NUMBER_BITS // _DIGIT_BITS + 1)):
        byte = data[position]
        value |= byte % _MORE << _DIGIT_BITS * (position - start)
        if byte < _MORE:
            return value, position + 1
    raise ValueError(f"the number at byte {start:,} has no end")


def field(number: int, value: int | float | str | bytes) -> bytes:
    """One field, of the kind that suits its value. A message inside another is given as bytes."""
    if isinstance(value, float):
        return _number(number << _KIND_BITS | FIXED32) + FLOAT.pack(value)
    if isinstance(value, int):
        return _number(number << _KIND_BITS | NUMBER) + _number(value % (1 << _NUMBER_BITS))
    data = value.encode() if isinstance(value, str) else value
    return _number(number << _KIND_BITS | BYTES) + _number(len(data)) + data


def _number(value: int) -> bytes:
    digits = bytearray()
    while value >= _MORE:
        digits.append(value % _MORE | _MORE)
        value >>= _DIGIT_BITS
    digits.append(value)
    return bytes(digits)
