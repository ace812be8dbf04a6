"""Importing the optional dependencies."""

from __future__ import annotations

import importlib
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.metadata import Distribution
    from typing import Any


def require(module: str, extra: str) -> Any:
    """Import `module`, or raise an ImportError with the command that installs the extra that brings it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        message = f"{error.name or module} is not installed; to get leantok[{extra}], run: {install_command(extra)}"
        raise ModuleNotFoundError(message, name=error.name) from error


def install_command(extra: str) -> str:
    """What adds `extra` to this environment, by the tool that made it. No command fetches leantok itself again."""
    from importlib import metadata

    with_pip = [sys.executable, "-m", "pip", "install"]
    try:
        installed = metadata.distribution("leantok")
    except metadata.PackageNotFoundError:  # a checkout that is only on the path
        checkout = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
        return _for_shell([*with_pip, "-e", f"{checkout}[{extra}]"])
    if os.path.exists(os.path.join(sys.prefix, "pipx_metadata.json")):
        return _for_shell(["pipx", "inject", os.path.basename(sys.prefix), *_requirements(installed, extra)])
    if (installed.read_text("INSTALLER") or "").strip() == "uv":  # whose environments have no pip
        return _for_shell(["uv", "pip", "install", "--python", sys.executable, *_requirements(installed, extra)])
    return _for_shell([*with_pip, f"leantok[{extra}]"])  # pip reads the extra from the copy that is installed


def _requirements(installed: Distribution, extra: str) -> list[str]:
    entries = (entry.replace("'", '"').partition(";") for entry in installed.requires or ())
    return [requirement.strip() for requirement, _, marker in entries if f'extra == "{extra}"' in marker]


def _for_shell(words: list[str]) -> str:
    if sys.platform == "win32":  # cmd.exe knows only double quotes
        return " ".join(word if set(word).isdisjoint(" <>=,[&") else f'"{word}"' for word in words)
    import shlex

    return shlex.join(words)
