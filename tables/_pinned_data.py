"""Data files of the pinned build requirements, read without importing those packages."""

from hashlib import sha256
from importlib.metadata import distribution
from pathlib import Path

DICTIONARY_SOURCES = [
    "leantok/words/lexicon/packing.pyx",
    "leantok/words/lexicon/automaton.pxd",
    "leantok/_runtime/mapped.py",
]


def pinned_bytes(package: str, name: str, digest: str) -> bytes:
    """The contents of the file `name` in `package`, which must have the SHA-256 `digest`."""
    path = Path(str(distribution(package).locate_file(f"{package.replace('-', '_')}/{name}")))
    data = path.read_bytes()
    if sha256(data).hexdigest() != digest:
        raise ValueError(f"{path} is not the file that leantok pins; install the {package} that pyproject.toml names")
    return data


def pinned_text(package: str, name: str, digest: str) -> str:
    return pinned_bytes(package, name, digest).decode("utf-8-sig")
