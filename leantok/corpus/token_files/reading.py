"""`TokenFile`: a token file, checked against its manifest and mapped."""

from __future__ import annotations

import errno
import hashlib
import mmap
import os
import weakref
from functools import cached_property

from leantok._runtime.mapped import open_to_keep
from leantok.corpus.digests import DamagedFileError
from leantok.corpus.token_files.description import is_described, read_description
from leantok.corpus.token_files.layouts import ITEM_SIZES, LAYOUTS, Flat, dtype_for

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any, BinaryIO

    import numpy as np

    from leantok.corpus.readers.sources import Path
    from leantok.subword.tokenizer import Tokenizer

BLOCK_TOKENS = 1 << 16
_HASHED_AT_ONCE = 1 << 20

file_names = Flat.names


class TokenFile:
    """The IDs that `encode_files` wrote. Get one from `TokenFile.open`; it pickles as its path.

    It goes on reading the files that it opened, whatever is written under their names later.

    Attributes:
        path: The file of IDs.
        dtype: "uint16" or "uint32"; "int32" in Megatron's layout.
        manifest: The manifest's fields, or None for a bare file.
    """

    def __init__(self, path: str, dtype: str, manifest: dict[str, Any] | None) -> None:
        self.path = path
        self.dtype = dtype
        self.manifest = manifest
        self._layout = LAYOUTS[(manifest or {}).get("layout", "flat")]
        _, manifest_name, self._index_name = self._layout.names(path)
        self._file = self._hold(path)
        self._index = self._hold(self._index_name) if manifest and os.path.exists(self._index_name) else None
        if manifest and os.path.exists(manifest_name) and read_description(manifest_name) != manifest:
            raise ValueError(f"{path} was replaced since its manifest was read; open it again")
        size, itemsize = _size(self._file), ITEM_SIZES[dtype]
        self._length = size // itemsize
        if size % itemsize:
            raise ValueError(f"{path} has {size:,} bytes, which is no whole number of {dtype} IDs; is it truncated?")
        if manifest and self._length != (recorded := manifest["tokens"]):
            cause = "is truncated" if self._length < recorded else "is too long"
            raise ValueError(f"{path} {cause}: it has {self._length:,} tokens, and its manifest says {recorded:,}")
        if not size:
            raise ValueError(f"{path} is empty")

    def _hold(self, name: str) -> BinaryIO:
        file = open_to_keep(name)
        weakref.finalize(self, file.close)
        return file

    @classmethod
    def open(cls, path: Path, *, vocab_size: int | None = None, verify: bool = False) -> TokenFile:
        """Open a token file, and raise `ValueError` if its length is not what its manifest says.

        With `vocab_size`, every ID is checked against it, and a bare file with no manifest is accepted.
        With `verify`, the file and its index are checked against their SHA-256. Each reads the file once.
        """
        name, manifest_name, _ = file_names(path)
        os.stat(name)  # report a missing token file as that, not as a missing manifest
        if vocab_size is not None and not os.path.exists(manifest_name):
            tokens = cls(name, dtype_for(vocab_size), None)
        else:
            manifest = read_description(manifest_name)
            tokens = cls(name, manifest["dtype"], manifest)
        if verify:
            tokens._verify()
        if vocab_size is not None:
            tokens._check_ids(vocab_size)
        return tokens

    def __len__(self) -> int:
        return self._length

    def __reduce__(self) -> tuple[Any, ...]:
        return TokenFile, (os.path.abspath(self.path), self.dtype, self.manifest)

    @cached_property
    def ids(self) -> np.ndarray:
        """Every ID, as a read-only `numpy.memmap`."""
        import numpy as np

        return np.memmap(self._file, f"<u{ITEM_SIZES[self.dtype]}", "r", shape=self._length)

    @cached_property
    def offsets(self) -> np.ndarray:
        """Where each document begins in `ids`, and then `len(self)`. A bare file is one document."""
        import numpy as np

        if self.manifest is None:
            return np.array([0, self._length], "<u8")
        if self._index is None:
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), self._index_name)
        count = self.manifest["documents"]
        if _size(self._index) != self._layout.index_size(count):
            raise ValueError(f"{self._index_name} is not the size of an index of {count:,} documents")
        return self._layout.offsets(self._index, count, self.dtype, self._length)

    def document(self, index: int) -> np.ndarray:
        """The IDs of one document, with its separator."""
        start, stop = self.offsets[:-1][index], self.offsets[1:][index]
        if not start <= stop <= self._length:
            raise ValueError(f"{self._index_name} is damaged at document {index}")
        return self.ids[start:stop]

    def check_tokenizer(self, tok: Tokenizer) -> None:
        """Raise `ValueError` if the manifest shows that another tokenizer wrote the file. Added tokens do no harm."""
        if self.manifest and not is_described(tok, self.manifest):
            raise ValueError(f"{self.path} was written by another tokenizer, of {self.manifest['vocab_size']:,} tokens")

    def blocks(self) -> Iterator[np.ndarray]:
        """The IDs, a block at a time. Unlike a pass over `ids`, this leaves nothing resident."""
        import numpy as np

        itemsize = ITEM_SIZES[self.dtype]
        for block in _read_through(self._file, self._length * itemsize, BLOCK_TOKENS * itemsize):
            yield np.frombuffer(block, f"<u{itemsize}")

    def _check_ids(self, vocab_size: int) -> None:
        for number, block in enumerate(self.blocks()):
            if int(block.max()) >= vocab_size:
                first = int((block >= vocab_size).argmax())
                place = f"{self.path}, token {number * BLOCK_TOKENS + first:,}"
                raise ValueError(f"{place}: ID {block[first]} is past the vocabulary of {vocab_size:,} tokens")

    def _verify(self) -> None:
        for file, field in ((self._file, "sha256"), (self._index, "index_sha256")):
            if file is None or self.manifest is None:
                continue
            state = hashlib.sha256()
            for block in _read_through(file, _size(file), _HASHED_AT_ONCE):
                state.update(block)
            if state.hexdigest() != self.manifest[field]:
                raise DamagedFileError(f"{file.name} is damaged: its SHA-256 is not the one in the manifest", file.name)


def _size(file: BinaryIO) -> int:
    return os.fstat(file.fileno()).st_size


def _read_through(file: BinaryIO, size: int, step: int) -> Iterator[bytes]:
    """The first `size` bytes, mapped a step at a time, since threads and forks share the file's position."""
    for start in range(0, size, step):
        stop, base = min(start + step, size), start - start % mmap.ALLOCATIONGRANULARITY
        if _size(file) < stop:
            raise ValueError(f"{file.name} was cut short while it was being read")
        with mmap.mmap(file.fileno(), stop - base, access=mmap.ACCESS_READ, offset=base) as window:
            yield window[start - base :]
