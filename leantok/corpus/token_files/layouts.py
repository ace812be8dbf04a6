"""The layouts of a token file. In each the IDs lie end to end with no header; the names and the index differ."""

from __future__ import annotations

import os
import struct
from array import array
from itertools import accumulate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import BinaryIO

    import numpy as np

    from leantok.corpus.readers.sources import Path

ITEM_SIZES = {"uint16": 2, "uint32": 4, "int32": 4}
_BLOCK_DOCUMENTS = 1 << 14


class Flat:
    """Writes and reads our own index: where each document begins, and then the total."""

    wide_dtype = "uint32"

    def __init__(self, index: BinaryIO, dtype: str) -> None:
        self._index = index
        index.write(array("q", [0]))

    @staticmethod
    def names(out: Path) -> tuple[str, str, str]:
        """The paths of the IDs, the manifest and the index."""
        name = os.fspath(out)
        return name, name + ".json", name + ".idx"

    def add(self, ends: Iterable[int]) -> None:
        """Note where some more documents end, counted in IDs from the start of the file."""
        self._index.write(array("q", ends))

    def finish(self) -> None:
        """Write what had to wait for the last document."""

    @staticmethod
    def index_size(documents: int) -> int:
        return 8 * (documents + 1)

    @staticmethod
    def offsets(index: BinaryIO, documents: int, dtype: str, tokens: int) -> np.ndarray:
        import numpy as np

        return np.memmap(index, "<u8", "r")


class Megatron(Flat):
    """The index of Megatron-LM's `IndexedDataset`, with one sequence for each document.

    After the header come three arrays: each sequence's length (int32), its offset in bytes (int64), and the number of
    the sequence with which each document begins, and then the total (int64).
    """

    wide_dtype = "int32"
    _HEADER = struct.Struct("<9sQBQQ")  # magic, version, the type of the IDs, sequences, documents + 1
    _MAGIC, _VERSION = b"MMIDIDX\0\0", 1
    _TYPE_CODES = (("uint16", 8), ("int32", 4))

    def __init__(self, index: BinaryIO, dtype: str) -> None:
        self._index = index
        self._dtype = dtype
        self._documents = self._tokens = 0
        index.write(bytes(self._HEADER.size))

    @staticmethod
    def names(out: Path) -> tuple[str, str, str]:
        prefix = os.fspath(out).removesuffix(".bin")
        return prefix + ".bin", prefix + ".bin.json", prefix + ".idx"

    def add(self, ends: Iterable[int]) -> None:
        lengths = array("i")
        for end in ends:
            if end - self._tokens >= 1 << 31:
                raise ValueError("Megatron takes no document of 2**31 tokens or more; use documents='paragraph'")
            lengths.append(end - self._tokens)
            self._tokens = end
        self._index.write(lengths)
        self._documents += len(lengths)

    def finish(self) -> None:
        index, count, offset = self._index, self._documents, 0
        for first in range(0, count, _BLOCK_DOCUMENTS):
            lengths = array("i")
            index.seek(self._HEADER.size + first * lengths.itemsize)
            lengths.fromfile(index, min(_BLOCK_DOCUMENTS, count - first))
            offsets = array("q", accumulate(map(ITEM_SIZES[self._dtype].__mul__, lengths), initial=offset))
            offset = offsets.pop()
            index.seek(0, os.SEEK_END)
            index.write(offsets)
        for first in range(0, count + 1, _BLOCK_DOCUMENTS):
            index.write(array("q", range(first, min(first + _BLOCK_DOCUMENTS, count + 1))))
        index.seek(0)
        index.write(
            self._HEADER.pack(self._MAGIC, self._VERSION, dict(self._TYPE_CODES)[self._dtype], count, count + 1)
        )

    @staticmethod
    def index_size(documents: int) -> int:
        return Megatron._HEADER.size + (4 + 8) * documents + 8 * (documents + 1)

    @staticmethod
    def offsets(index: BinaryIO, documents: int, dtype: str, tokens: int) -> np.ndarray:
        import numpy as np

        starts = np.memmap(index, "<u8", "r", offset=Megatron._HEADER.size + 4 * documents, shape=documents)
        return np.append(starts // ITEM_SIZES[dtype], np.uint64(tokens))


LAYOUTS: dict[str, type[Flat]] = {"flat": Flat, "megatron": Megatron}


def dtype_for(vocab_size: int, layout: str = "flat") -> str:
    """The narrowest type that holds every ID."""
    return "uint16" if vocab_size <= 1 << 16 else LAYOUTS[layout].wide_dtype


def validation_name(ids_name: str) -> str:
    """Where the documents that are held out from `tokens.bin` go: `tokens.val.bin`."""
    stem, suffix = os.path.splitext(ids_name)
    return f"{stem}.val{suffix}"
