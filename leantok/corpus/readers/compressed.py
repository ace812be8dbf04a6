"""Compressed files, read to their last stream.

`lzma.open` and `bz2.open` take whatever follows a stream, if it is not a sound stream, for the end of the file. So
those formats are read here through their decompressor objects.
"""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from io import BufferedReader
    from typing import Any

    Read = Callable[[int], bytes]

_INPUT_SIZE = 1 << 15
_XZ_PADDING_UNIT = 4


def _gzip(file: BufferedReader) -> Read:
    import gzip

    if not file.peek(1):
        raise EOFError
    return gzip.GzipFile(fileobj=file).read


def _bzip2(file: BufferedReader) -> Read:
    import bz2

    return _Streams(file, bz2.BZ2Decompressor).read


def _xz(file: BufferedReader) -> Read:
    import lzma

    return _Streams(file, lzma.LZMADecompressor, _XZ_PADDING_UNIT).read


def _zstd(file: BufferedReader) -> Read:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd

    window = zstd.DecompressionParameter.window_log_max  # raised, for files from `zstd --long=31`
    return _Streams(file, lambda: zstd.ZstdDecompressor(options={window: window.bounds()[1]})).read


# Each gives a `read` of the decompressed bytes, which raises EOFError if the file is cut off.
DECOMPRESSORS = {".gz": _gzip, ".bz2": _bzip2, ".xz": _xz, ".zst": _zstd, ".zstd": _zstd}


class _Streams:
    """The streams of `file`, in turn. Zeros may follow each, in multiples of `padding_unit` if there is one."""

    def __init__(self, file: BufferedReader, new_decompressor: Callable[[], Any], padding_unit: int = 0) -> None:
        self._file = file
        self._new_decompressor = new_decompressor
        self._padding_unit = padding_unit
        self._decompressor: Any = new_decompressor()  # None after the last stream

    def read(self, size: int) -> bytes:
        pieces = []
        while size and self._decompressor:
            if self._decompressor.eof:
                data = self._after_padding(self._decompressor.unused_data)
                self._decompressor = self._new_decompressor() if data else None
                if not data:
                    break
            elif not self._decompressor.needs_input:
                data = b""
            elif not (data := self._file.read(_INPUT_SIZE)):
                raise EOFError
            pieces.append(self._decompressor.decompress(data, size))
            size -= len(pieces[-1])
        return b"".join(pieces)

    def _after_padding(self, data: bytes) -> bytes:
        """The start of the next stream, or nothing at the end of the file."""
        data = data or self._file.read(_INPUT_SIZE)
        if not self._padding_unit:
            return data
        zeros = 0
        while data.startswith(b"\0"):
            rest = data.lstrip(b"\0")
            zeros += len(data) - len(rest)
            data = rest or self._file.read(_INPUT_SIZE)
        if zeros % self._padding_unit:
            raise ValueError(f"{zeros} zero bytes follow a stream")
        return data
