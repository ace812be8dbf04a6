"""An input file, or a part of one, and its bytes."""

from __future__ import annotations

import os
import stat
import sys

from leantok.corpus.readers.compressed import DECOMPRESSORS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from io import BufferedReader

    Path = str | os.PathLike[str]

STANDARD_INPUT = "-"
_COMPRESSION_RATIO = 5  # typical of text


def split_suffixes(path: str) -> tuple[str, str]:
    """The suffix that tells the format and the one that tells the compression, in lower case; either may be empty."""
    stem, suffix = os.path.splitext(path.lower())
    return (os.path.splitext(stem)[1], suffix) if suffix in DECOMPRESSORS else (suffix, "")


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
    def of(cls, path: str, format: str = "text") -> Source:
        """The whole of the file at `path`, which must exist."""
        status = None if path == STANDARD_INPUT else os.stat(path)
        size = status.st_size if status and stat.S_ISREG(status.st_mode) else None
        return cls(path, format, size)

    @property
    def name(self) -> str:
        """What messages call the file."""
        return "standard input" if self.path == STANDARD_INPUT else self.path

    @property
    def compressed(self) -> bool:
        """Whether the name ends in the suffix of a compression."""
        return bool(split_suffixes(self.path)[1])

    @property
    def weight(self) -> int:
        """Roughly the bytes that reading gives, for sizing shards."""
        return (self.size or 0) * (_COMPRESSION_RATIO if self.compressed else 1)

    def place(self, line: int, offset: int) -> str:
        """Where a fault lies, for a message. A part that begins inside a file knows its bytes but not its lines."""
        return f"{self.name}, byte {self.start + offset:,}" if self.start else f"{self.name}:{line}"

    def check_length(self, length: int) -> None:
        """Raise `ValueError` if the file, now found to have `length` bytes, is shorter than when it was named."""
        if length < (expected := self.start + (self.size or 0)):
            cause = f"it ends at byte {length:,}, and had at least {expected:,}"
            raise ValueError(f"{self.name} was cut short while it was being read: {cause}")


class Stream:
    """The decompressed bytes of a source. With `by_line`, a read from a pipe returns as soon as it has a line."""

    def __init__(self, source: Source, *, by_line: bool = False) -> None:
        self._source = source
        self._left = sys.maxsize if source.stop is None else source.stop - source.start
        self._file: BufferedReader
        if source.path == STANDARD_INPUT:
            self._file = sys.stdin.buffer  # type: ignore[assignment]
        else:
            self._file = open(source.path, "rb")  # noqa: SIM115
            if source.start:
                self._file.seek(source.start)
        self._decompress: Callable[[int], bytes] | None = None
        self._read: Callable[[int], bytes] = self._file.read
        if source.compressed:
            self._read = self._read_compressed
        elif by_line and source.size is None:
            self._read = self._read_line

    def __enter__(self) -> Stream:
        return self

    def __exit__(self, *_: object) -> None:
        del self._read, self._decompress  # frees a decompressor's window now, and not at the next collection
        if self._source.path != STANDARD_INPUT:
            self._file.close()

    def read(self, size: int) -> bytes:
        """The next `size` bytes at most; none at the end."""
        size = min(size, self._left)
        block = self._read(size)
        if len(block) < size and self._source.size is not None:
            self._source.check_length(min(self._file.tell(), os.fstat(self._file.fileno()).st_size))
        self._left -= len(block)
        return block

    def _read_compressed(self, size: int) -> bytes:
        try:
            if self._decompress is None:
                self._decompress = DECOMPRESSORS[split_suffixes(self._source.path)[1]](self._file)
            return self._decompress(size)
        except Exception as error:
            # The decompressors share no exception class; only a fault of the system has an errno.
            if isinstance(error, (MemoryError, ImportError)) or getattr(error, "errno", None):
                raise
            cause = "is cut off" if isinstance(error, EOFError) else f"cannot be decompressed ({error})"
            raise ValueError(f"{self._source.name} {cause}") from None

    def _read_line(self, size: int) -> bytes:
        pieces = []
        while size and (piece := self._file.read1(size)):
            pieces.append(piece)
            size -= len(piece)
            if b"\n" in piece:
                break
        return b"".join(pieces)


def protect_inputs(inputs: Iterable[Path], outputs: Iterable[Path]) -> None:
    """Raise `ValueError` if writing one of `outputs` would replace one of `inputs`."""
    existing = [output for output in outputs if os.path.isfile(output)]
    for path in inputs if existing else ():
        for output in existing:
            if os.path.isfile(path) and os.path.samefile(path, output):
                raise ValueError(f"{os.fspath(output)} is an input, and would be overwritten; choose another output")
