"""The container of every binary format: named sections in one versioned block, mapped and used in place.

`docs/formats.md` gives the layout. Opening checks the header and the directory alone; the reader of a section checks
the offsets inside it, and `Tables.verify` checks every byte.
"""

from __future__ import annotations

import io
import mmap
import os
import struct
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping
    from typing import Any, BinaryIO

    from _typeshed import ReadableBuffer

    Sections = Mapping[str, ReadableBuffer | Iterator[ReadableBuffer]]

MAGIC = b"LEANTOK\0"
HEADER = struct.Struct("<8s16sIIQI4x")  # magic, kind, version, number of sections, file size, CRC-32
ENTRY = struct.Struct("<16sQQ")  # name, offset, size
CHECKSUM_AT = 40
ALIGNMENT = 64
MAX_SECTIONS = 256
ANY_VERSION = (1 << 32) - 1  # for a bundled table, which the code beside it can always read


def write_tables(path: str | os.PathLike[str], kind: str, version: int, sections: Sections) -> None:
    """Write a container, atomically. A section is a buffer, or an iterator of buffers if it is too large for one."""
    from leantok._runtime.files import atomic_write

    with atomic_write(path) as file:
        _write(file, kind, version, sections)


def pack_tables(kind: str, version: int, sections: Sections) -> bytes:
    """The bytes that `write_tables` would write."""
    file = io.BytesIO()
    _write(file, kind, version, sections)
    return file.getvalue()


def is_tables(path: str | os.PathLike[str]) -> bool:
    """Whether the file begins as a container does."""
    with open(path, "rb") as file:
        return file.read(len(MAGIC)) == MAGIC


def open_to_keep(path: str | os.PathLike[str]) -> BinaryIO:
    """Open a file that is to stay open or mapped, so that a new one can still be saved under its name."""
    if sys.platform == "win32":
        from leantok._runtime.windows import open_renamable

        return open(path, "rb", buffering=0, opener=open_renamable)
    return open(path, "rb", buffering=0)


def _write(file: BinaryIO, kind: str, version: int, sections: Sections) -> None:
    from zlib import crc32

    if any(len(name.encode()) > 16 for name in (kind, *sections)):
        raise ValueError(f"a kind or a section's name has at most 16 bytes: {[kind, *sections]}")
    position = file.write(bytes(HEADER.size + ENTRY.size * len(sections)))
    checksum, directory = 0, b""
    for name, content in sections.items():
        padding = bytes(-position % ALIGNMENT)
        checksum = crc32(padding, checksum)
        start = position = position + file.write(padding)
        for part in content if hasattr(content, "__next__") else (content,):  # type: ignore[union-attr]
            checksum = crc32(part, checksum)
            position += file.write(part)
        directory += ENTRY.pack(name.encode(), start, position - start)
    fields = (MAGIC, kind.encode(), version, len(sections), position)
    checksum = crc32(HEADER.pack(*fields, 0) + directory, checksum)
    file.seek(0)
    file.write(HEADER.pack(*fields, checksum) + directory)


class Tables:
    """An open container. `tables[name]` is a read-only view of a section, which keeps the mapping alive."""

    def __init__(self, data: bytes | mmap.mmap, kind: str, version: int, source: str) -> None:
        self.data = memoryview(data)
        self.kind = kind
        self.source = source  # what error messages call it
        self._origin: tuple[str, os.stat_result] | None = None
        if data[: len(MAGIC)] != MAGIC[: len(data)]:
            raise ValueError(f"{source}: not a leantok {kind} file")
        if len(data) < HEADER.size:
            raise ValueError(f"{source}: the file is {'truncated' if len(data) else 'empty'}; expected a {kind} file")
        _, found, self.version, count, size, self.checksum = HEADER.unpack_from(data)
        if _name(found) != kind:
            raise ValueError(f"{source}: a leantok {_name(found)!r} file, where a {kind} file is needed")
        if not 1 <= self.version <= version:
            raise ValueError(
                f"{source}: {kind} format {self.version}, but this leantok reads up to {version}; upgrade leantok"
            )
        if len(data) < size:
            raise ValueError(f"{source}: the file is truncated: {len(data):,} of {size:,} bytes")
        self._body = HEADER.size + count * ENTRY.size
        if len(data) > size or count > MAX_SECTIONS or self._body > size:
            raise self.damaged("its header does not match its size")
        self._sections = {}
        for name, start, length in ENTRY.iter_unpack(self.data[HEADER.size : self._body]):
            if start % ALIGNMENT or start < self._body or start + length > size:
                raise self.damaged(f"section {_name(name)!r} is out of place")
            self._sections[_name(name)] = self.data[start : start + length]

    @classmethod
    def open(cls, path: str | os.PathLike[str], kind: str, version: int) -> Tables:
        """Map the `kind` file at `path`, whose format may be `version` or older."""
        with open_to_keep(path) as file:
            status = os.fstat(file.fileno())
            data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if status.st_size else b""
        tables = cls(data, kind, version, os.fspath(path))
        tables._origin = os.path.abspath(path), status
        return tables

    @classmethod
    def from_bytes(cls, data: bytes, kind: str, version: int, source: str = "<bytes>") -> Tables:
        return cls(data, kind, version, source)

    def __contains__(self, name: str) -> bool:
        return name in self._sections

    def __getitem__(self, name: str) -> memoryview:
        if name not in self._sections:
            raise self.damaged(f"section {name!r} is missing")
        return self._sections[name]

    def array(self, name: str, code: Any) -> memoryview:
        """A section as items of the `struct` type `code`."""
        if len(self[name]) % struct.calcsize(code):
            raise self.damaged(f"section {name!r} ends inside an item")
        return self[name].cast(code)

    def damaged(self, reason: str) -> ValueError:
        """The error to raise when the contents make no sense."""
        return ValueError(f"{self.source}: the {self.kind} file is damaged: {reason}")

    def verify(self) -> None:
        """Read every byte, and raise ValueError unless the checksum holds."""
        from zlib import crc32

        head = bytearray(self.data[: self._body])
        head[CHECKSUM_AT : CHECKSUM_AT + 4] = bytes(4)
        if crc32(head, crc32(self.data[self._body :])) != self.checksum:
            raise self.damaged("its checksum does not match")

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a copy, unless this one is damaged."""
        from leantok._runtime.files import atomic_write

        self.verify()
        with atomic_write(path) as file:
            file.write(self.data)

    def __reduce__(self) -> tuple[Any, ...]:
        """A bundled table by its name; another by reference while its path names the mapped file, else by value."""
        from leantok._runtime.bundled import FOLDER

        if self._origin:
            path, status = self._origin
            if path.startswith(FOLDER + os.sep):
                return _reopen_bundled, (os.path.relpath(path, FOLDER).split(os.sep), self.kind, self.checksum)
            if os.path.exists(path) and os.path.samestat(status, os.stat(path)):
                return _reopen, (path, self.kind, self.version, self.checksum)
        return Tables, (bytes(self.data), self.kind, self.version, self.source)


def _name(field: bytes) -> str:
    return field.rstrip(b"\0").decode("latin-1")


def _reopen(path: str, kind: str, version: int, checksum: int) -> Tables:
    from leantok._runtime.bundled import FOLDER, bundled_twin

    # Version 0.1 pickled bundled tables by their path too.
    if twin := bundled_twin(path):
        is_ours = not os.path.exists(path) or os.path.samefile(path, twin)
        if is_ours or Tables.open(twin, kind, ANY_VERSION).checksum == checksum:
            return _reopen_bundled([os.path.relpath(twin, FOLDER)], kind, checksum)
    tables = Tables.open(path, kind, version)
    if tables.checksum != checksum:
        raise ValueError(f"{path}: the file was replaced after the object that maps it was pickled")
    return tables


def _reopen_bundled(names: list[str], kind: str, checksum: int) -> Tables:
    from leantok._runtime.bundled import bundled_path

    tables = Tables.open(bundled_path(*names), kind, ANY_VERSION)
    if tables.checksum != checksum:
        import warnings

        message = f"the pickle was made with another release's {os.path.basename(tables.source)}; using this one's"
        warnings.warn(message, stacklevel=2)
    return tables
