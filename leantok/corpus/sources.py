"""Input files: finding them, telling their format by name, and reading their bytes."""

from __future__ import annotations

import errno
import os
import stat
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from io import BufferedIOBase

    Path = str | os.PathLike[str]

STANDARD_INPUT = "-"
FORMATS = ("text", "jsonl", "parquet")
_FORMAT_OF_SUFFIX = {".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl", ".parquet": "parquet"}
_DECOMPRESSORS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}
_COMPRESSION_RATIO = 5  # typical of text


def split_suffixes(path: str) -> tuple[str, str]:
    """The suffix that tells the format and the one that tells the compression, in lower case; either may be empty."""
    stem, suffix = os.path.splitext(path.lower())
    return (os.path.splitext(stem)[1], suffix) if suffix in _DECOMPRESSORS else (suffix, "")


class Source:
    """A file, or the part of it from `start` to `stop`: bytes, or for Parquet row groups.

    `size` is the number of bytes on disk, and None for a pipe.
    """

    __slots__ = ("format", "path", "size", "start", "stop")

    def __init__(self, path: str, format: str, size: int | None, start: int = 0, stop: int | None = None) -> None:
        self.path = path
        self.format = format
        self.size = size
        self.start = start
        self.stop = stop

    @classmethod
    def of(cls, path: str, format: str | None = None) -> Source:
        """The whole of the file at `path`, which must exist."""
        status = None if path == STANDARD_INPUT else os.stat(path)
        size = status.st_size if status and stat.S_ISREG(status.st_mode) else None
        return cls(path, format or _FORMAT_OF_SUFFIX.get(split_suffixes(path)[0], "text"), size)

    @property
    def name(self) -> str:
        """What messages call the file."""
        return "standard input" if self.path == STANDARD_INPUT else self.path

    @property
    def compressed(self) -> bool:
        """Whether the name ends in .gz, .bz2 or .xz."""
        return bool(split_suffixes(self.path)[1])

    @property
    def weight(self) -> int:
        """Roughly the bytes that reading gives, for sizing shards."""
        return (self.size or 0) * (_COMPRESSION_RATIO if self.compressed else 1)

    def place(self, line: int, offset: int) -> str:
        """Where a fault lies, for a message. A part that begins inside a file knows its bytes but not its lines."""
        return f"{self.name}, byte {self.start + offset:,}" if self.start else f"{self.name}:{line}"


class Stream:
    """The decompressed bytes of a source. With `by_line`, a read from a pipe returns as soon as it has a line."""

    def __init__(self, source: Source, *, by_line: bool = False) -> None:
        self._source = source
        self._left = sys.maxsize if source.stop is None else source.stop - source.start
        self._by_line = by_line and source.size is None
        self._file: BufferedIOBase
        if source.path == STANDARD_INPUT:
            self._file = sys.stdin.buffer  # type: ignore[assignment]
        elif source.compressed:
            self._file = __import__(_DECOMPRESSORS[split_suffixes(source.path)[1]]).open(source.path, "rb")
        else:
            self._file = open(source.path, "rb")  # noqa: SIM115
            if source.start:
                self._file.seek(source.start)

    def __enter__(self) -> Stream:
        return self

    def __exit__(self, *_: object) -> None:
        if self._source.path != STANDARD_INPUT:
            self._file.close()

    def read(self, size: int) -> bytes:
        """The next `size` bytes at most; none at the end."""
        size = min(size, self._left)
        try:
            block = self._read_line(size) if self._by_line else self._file.read(size)
        except Exception as error:
            # The three decompressors share no exception class; only a fault of the system has an errno.
            if not self._source.compressed or isinstance(error, MemoryError) or getattr(error, "errno", None):
                raise
            cause = "is cut off" if isinstance(error, EOFError) else f"cannot be decompressed ({error})"
            raise ValueError(f"{self._source.name} {cause}") from None
        self._left -= len(block)
        return block

    def _read_line(self, size: int) -> bytes:
        pieces = []
        while size and (piece := self._file.read1(size)):
            pieces.append(piece)
            size -= len(piece)
            if b"\n" in piece:
                break
        return b"".join(pieces)


def find_files(paths: Path | Iterable[Path]) -> Iterator[str]:
    """The files that `paths` name, in the order given; a folder stands for the files below it, sorted by name."""
    for path in map(os.fsdecode, [paths] if isinstance(paths, (str, bytes, os.PathLike)) else paths):
        if path == STANDARD_INPUT or not os.path.isdir(path):
            yield path
        elif files := list(_files_below(path, ())):
            yield from files
        else:
            raise FileNotFoundError(errno.ENOENT, "The folder holds no files", path)


def _files_below(folder: str, parents: tuple[str, ...]) -> Iterator[str]:
    """Every file that is not hidden. Links are followed, except back to a folder above."""
    real = os.path.realpath(folder)
    if real in parents:
        return
    for name in sorted(os.listdir(folder)):
        if not name.startswith("."):
            path = os.path.join(folder, name)
            yield from _files_below(path, (*parents, real)) if os.path.isdir(path) else [path]


def protect_inputs(inputs: Iterable[Path], outputs: Iterable[Path]) -> None:
    """Raise `ValueError` if writing one of `outputs` would replace one of `inputs`."""
    existing = [output for output in outputs if os.path.isfile(output)]
    for path in inputs if existing else ():
        for output in existing:
            if os.path.isfile(path) and os.path.samefile(path, output):
                raise ValueError(f"{os.fspath(output)} is an input, and would be overwritten; choose another output")
