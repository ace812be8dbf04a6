"""Replacing a run that has weights, so that the old or the new is whole whenever the process stops.

The new run is made in the folder DRAFT inside the old. One rename, to ACCEPTED, decides: from then on readers take
that folder for the run, while its files are put in their places. The next writer finishes what a kill interrupts.
"""

from __future__ import annotations

import gc
import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path

from leantok._runtime.files import atomic_write, put_in_place
from leantok_train.record.chain import ACCEPTED, DRAFT, LOG, Chain, StrPath

_DISCARDED = ".discarded"


def draft_of(chain: Chain, count: int) -> Chain:
    """The chain of a replacement that begins with the first `count` links of `chain`. One under way is kept."""
    draft, kept = Chain(chain.folder / DRAFT), chain.links[:count]
    if [link.sha256 for link in draft.links[:count]] != [link.sha256 for link in kept]:
        discard(draft.folder)
    draft.folder.mkdir(exist_ok=True)
    for link in kept:
        for file in link.outputs.values():
            _share(chain.locate(file), draft.folder / file.path)
        _share(link.path, draft.folder / "chain" / link.path.name)
    return Chain(draft.folder)


def accept(draft: Chain) -> None:
    """Put a replacement in the place of its run."""
    if sys.platform == "win32":  # it moves no folder with an open file, and a cycle may still map the trainer's
        gc.collect()
    os.replace(draft.folder, draft.home / ACCEPTED)
    settle(draft.home)


def settle(folder: StrPath) -> None:
    """Finish putting an accepted replacement in its place, if there is one."""
    new = Chain(Path(folder, ACCEPTED))
    if new.folder.is_dir():
        old, names = Chain(folder), new.made | {LOG}
        stale = old.made - names - {file.path for link in new.links for file in link.inputs.values()}
        old.remove(stale)  # before the links that name them, so that a second attempt still knows them
        old.truncate(0, keep_files=True)
        for name in [*sorted(names), *(f"chain/{link.path.name}" for link in new.links)]:
            _share(new.folder / name, old.folder / name)
    discard(new.folder)


def discard(folder: Path) -> None:
    """Remove a replacement. It goes by a rename, so that nobody finds a part of it."""
    if folder.exists():
        os.replace(folder, folder.parent / f"{_DISCARDED}-{os.urandom(4).hex()}")
    for trash in list(folder.parent.glob(f"{_DISCARDED}*")):
        shutil.rmtree(trash, ignore_errors=sys.platform == "win32")  # there a mapped file stays until a later call


def copy_file(source: StrPath, target: Path) -> Path:
    """Copy a file, so that `target` is whole or absent."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with open(source, "rb") as reading, atomic_write(target) as writing:
        shutil.copyfileobj(reading, writing)
    return target


def _share(source: Path, target: Path) -> None:
    """`copy_file`, by a hard link where the file system has them. No file of a run is ever changed in place."""
    if target.exists() and target.samefile(source):
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    temporary = target.with_name(f".{target.name}.partial")
    temporary.unlink(missing_ok=True)
    try:
        os.link(source.resolve(), temporary)
    except OSError:
        copy_file(source, target)
        return
    if target.exists():
        with suppress(PermissionError):
            shutil.copymode(target, temporary)
    put_in_place(str(temporary), str(target))
