"""`TokenFile`: a token file, checked against its manifest and mapped."""

from __future__ import annotations

import hashlib
import os
from contextlib import suppress
from functools import cached_property

from leantok.corpus.manifest import DamagedFileError, file_sha256, is_hash, read_manifest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    import numpy as np

    from leantok.bpe.tokenizer import Tokenizer
    from leantok.corpus.sources import Path

FORMAT, VERSION = "leantok-tokens", 1
ITEM_SIZES = {"uint16": 2, "uint32": 4}
_OFFSET_SIZE = 8
_PROBES = 256
_BLOCK_TOKENS = 1 << 16


def file_names(path: Path) -> tuple[str, str, str]:
    """The paths of a token file, its manifest and its index."""
    name = os.fspath(path)
    return name, name + ".json", name + ".idx"


def dtype_for(vocab_size: int) -> str:
    """The narrowest type that holds every ID."""
    return "uint16" if vocab_size <= 1 << 16 else "uint32"


def vocabulary_probe(tok: Tokenizer, vocab_size: int) -> str:
    """A hash of tokens spread over the vocabulary: it tells a mixed-up tokenizer without reading all of one."""
    state = hashlib.sha256()
    for step in range(_PROBES):
        token = b""
        with suppress(ValueError):  # a vocabulary may have gaps
            token = tok.token_bytes(step * vocab_size // _PROBES)
        state.update(len(token).to_bytes(4, "little") + token)
    return state.hexdigest()


class TokenFile:
    """The IDs that `encode_files` wrote. Get one from `TokenFile.open`; it pickles as its path.

    Attributes:
        path: The file of IDs.
        dtype: "uint16" or "uint32".
        manifest: The manifest's fields, or None for a bare file.
    """

    def __init__(self, path: str, dtype: str, manifest: dict[str, Any] | None) -> None:
        self.path = path
        self.dtype = dtype
        self.manifest = manifest
        size, itemsize = os.path.getsize(path), ITEM_SIZES[dtype]
        self._length = size // itemsize
        if size % itemsize:
            raise ValueError(f"{path} has {size:,} bytes, which is no whole number of {dtype} IDs; is it truncated?")
        if manifest and self._length != (recorded := manifest["tokens"]):
            cause = "is truncated" if self._length < recorded else "is too long"
            raise ValueError(f"{path} {cause}: it has {self._length:,} tokens, and its manifest says {recorded:,}")
        if not size:
            raise ValueError(f"{path} is empty")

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
            manifest = _read_token_manifest(manifest_name)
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

        return np.memmap(self.path, f"<u{ITEM_SIZES[self.dtype]}", "r", shape=self._length)

    @cached_property
    def offsets(self) -> np.ndarray:
        """Where each document begins in `ids`, and then `len(self)`. A bare file is one document."""
        import numpy as np

        if self.manifest is None:
            return np.array([0, self._length], "<u8")
        name, count = file_names(self.path)[2], self.manifest["documents"]
        if os.path.getsize(name) != (count + 1) * _OFFSET_SIZE:
            raise ValueError(f"{name} is not the size of an index of {count:,} documents")
        return np.memmap(name, "<u8", "r")

    def document(self, index: int) -> np.ndarray:
        """The IDs of one document, with its separator."""
        start, stop = self.offsets[:-1][index], self.offsets[1:][index]
        if not start <= stop <= self._length:
            raise ValueError(f"{file_names(self.path)[2]} is damaged at document {index}")
        return self.ids[start:stop]

    def check_tokenizer(self, tok: Tokenizer) -> None:
        """Raise `ValueError` if the manifest shows that another tokenizer wrote the file. Added tokens do no harm."""
        if self.manifest and self.manifest["vocabulary_probe"] != vocabulary_probe(tok, self.manifest["vocab_size"]):
            raise ValueError(f"{self.path} was written by another tokenizer, of {self.manifest['vocab_size']:,} tokens")

    def _blocks(self) -> Iterator[np.ndarray]:
        """The IDs, read and not mapped, so that a pass over them leaves nothing resident."""
        import numpy as np

        itemsize = ITEM_SIZES[self.dtype]
        with open(self.path, "rb") as file:
            while block := file.read(_BLOCK_TOKENS * itemsize):
                yield np.frombuffer(block, f"<u{itemsize}")

    def _check_ids(self, vocab_size: int) -> None:
        for number, block in enumerate(self._blocks()):
            if int(block.max()) >= vocab_size:
                first = int((block >= vocab_size).argmax())
                place = f"{self.path}, token {number * _BLOCK_TOKENS + first:,}"
                raise ValueError(f"{place}: ID {block[first]} is past the vocabulary of {vocab_size:,} tokens")

    def _verify(self) -> None:
        if self.manifest is None:
            return
        ids_name, _, index_name = file_names(self.path)
        for name, field in ((ids_name, "sha256"), (index_name, "index_sha256")):
            if (name == ids_name or os.path.exists(name)) and file_sha256(name) != self.manifest[field]:
                raise DamagedFileError(f"{name} is damaged: its SHA-256 is not the one in the manifest", name)


def _read_token_manifest(name: str) -> dict[str, Any]:
    manifest = read_manifest(name, FORMAT, VERSION)
    valid = {
        "dtype": manifest.get("dtype") in tuple(ITEM_SIZES),
        **{field: is_hash(manifest.get(field)) for field in ("sha256", "index_sha256", "vocabulary_probe")},
        **{field: _is_count(manifest.get(field)) for field in ("tokens", "documents", "text_bytes", "vocab_size")},
    }
    for field, holds in valid.items():
        if not holds:
            raise ValueError(f'{name} has no valid "{field}"')
    return manifest


def _is_count(value: object) -> bool:
    return type(value) is int and 0 <= value < 1 << 62
