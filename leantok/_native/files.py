"""Writing a file so that it is whole or absent."""

from __future__ import annotations

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import BinaryIO


@contextmanager
def atomic_write(path: str | os.PathLike[str], *, sync: bool = True) -> Iterator[BinaryIO]:
    """Open a temporary file beside `path`, and rename it to `path` if the block succeeds; else remove it.

    `sync` waits for the disk first, so that a power cut cannot leave the new name on missing data.
    """
    path = os.fspath(path)
    if os.path.exists(path) and not os.path.isfile(path):  # a rename would replace the device or pipe itself
        with open(path, "wb") as file:
            yield file
        return
    folder, name = os.path.split(os.path.realpath(path))
    temporary = os.path.join(folder, f".{name[:40]}.{os.urandom(4).hex()}.partial")
    try:
        with open(temporary, "x+b") as file:
            yield file
            if sync:
                file.flush()
                os.fsync(file.fileno())
        os.replace(temporary, os.path.join(folder, name))
    except BaseException as error:
        with suppress(OSError):
            os.remove(temporary)
        if isinstance(error, OSError):
            no_room = error.filename is None and error.errno in (errno.ENOSPC, errno.EFBIG)
            if no_room or error.filename == temporary:  # name the file that the user knows
                raise OSError(error.errno, error.strerror, path) from None
        raise
