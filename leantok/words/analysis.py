"""What `Segmenter.analyze` returns."""

from __future__ import annotations

from typing import NamedTuple


class Word(NamedTuple):
    """A token, its code-point offsets, and its dictionary features (empty without a MeCab dictionary)."""

    surface: str
    start: int
    end: int
    features: tuple[str, ...]
