"""The encoders that can stand behind the adapter: leantok's own, and gigatoken's."""

from __future__ import annotations

import importlib
import json
import os
from collections.abc import Sequence
from typing import Any, Literal

from leantok._runtime.extras import require
from leantok.subword.tokenizer import Tokenizer

Spans = list[tuple[int, int]]


class LeantokEngine:
    """Encodes, with offsets, and decodes."""

    name = "leantok"
    # Even under `split_special`, `tokenizers` finds a special token that is a Unigram piece, and leantok does not.
    # A copy of a transformers tokenizer must answer as that does, so it leaves such texts to `tokenizers`.
    is_copy = False

    def __init__(self, tokenizer: Tokenizer) -> None:
        self.tokenizer = tokenizer

    @classmethod
    def from_json(cls, definition: str) -> LeantokEngine:
        """From what a `tokenizers` object says of itself."""
        document = json.loads(definition)
        if document["model"]["type"] == "Unigram":
            from leantok.subword.models.unigram.definition import ExactScores

            document["model"]["vocab"] = ExactScores(document["model"]["vocab"])
        return cls(Tokenizer.from_json(document))

    def encode(self, texts: Sequence[str], split_special: bool) -> list[list[int]] | None:
        """The IDs of each text, without the template's tokens. None if it takes `tokenizers`."""
        rows = self._encode(texts, _allowed(split_special))
        if split_special and self.is_copy and self.tokenizer.model_type == "unigram":
            return rows if rows == self._encode(texts, "all") else None
        return rows

    def _encode(self, texts: Sequence[str], allowed: Literal["all"] | tuple[()]) -> list[list[int]]:
        if len(texts) == 1:
            return [self.tokenizer.encode(texts[0], allowed_special=allowed)]
        return self.tokenizer.encode_batch(texts, allowed_special=allowed, threads=None if _may_use_threads() else 1)

    def offsets(self, texts: Sequence[str], split_special: bool) -> list[Spans] | None:
        """The span of each of those IDs."""
        allowed = _allowed(split_special)
        return [self.tokenizer.encode_aligned(text, allowed)[1] for text in texts]

    def decode(self, ids: Sequence[int], skip_special: bool) -> str | None:
        """The text, or None where `tokenizers` has rules of its own: for unknown IDs, and what is not an ID."""
        try:
            return self.tokenizer.decode(ids, skip_special_tokens=skip_special)
        except (ValueError, TypeError):
            return None

    @property
    def is_bpe(self) -> bool:
        """Whether the model is BPE."""
        return self.tokenizer.model_type == "bpe"


class GigatokenEngine:
    """Only encodes. Each method returns None for what `tokenizers` must do in its place."""

    name = "gigatoken"
    is_bpe = True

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

    def decode(self, ids: Sequence[int], skip_special: bool) -> str | None:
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
