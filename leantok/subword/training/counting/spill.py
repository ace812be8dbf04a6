"""Blocks of bytes on disk, in a file that has no name, so that nothing is left however the process ends."""

from __future__ import annotations

import os
import tempfile
import threading
import weakref
from array import array
from collections.abc import Iterable, Iterator

from leantok.subword.training.counting.blocks import BlockFile


class SpillFile(BlockFile):
    """`blocks`, written to the temporary folder (`TMPDIR`). Threads and forked processes may read them at once."""

    def __init__(self, blocks: Iterable[bytes]) -> None:
        self._file = tempfile.TemporaryFile(prefix="leantok-", buffering=0)  # noqa: SIM115  # lives as long as self
        self._lock = threading.Lock()
        self.offsets = offsets = array("q", [0])
        self.close = weakref.finalize(self, self._file.close)
        try:
            for block in blocks:
                self._write(memoryview(block))
                offsets.append(offsets[-1] + len(block))
        except BaseException:
            self.close()
            raise

    def _write(self, data: memoryview) -> None:
        try:
            while data:
                data = data[self._file.write(data) :]
        except OSError as error:
            cause = f"{error.strerror}, while spilling (set TMPDIR to use another folder)"
            raise OSError(error.errno, cause, tempfile.gettempdir()) from None

    def drain(self) -> Iterator[bytes]:
        """The blocks for the last time."""
        yield from self
        self.close()

    def read(self, start: int, stop: int) -> bytes:
        if hasattr(os, "pread"):  # a forked child shares the file's position
            return os.pread(self._file.fileno(), stop - start, start)
        with self._lock:
            self._file.seek(start)
            return self._file.read(stop - start)
