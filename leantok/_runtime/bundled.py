"""The tables that are installed with the package."""

from __future__ import annotations

import os

FOLDER = os.path.join(os.path.dirname(os.path.dirname(os.path.abspath(__file__))), "data")


def bundled_path(*names: str) -> str:
    """The path of a file below `leantok/data`."""
    return os.path.join(FOLDER, *names)


def bundled_twin(path: str) -> str | None:
    """This install's copy of the file that some install, on any system, keeps at `path`; None if there is none."""
    _, found, name = path.replace("\\", "/").rpartition("/leantok/data/")
    twin = bundled_path(*name.split("/"))
    return twin if found and os.path.isfile(twin) else None
