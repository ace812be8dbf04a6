"""Choosing a format: by a file's contents to load it, and by its suffix to save it."""

from __future__ import annotations

import os
from codecs import BOM_UTF8

from leantok._native.mapped import MAGIC
from leantok.bpe.formats import compiled
from leantok.bpe.overlay import Overlay
from leantok.bpe.patterns import PATTERNS
from leantok.bpe.steps import Steps

TYPE_CHECKING = False
if TYPE_CHECKING:
    from leantok.bpe.tokenizer import Tokenizer

SUFFIXES = (".leantok", ".json", ".tiktoken")


def load(cls: type[Tokenizer], path: str, pattern: str | None, verify: bool) -> Tokenizer:
    if os.path.isdir(path):
        from leantok.bpe.formats.hugging_face import read_settings

        tokenizer = load(cls, os.path.join(path, "tokenizer.json"), pattern, verify)
        tokenizer._settings.update(read_settings(path))
        return tokenizer
    with open(path, "rb") as file:
        head = file.read(1024)
    if head.startswith(MAGIC) or _suffix(path) == ".leantok":
        vocabulary, steps, added, settings, extension = compiled.read(path, verify)
        tokenizer = cls(vocabulary, Overlay(steps, len(vocabulary), added))
        tokenizer._stored_settings, tokenizer._extension = settings, extension
    else:
        is_json = head.removeprefix(BOM_UTF8).lstrip().startswith(b"{") or _suffix(path) == ".json"
        try:
            tokenizer = _load_json(cls, path) if is_json else _load_ranks(cls, path, pattern)
        except ValueError as error:
            raise ValueError(f"{path}: {error}") from None
    if pattern is not None and PATTERNS.get(pattern, pattern) != tokenizer.pattern:
        raise ValueError(f"{path}: the file has its own way to split text, which is not the pattern {pattern!r}")
    return tokenizer


def _load_json(cls: type[Tokenizer], path: str) -> Tokenizer:
    from leantok.bpe.formats.hugging_face import read_file

    return cls.from_json(read_file(path))


def _load_ranks(cls: type[Tokenizer], path: str, pattern: str | None) -> Tokenizer:
    from leantok.bpe.formats import ranks

    vocabulary, published = ranks.read(path)
    pattern = published if pattern is None else pattern
    if pattern is None:
        raise ValueError(
            "a file of ranks does not say how to split text; "
            f"give a pattern ({', '.join(PATTERNS)}, or a regular expression)"
        )
    return cls(vocabulary, Overlay(Steps.from_pattern(pattern), len(vocabulary)))


def check_suffix(path: str) -> str:
    """The suffix of a path that a tokenizer can be saved to."""
    if _suffix(path) not in SUFFIXES:
        raise ValueError(f"{path}: a tokenizer is saved as {', '.join(SUFFIXES[:-1])} or {SUFFIXES[-1]}")
    return _suffix(path)


def save(tokenizer: Tokenizer, path: str) -> None:
    suffix = check_suffix(path)
    parts = tokenizer._vocabulary, tokenizer._steps, tokenizer.added_tokens
    if suffix == ".leantok":
        compiled.write(path, *parts, tokenizer._settings_json(), tokenizer._extension)
    elif suffix == ".json":
        from leantok.bpe.formats.hugging_face import write_file

        write_file(path, *parts)
    else:
        from leantok.bpe.formats import ranks

        ranks.write(path, *parts)


def _suffix(path: str) -> str:
    return os.path.splitext(path)[1].lower()
