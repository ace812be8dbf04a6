"""Choosing a format: by a file's contents to load it, and by its suffix to save it."""

from __future__ import annotations

import os
from codecs import BOM_UTF8
from collections import namedtuple

from leantok._runtime.mapped import MAGIC

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType

    from leantok.subword.description import Description

HEAD = 1024  # bytes
FIRST_IN_FOLDER = "tokenizer.json"  # as in transformers

# `module` has `read(path, pattern) -> Description` and, if there is a `suffix` to save as, `write(path, description)`.
# `recognises(head, name)` is given a file's first bytes, and its name in lower case. The first row to say so reads.
# `in_folder` has its names in a model's folder. They are looked for in order, if there is no FIRST_IN_FOLDER.
Format = namedtuple("Format", "module suffix recognises in_folder", defaults=((),))


def _is_compiled(head: bytes, name: str) -> bool:
    return head.startswith(MAGIC) or name.endswith(".leantok")


def _is_json(head: bytes, name: str) -> bool:
    return head.removeprefix(BOM_UTF8).lstrip().startswith(b"{") or name.endswith(".json")


def _is_tekken(head: bytes, name: str) -> bool:
    return b'"default_vocab_size":' in head or b'"token_bytes":' in head or name == "tekken.json"


def _is_half_of_pair(head: bytes, name: str) -> bool:
    """A `vocab.json`, whose first value is a number, or a `merges.txt`."""
    import re

    start = rb'\s*\{\s*"(?!version")([^"\\]|\\.)*"\s*:\s*\d|#version'
    return bool(re.match(start, head.removeprefix(BOM_UTF8))) or name.endswith("merges.txt")


def _is_word_list(head: bytes, name: str) -> bool:
    """Ranks may be called `vocab.txt` too, and have a number after each token."""
    words = head.removeprefix(BOM_UTF8).split()
    if words[:1] in ([b"[PAD]"], [b"[UNK]"]) or {b"[UNK]", b"[CLS]"} <= set(words):
        return True
    return name.endswith("vocab.txt") and not b"".join(words[1:2]).isdigit() and not head.startswith(b"{")


def _is_sentencepiece(head: bytes, name: str) -> bool:
    """Not by its name: Llama 3's `tokenizer.model` has ranks."""
    if not head.startswith(b"\n"):
        return False
    from leantok.subword.formats.sentencepiece_proto import is_model

    return is_model(head)


_HERE = "leantok.subword.formats"
FORMATS = [
    Format(f"{_HERE}.compiled", ".leantok", _is_compiled),
    Format(f"{_HERE}.tekken", None, _is_tekken, ["tekken.json"]),
    Format(f"{_HERE}.sentencepiece", ".model", _is_sentencepiece, ["tokenizer.model", "spiece.model", "spm.model"]),
    Format(f"{_HERE}.vocab_txt", None, _is_word_list, ["vocab.txt"]),
    Format(f"{_HERE}.vocab_merges", None, _is_half_of_pair, ["vocab.json"]),
    Format(f"{_HERE}.hugging_face", ".json", _is_json),
    Format(f"{_HERE}.ranks", ".tiktoken", lambda head, name: True),
]


def load(path: str, pattern: str | None) -> Description:
    if os.path.isdir(path):
        return _load_folder(path, pattern)
    with open(path, "rb") as file:
        head = file.read(HEAD)
    row = next(row for row in FORMATS if row.recognises(head, os.path.basename(path).lower()))
    try:
        description: Description = _module(row).read(path, pattern)
    except ValueError as error:
        raise error if str(error).startswith(path) else ValueError(f"{path}: {error}") from None
    if pattern is not None:
        from leantok.subword.steps.splitters.patterns import PATTERNS

        if PATTERNS.get(pattern, pattern) != description.steps.pattern:
            raise ValueError(f"{path}: the file has its own way to split text, which is not the pattern {pattern!r}")
    return description


def _load_folder(folder: str, pattern: str | None) -> Description:
    import json

    from leantok.subword.formats.json_files import read_settings

    names = [FIRST_IN_FOLDER, *(name for row in FORMATS for name in row.in_folder)]
    name = next((name for name in names if os.path.exists(os.path.join(folder, name))), FIRST_IN_FOLDER)
    description, settings = load(os.path.join(folder, name), pattern), read_settings(folder)
    settings = json.loads(description.settings or "{}") | settings
    return description._replace(settings=json.dumps(settings) if settings else "")


def check_suffix(path: str) -> str:
    """The suffix of a path that a tokenizer can be saved to."""
    suffix, suffixes = os.path.splitext(path)[1].lower(), [row.suffix for row in FORMATS if row.suffix]
    if suffix not in suffixes:
        raise ValueError(f"{path}: a tokenizer is saved as {', '.join(suffixes[:-1])} or {suffixes[-1]}")
    return suffix


def save(path: str, description: Description) -> None:
    suffix = check_suffix(path)
    _module(next(row for row in FORMATS if row.suffix == suffix)).write(path, description)


def _module(row: Format) -> ModuleType:
    return __import__(row.module, fromlist=["read"])
