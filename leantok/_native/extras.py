"""Importing the optional dependencies."""

from __future__ import annotations

import importlib

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def require(module: str, extra: str) -> Any:
    """Import `module`, or raise an ImportError with the command that installs the extra that brings it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        message = f"{error.name or module} is not installed; to get it, run: pip install 'leantok[{extra}]'"
        raise ModuleNotFoundError(message, name=error.name) from error
