"""Word precision, recall and F1 of a segmenter against gold data."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise

from leantok.words.learned.gold import checked_sentences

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
        gold, found = _words(gold), _words(found)
        self.expected += len(gold)
        self.found += len(found)
        gold_ends, found_ends = _word_counts(gold), _word_counts(found)
        for start, end in pairwise(sorted(gold_ends.keys() & found_ends.keys())):
            wanted = gold[gold_ends[start] : gold_ends[end]]
            given = found[found_ends[start] : found_ends[end]]
            if len(wanted) == len(given) == 1:
                self.right += 1
            else:
                self.errors[wanted, given] += 1


def score(segment: Callable[[str], Sequence[str]], gold: Iterable[Sequence[str]]) -> Score:
    """Cut the text of each gold sentence with `segment`, which keeps whitespace, and compare."""
    result = Score()
    for tokens in checked_sentences(gold):
        result.add(tokens, segment("".join(tokens)))
    return result


def _words(tokens: Sequence[str]) -> Tokens:
    return tuple(filter(None, map(str.strip, tokens)))


def _word_counts(words: Tokens) -> dict[int, int]:
    """For each cut, in characters that are not whitespace, how many words are before it."""
    lengths = (sum(map(len, word.split())) for word in words)
    return {end: count for count, end in enumerate(accumulate(lengths, initial=0))}
