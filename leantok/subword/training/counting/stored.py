"""The file of saved chunk counts: one sorted run, which is read from the disk whenever it is needed."""

from __future__ import annotations

import mmap
import struct
from collections.abc import Iterable, Iterator
from zlib import crc32

from leantok._runtime.mapped import Tables, write_tables
from leantok.subword.training.counting.blocks import BlockFile
from leantok.subword.training.counting.records import check_order

TYPE_CHECKING = False
if TYPE_CHECKING:
    from _typeshed import StrPath

KIND, VERSION = "chunk counts", 1
BLOCK_ENTRY = struct.Struct("<QI")  # where a block ends, and the CRC-32 of the pattern and the block


def write_counts(path: StrPath, run: Iterable[bytes], pattern: str | None) -> None:
    """Save a run, atomically, without holding it."""
    expression = (pattern or "").encode()
    entries: list[bytes] = []

    def blocks() -> Iterator[bytes]:
        end = 0
        for block in run:
            end += len(block)
            entries.append(BLOCK_ENTRY.pack(end, crc32(block, crc32(expression))))
            yield block

    write_tables(path, KIND, VERSION, {"pattern": expression, "records": blocks(), "blocks": iter(entries)})


class StoredRun(BlockFile):
    """The blocks of a saved file, all checked on opening. Each has its own checksum, so that none stays resident."""

    def __init__(self, path: StrPath) -> None:
        tables = Tables.open(path, KIND, VERSION)
        self._mapping, self._records = tables.data.obj, tables["records"]
        expression, directory = tables["pattern"], tables["blocks"]
        try:
            self.pattern = str(expression, "utf-8") or None
            entries = list(BLOCK_ENTRY.iter_unpack(directory))
            self.offsets = [0, *(end for end, _ in entries)]
            if self.offsets[-1] != len(self._records):
                raise ValueError("its blocks do not cover its records")
            last = b""
            for block, (_, checksum) in zip(self, entries, strict=True):
                if crc32(block, crc32(expression)) != checksum:
                    raise ValueError("a checksum does not match")
                last = check_order(block, last)
        except (ValueError, struct.error) as error:
            raise tables.damaged(str(error)) from None

    def read(self, start: int, stop: int) -> bytes:
        block = bytes(self._records[start:stop])
        if isinstance(self._mapping, mmap.mmap) and hasattr(mmap, "MADV_DONTNEED"):
            self._mapping.madvise(mmap.MADV_DONTNEED)
        return block
