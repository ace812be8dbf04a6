"""One trainer at a time in a run's folder."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from leantok_train.record.chain import StrPath


@contextmanager
def sole_writer(folder: StrPath) -> Iterator[None]:
    """Make `folder`, and refuse it to other trainers until the block ends. A new folder that stays empty is removed.

    The lock is the system's, on an open file, so it ends with the process. The file that a kill leaves means nothing.
    """
    path = Path(folder, ".lock")
    is_new = not path.parent.exists()
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(path).acquire(timeout=0)
    except Timeout:
        raise BlockingIOError(
            f"another trainer is writing to {folder}; wait for it, or choose another folder"
        ) from None
    try:
        with held:
            try:
                yield
            finally:
                with suppress(OSError):  # Windows keeps an open file, and there the release removes it
                    path.unlink()
    finally:
        if is_new:
            with suppress(OSError):
                path.parent.rmdir()
