"""Word precision, recall and F1 of a segmenter against gold data."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise

from leantok.words.gold import checked_sentences

Tokens = tuple[str, ...]


@dataclass
class Score:
    """A word is right when both of its ends match. Whitespace is left out."""

    right: int = 0
    found: int = 0
    expected: int = 0
    errors: Counter[tuple[Tokens, Tokens]] = field(default_factory=Counter)  # (gold, found), between two shared cuts

    @property
    def precision(self) -> float:
        return self.right / (self.found or 1)

    @property
    def recall(self) -> float:
        return self.right / (self.expected or 1)

    @property
    def f1(self) -> float:
        return 2 * self.right / (self.found + self.expected or 1)

    def add(self, gold: Sequence[str], found: Sequence[str]) -> None:
        """Count one sentence. Both lists join to its text."""
        gold_ends, found_ends = _token_counts(gold), _token_counts(found)
        for start, end in pairwise(sorted(gold_ends.keys() & found_ends.keys())):
            wanted = tuple(gold[gold_ends[start] : gold_ends[end]])
            given = tuple(found[found_ends[start] : found_ends[end]])
            words = _word_count(wanted)
            self.expected += words
            self.found += _word_count(given)
            if wanted == given:
                self.right += words
            elif words:
                self.errors[wanted, given] += 1


def score(segment: Callable[[str], Sequence[str]], gold: Iterable[Sequence[str]]) -> Score:
    """Cut the text of each gold sentence with `segment`, which keeps whitespace, and compare."""
    result = Score()
    for tokens in checked_sentences(gold):
        result.add(tokens, segment("".join(tokens)))
    return result


def _token_counts(tokens: Sequence[str]) -> dict[int, int]:
    """For each cut, how many tokens are before it."""
    return {end: count for count, end in enumerate(accumulate(map(len, tokens), initial=0))}


def _word_count(tokens: Tokens) -> int:
    return sum(not token.isspace() for token in tokens)
