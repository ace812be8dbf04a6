"""Writing a file, or a set of files, so that the old or the new is whole whenever the process stops."""

from __future__ import annotations

import errno
import os
import stat
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import BinaryIO

_SWITCH_SUFFIX = ".switch"
_ASIDE_SUFFIX = ".replaced"
_NAME_KEPT = 40  # characters of a file's name, in that of a hidden one beside it


@contextmanager
def atomic_write(path: str | os.PathLike[str], *, sync: bool = True) -> Iterator[BinaryIO]:
    """Open a temporary file beside `path`, and rename it to `path` if the block succeeds; else remove it.

    A file that is replaced keeps its mode. `sync` waits for the disk first, so that a power cut cannot leave the new
    name on missing data.
    """
    path = os.fspath(path)
    if os.path.exists(path) and not os.path.isfile(path):  # a rename would replace the device or pipe itself
        with open(path, "wb") as file:
            yield file
        return
    target = os.path.realpath(path)
    with _draft(path, target) as file:
        yield file
        if sync:
            file.flush()
            os.fsync(file.fileno())
        file.close()
        put_in_place(file.name, target)


@contextmanager
def atomic_write_set(paths: Sequence[str]) -> Iterator[list[BinaryIO]]:
    """`atomic_write` for files that belong together: at any moment, the names give all the old files or all the new.

    That takes links, and one folder. Otherwise the files are renamed one by one, in order, once all are written.
    """
    for path in paths:
        if os.path.exists(path) and not os.path.isfile(path):
            raise ValueError(f"{path} is not a regular file, so it cannot be replaced")
        if switch := _switch_behind(path):  # left by a writer that was killed
            _settle(switch)
    targets = [os.path.realpath(path) for path in paths]
    with ExitStack() as stack:
        files = [stack.enter_context(_draft(path, target)) for path, target in zip(paths, targets, strict=True)]
        yield files
        for file in files:
            file.close()
        drafts = {target: file.name for target, file in zip(targets, files, strict=True)}
        if not _replace_together(drafts):
            for target, draft in drafts.items():
                put_in_place(draft, target)


def put_in_place(draft: str, target: str) -> None:
    """Windows does not replace a file that is mapped, but lets it be renamed. So there the old file steps aside."""
    try:
        os.replace(draft, target)
    except PermissionError:
        if sys.platform != "win32" or not os.access(target, os.W_OK):
            raise
        aside = _hidden_beside(target, _ASIDE_SUFFIX)
        os.rename(target, aside)
        try:
            os.rename(draft, target)
        except BaseException:
            os.rename(aside, target)
            raise
    if sys.platform == "win32":
        _remove_old_copies(target)


def _remove_old_copies(target: str) -> None:
    """Those that have stepped aside. One that is still mapped stays until a later save."""
    from glob import escape, glob

    folder, name = os.path.split(target)
    for path in glob(os.path.join(escape(folder), f".{escape(name[:_NAME_KEPT])}.{'[0-9a-f]' * 8}{_ASIDE_SUFFIX}")):
        with suppress(OSError):
            os.remove(path)


def _hidden_beside(target: str, suffix: str) -> str:
    folder, name = os.path.split(target)
    return os.path.join(folder, f".{name[:_NAME_KEPT]}.{os.urandom(4).hex()}{suffix}")


@contextmanager
def _draft(path: str, target: str) -> Iterator[BinaryIO]:
    """A new file beside `target`, with its mode and group, which is gone after the block. Errors call it `path`."""
    temporary = _hidden_beside(target, ".partial")
    old = os.stat(target) if os.path.isfile(target) else None
    try:
        # Private until it has the old file's mode.
        with open(temporary, "x+b", opener=lambda name, flags: os.open(name, flags, 0o600 if old else 0o666)) as file:
            if old:
                _copy_access(old, temporary)
            yield file
    except OSError as error:
        no_room = error.filename is None and error.errno in (errno.ENOSPC, errno.EFBIG)
        if no_room or error.filename == temporary:
            raise OSError(error.errno, error.strerror, path) from None
        raise
    finally:
        with suppress(OSError):
            os.remove(temporary)


def _copy_access(old: os.stat_result, path: str) -> None:
    """As far as this user may, and the file system can."""
    if hasattr(os, "chown"):
        with suppress(PermissionError):
            os.chown(path, old.st_uid if os.geteuid() == 0 else -1, old.st_gid)
    with suppress(PermissionError):
        os.chmod(path, stat.S_IMODE(old.st_mode))


def _replace_together(drafts: dict[str, str]) -> bool:
    """Put each draft in its target's place, all in one step. False, with nothing changed, where links cannot do it.

    A hidden folder, the switch, holds hard links to both sets in `old` and `new`, and a link `current` to `old`. Each
    target becomes a link through `current`, which changes no content. One rename then turns `current` to `new`.
    """
    if os.name != "posix" or len({os.path.dirname(target) for target in drafts}) > 1:
        return False
    switch = _hidden_beside(next(iter(drafts)), _SWITCH_SUFFIX)
    try:
        try:
            _prepare(switch, drafts)
        except OSError:
            return False
        for target in drafts:
            _point(target, os.path.join(os.path.basename(switch), "current", os.path.basename(target)), switch)
        _point(os.path.join(switch, "current"), "new", switch)
    finally:
        try:
            _settle(switch)
        except BaseException:  # such as Ctrl-C
            _settle(switch)
            raise
    return True


def _prepare(switch: str, drafts: dict[str, str]) -> None:
    for folder in ("old", "new"):
        os.makedirs(os.path.join(switch, folder))
    for target, draft in drafts.items():
        os.link(draft, os.path.join(switch, "new", os.path.basename(target)))
        if os.path.exists(target):
            os.link(target, os.path.join(switch, "old", os.path.basename(target)))
    os.symlink("old", os.path.join(switch, "current"))


def _point(link: str, destination: str, switch: str) -> None:
    """Replace whatever is at `link` by a link to `destination`."""
    os.symlink(destination, os.path.join(switch, "next"))
    os.replace(os.path.join(switch, "next"), link)


def _switch_behind(path: str) -> str | None:
    """The switch that `path` is a link into, if it is one."""
    switch = os.path.dirname(os.path.dirname(os.path.realpath(path)))
    return switch if os.path.islink(path) and switch.endswith(_SWITCH_SUFFIX) else None


def _settle(switch: str) -> None:
    """Turn the links into `switch` back into the files that they stand for, and remove it."""
    folder, old, new = os.path.dirname(switch), os.path.join(switch, "old"), os.path.join(switch, "new")
    for name in os.listdir(new) if os.path.isdir(new) else ():
        target, current = os.path.join(folder, name), os.path.join(switch, "current", name)
        if os.path.islink(target):
            if os.path.exists(current):
                os.replace(current, target)
            else:
                os.remove(target)
    for part in filter(os.path.isdir, (old, new, switch)):  # shutil.rmtree would cost the import of every compressor
        for name in os.listdir(part):
            os.remove(os.path.join(part, name))
        os.rmdir(part)
