"""What `Segmenter.analyze` returns."""

from __future__ import annotations

from typing import NamedTuple


class Word(NamedTuple):
    """A token, its code-point offsets, and its dictionary features (empty without a MeCab dictionary).

    Dictionaries differ in which feature is which, so the engine's features carry the three that most programs want
    as attributes. The tags of Chinese words and of user words come the same way, on an empty tuple.
    """

    surface: str
    start: int
    end: int
    features: tuple[str, ...]

    @property
    def pos(self) -> str | None:
        """The part of speech, in the dictionary's own tags."""
        return getattr(self.features, "pos", None)

    @property
    def lemma(self) -> str | None:
        """The form under which the dictionary lists the word."""
        return getattr(self.features, "lemma", None)

    @property
    def reading(self) -> str | None:
        """How the word is read."""
        return getattr(self.features, "reading", None)
