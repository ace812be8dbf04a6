"""Wildcards in paths, which Windows' shells leave to the program."""

from __future__ import annotations

import errno
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable


def expand_wildcards(paths: Iterable[str]) -> list[str]:
    """`paths`, with the sorted matches in place of each that has `*` or `?` and is not itself the name of a file."""
    expanded = []
    for path in paths:
        if ("*" in path or "?" in path) and not os.path.lexists(path):
            expanded += _matches(path)
        else:
            expanded.append(path)
    return expanded


def _matches(pattern: str) -> list[str]:
    """`**` is any depth of folders. A bracket is only a bracket, as on Windows."""
    from glob import glob

    found = sorted(glob(pattern.replace("[", "[[]"), recursive=True))
    if "**" in pattern:  # it matches a folder and also the files in it, which would be read twice
        found = list(filter(os.path.isfile, found))
    if not found:
        raise FileNotFoundError(errno.ENOENT, "No file matches this pattern", pattern)
    return found
