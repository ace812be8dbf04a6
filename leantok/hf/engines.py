"""The encoders that can stand behind the adapter: leantok's own, and gigatoken's."""

from __future__ import annotations

import importlib
import json
import os
from collections.abc import Sequence
from typing import Any, Literal

from leantok._native.extras import require
from leantok.bpe.tokenizer import Tokenizer

Spans = list[tuple[int, int]]


class LeantokEngine:
    """Encodes, with offsets, and decodes."""

    name = "leantok"

    def __init__(self, tokenizer: Tokenizer) -> None:
        self.tokenizer = tokenizer

    @classmethod
    def from_json(cls, definition: str) -> LeantokEngine:
        """From the text of a `tokenizer.json`."""
        return cls(Tokenizer.from_json(json.loads(definition)))

    def encode(self, texts: Sequence[str], split_special: bool) -> list[list[int]] | None:
        """The IDs of each text, without the template's tokens."""
        allowed = _allowed(split_special)
        if len(texts) == 1:
            return [self.tokenizer.encode(texts[0], allowed_special=allowed)]
        return self.tokenizer.encode_batch(texts, allowed_special=allowed, threads=None if _may_use_threads() else 1)

    def offsets(self, texts: Sequence[str], split_special: bool) -> list[Spans] | None:
        """The span of each of those IDs."""
        allowed = _allowed(split_special)
        return [self.tokenizer._encode_aligned(text, allowed)[1] for text in texts]

    def decode(self, ids: Sequence[int]) -> str | None:
        """The text, or None where `tokenizers` has rules of its own: for unknown IDs and broken byte fallback."""
        try:
            text = self.tokenizer.decode(ids)
        except (ValueError, TypeError):
            return None
        return None if self.tokenizer._steps.sentencepiece and "\ufffd" in text else text


class GigatokenEngine:
    """Only encodes. Each method returns None for what `tokenizers` must do in its place."""

    name = "gigatoken"

    def __init__(self, definition: str) -> None:
        gigatoken = require("gigatoken", "gigatoken")
        try:
            self.tokenizer = gigatoken.Tokenizer.from_json(definition)
        except RuntimeError as error:
            raise ValueError(f"gigatoken does not support this model: {str(error).splitlines()[0]}") from None
        self._definition = definition

    @classmethod
    def from_json(cls, definition: str) -> GigatokenEngine:
        """From the text of a `tokenizer.json`."""
        return cls(definition)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._definition,)

    def encode(self, texts: Sequence[str], split_special: bool) -> list[list[int]] | None:
        """The IDs of each text, without the template's tokens. gigatoken always matches special tokens."""
        if split_special:
            return None
        return self.tokenizer.encode_batch_list(list(texts), parallel=None if _may_use_threads() else False)

    def offsets(self, texts: Sequence[str], split_special: bool) -> list[Spans] | None:
        """gigatoken has no offsets."""
        return None

    def decode(self, ids: Sequence[int]) -> str | None:
        """gigatoken does not run the file's decoder steps."""
        return None


Engine = LeantokEngine | GigatokenEngine
ENGINES: dict[str, type[Engine]] = {"leantok": LeantokEngine, "gigatoken": GigatokenEngine}


def engine_class(backend: str) -> type[Engine]:
    """The engine of a back end's name."""
    if backend != "auto" and backend not in ENGINES:
        raise ValueError(f"unknown back end {backend!r}; use auto, {' or '.join(ENGINES)}")
    return ENGINES.get(backend, LeantokEngine)


def is_available(backend: str = "auto") -> bool:
    """Whether a back end's package can be imported. One that is unknown, or broken, counts as missing."""
    try:
        importlib.import_module(engine_class(backend).name)
    except Exception:  # a native module that does not fit this machine may raise anything
        return False
    return True


def _allowed(split_special: bool) -> Literal["all"] | tuple[()]:
    return () if split_special else "all"


def _may_use_threads() -> bool:
    return os.environ.get("TOKENIZERS_PARALLELISM", "true").lower() not in ("", "0", "off", "false", "f", "no", "n")
