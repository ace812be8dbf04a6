"""MeCab's compiled word files: sys.dic, unk.dic and user dictionaries.

After a header come a double array keyed by the bytes of the words, a record for each lexeme, and lines of features.
"""

from __future__ import annotations

import struct
from mmap import mmap

# The file's size xor SIZE_MASK, format, type, lexemes, right IDs, left IDs, the sizes of the three parts, character set
HEADER = struct.Struct("<9I4x32s")
UNIT_SIZE = 8  # a slot of the double array
RECORD = struct.Struct("<3HhI4x")  # left ID, right ID, part-of-speech ID, cost, offset of the features
SIZE_MASK = 0xEF718F77
FORMAT = 102
SYSTEM, USER = 0, 1  # types
MAX_LINE_BYTES = 8192  # MeCab compiles no longer line


class Header:
    """What a word file says of itself."""

    def __init__(self, fields: tuple[int, ...], charset: bytes) -> None:
        _, self.version, self.type, self.size, right_ids, left_ids, units, records, _ = fields
        self.shape = right_ids, left_ids
        self.charset = charset.partition(b"\0")[0].decode("latin-1")
        self.units_at = HEADER.size
        self.records_at = self.units_at + units
        self.lines_at = self.records_at + records


def damaged(path: str, reason: str) -> ValueError:
    return ValueError(f"{path}: the MeCab dictionary is damaged: {reason}")


def is_word_file(head: bytes) -> bool:
    """Whether a file that begins with `head` is one. No text has the NULs of its format number."""
    return head[4:8] == FORMAT.to_bytes(4, "little") and head[9:12] == bytes(3)


def read_header(data: bytes | memoryview | mmap, path: str) -> Header:
    """The header of the whole file `data`, checked against its size."""
    if len(data) < HEADER.size + UNIT_SIZE:
        raise damaged(path, "the file is truncated")
    *fields, charset = HEADER.unpack_from(data)
    masked_size, version, *_, units, records, lines = fields
    if masked_size ^ SIZE_MASK != len(data) or HEADER.size + units + records + lines != len(data):
        raise damaged(path, "its header does not match its size")
    if version != FORMAT:
        raise damaged(path, f"it has format {version}, not {FORMAT}")
    if not units or units % UNIT_SIZE or records % RECORD.size:
        raise damaged(path, "a table ends inside an item")
    return Header(tuple(fields), charset)


def read_record(data: bytes, header: Header, number: int, path: str) -> tuple[int, int, int, int, bytes]:
    """The left ID, right ID, part-of-speech ID, cost and features of a record that `list_words` named."""
    left_id, right_id, pos_id, cost, offset = RECORD.unpack_from(data, header.records_at + number * RECORD.size)
    start = header.lines_at + offset
    end = data.find(b"\0", start, start + MAX_LINE_BYTES)
    if end < 0:
        raise damaged(path, "the features of a word are out of place")
    return left_id, right_id, pos_id, cost, data[start:end]
