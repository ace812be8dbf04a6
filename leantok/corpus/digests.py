"""Digests of files, which name a damaged chunk and prove a sound one."""

from __future__ import annotations

import hashlib
import mmap
import os
from collections import namedtuple
from collections.abc import Iterator, Mapping

from leantok.corpus import merkle

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from leantok.corpus.readers.sources import Path

CHUNK_SIZE = 1 << 20


class DamagedFileError(ValueError):
    """A file differs from its digest. `chunk` is the index of the first 1 MiB chunk that differs, where one does."""

    def __init__(self, message: str, path: str = "", chunk: int | None = None) -> None:
        super().__init__(message)
        self.path = path
        self.chunk = chunk


class FileDigest(namedtuple("FileDigest", "size sha256 chunks")):
    """A file's size, its SHA-256, and the Merkle leaf of each 1 MiB chunk. Hashes are in hexadecimal."""

    __slots__ = ()
    size: int
    sha256: str
    chunks: tuple[str, ...]

    @property
    def merkle_root(self) -> str:
        """The RFC 6962 root over the chunks."""
        return merkle.merkle_root(self._leaves()).hex()

    def _leaves(self) -> list[bytes]:
        return [bytes.fromhex(chunk) for chunk in self.chunks]

    def to_json(self) -> dict[str, Any]:
        """The digest as a manifest keeps it."""
        return {"size": self.size, "sha256": self.sha256, "merkle_root": self.merkle_root, "chunks": list(self.chunks)}

    @classmethod
    def from_json(cls, record: object) -> FileDigest:
        """The digest that `to_json` gave. Raises `ValueError` if its parts do not agree."""
        if not isinstance(record, Mapping):
            raise ValueError("a file's digest is not a JSON object")
        size, sha256, chunks = record.get("size"), record.get("sha256"), record.get("chunks")
        if type(size) is not int or size < 0 or not isinstance(chunks, list) or len(chunks) != -(-size // CHUNK_SIZE):
            raise ValueError("a file's digest has a size that does not fit its chunks")
        if not all(map(is_hash, [sha256, *chunks])):
            raise ValueError("a file's digest has a hash that is not 64 hexadecimal digits")
        digest = cls(size, str(sha256), tuple(chunks))
        if record.get("merkle_root") != digest.merkle_root:
            raise ValueError("a file's digest has a Merkle root that is not the root of its chunks")
        return digest

    def check(self, path: Path) -> None:
        """Raise `DamagedFileError`, naming the first chunk that differs, unless this is the digest of `path`."""
        found, name = digest_file(path), os.fspath(path)
        if found == self:
            return
        resized = "" if found.size == self.size else f"; it has {found.size:,} bytes, not {self.size:,}"
        for index in range(max(len(self.chunks), len(found.chunks))):
            if found.chunks[index : index + 1] != self.chunks[index : index + 1]:
                first, last = index * CHUNK_SIZE, min((index + 1) * CHUNK_SIZE, max(self.size, found.size)) - 1
                message = f"{name} differs from its record in chunk {index} (bytes {first:,} to {last:,}){resized}"
                raise DamagedFileError(message, name, index)
        raise DamagedFileError(f"{name} has the recorded chunks, but not the recorded size or SHA-256", name)

    def prove(self, index: int) -> dict[str, Any]:
        """What `verify_chunk` needs to show that chunk `index` lies under `merkle_root`; it can be saved as JSON."""
        if not 0 <= index < len(self.chunks):
            raise ValueError(f"there is no chunk {index}: the file has {len(self.chunks)}, counted from 0")
        path = merkle.audit_path(self._leaves(), index)
        return {"index": index, "chunks": len(self.chunks), "path": [node.hex() for node in path]}


def is_hash(value: object) -> bool:
    """Whether `value` is a SHA-256 as manifests spell it."""
    return isinstance(value, str) and len(value) == 64 and not value.strip("0123456789abcdef")


def _chunks(path: Path) -> Iterator[memoryview]:
    """The chunks of a file, each valid until the next."""
    buffer = memoryview(mmap.mmap(-1, CHUNK_SIZE))  # malloc would keep a freed block of this size
    with open(path, "rb") as file:
        while size := file.readinto(buffer):
            yield buffer[:size]


def digest_file(path: Path) -> FileDigest:
    """Read the file at `path` once, a chunk at a time, for its digest."""
    whole, size, leaves = hashlib.sha256(), 0, []
    for chunk in _chunks(path):
        whole.update(chunk)
        leaves.append(merkle.leaf_hash(chunk).hex())
        size += len(chunk)
    return FileDigest(size, whole.hexdigest(), tuple(leaves))


def file_sha256(path: Path) -> str:
    """What `sha256sum` prints for the file at `path`."""
    whole = hashlib.sha256()
    for chunk in _chunks(path):
        whole.update(chunk)
    return whole.hexdigest()


def verify_chunk(chunk: bytes, proof: Mapping[str, Any], merkle_root: str) -> bool:
    """Whether `proof`, from `FileDigest.prove`, shows that `chunk` is part of the file with this root."""
    index, count, path = proof.get("index"), proof.get("chunks"), proof.get("path")
    if type(index) is not int or type(count) is not int or not isinstance(path, list) or not all(map(is_hash, path)):
        return False
    root = merkle.root_from_path(merkle.leaf_hash(chunk), index, count, [bytes.fromhex(node) for node in path])
    return root is not None and root.hex() == merkle_root
