"""What the two ways of finding keywords share."""

from __future__ import annotations

from leantok.words.lexicon.wordlist import read_lines

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, ClassVar

    from leantok.compat.jieba import Path

ENGLISH = "all an and are as at be by can for from has have if in is it not of on one or that the then this to we which"


class KeywordExtractor:
    STOP_WORDS: ClassVar[set[str]] = {*ENGLISH.split(), "with", "you"}

    def __init__(self) -> None:
        self.stop_words = set(self.STOP_WORDS)

    def set_stop_words(self, stop_words_path: Path) -> None:
        """Add the lines of a UTF-8 file to the words that are never keywords."""
        self.stop_words.update(line.strip() for line in read_lines(stop_words_path, "utf-8-sig"))

    def _may_be_keyword(self, word: str) -> bool:
        return len(word.strip()) > 1 and word.lower() not in self.stop_words


def heaviest(weights: dict[Any, float], most: int | None, with_weights: bool) -> list[Any]:
    """The keys of `weights`, heaviest first and otherwise in their order. With `most` None or 0, all of them."""
    ranked = sorted(weights, key=weights.__getitem__, reverse=True)[: most or None]
    return [(term, weights[term]) for term in ranked] if with_weights else ranked
