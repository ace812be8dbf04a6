"""Keywords by TextRank: a word is heavy if it stands near heavy words."""

from __future__ import annotations

from collections import Counter

from leantok.compat.jieba import posseg
from leantok.compat.jieba.analyse.extractor import KeywordExtractor, heaviest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection
    from typing import Any

DAMPING = 0.85
ROUNDS = 10
DEFAULT_TAGS = ("ns", "n", "vn", "v")


class TextRank(KeywordExtractor):
    def __init__(self) -> None:
        super().__init__()
        self.tokenizer = self.postokenizer = posseg.dt
        self.pos_filt = frozenset(DEFAULT_TAGS)
        self.span = 5  # words that are fewer than this apart are neighbours

    def pairfilter(self, wp: posseg.pair) -> bool:
        return wp.flag in self.pos_filt and self._may_be_keyword(wp.word)

    def textrank(
        self,
        sentence: str | bytes,
        topK: int | None = 20,
        withWeight: bool = False,
        allowPOS: Collection[str] = DEFAULT_TAGS,
        withFlag: bool = False,
    ) -> list[Any]:
        """The `topK` keywords among the words with a tag in `allowPOS`. `withFlag` gives pairs in place of words."""
        self.pos_filt = frozenset(allowPOS)
        pairs = enumerate(self.tokenizer.cut(sentence))
        terms = {place: pair if withFlag else pair.word for place, pair in pairs if self.pairfilter(pair)}
        meetings = Counter(
            (term, terms[later])
            for place, term in terms.items()
            for later in range(place + 1, place + self.span)
            if later in terms
        )
        return heaviest(_ranks(meetings), topK, withWeight)

    extract_tags = textrank


def _ranks(meetings: Counter[Any]) -> dict[Any, float]:
    """PageRank, scaled so that the highest is 1. Terms and sums keep jieba's order, so that they round as its do."""
    neighbours: dict[Any, list[tuple[Any, int]]] = {}
    for (one, other), count in meetings.items():
        neighbours.setdefault(one, []).append((other, count))
        neighbours.setdefault(other, []).append((one, count))
    if not neighbours:
        return {}
    degrees = {term: sum(count for _, count in near) for term, near in neighbours.items()}
    inflows = [
        (term, [(other, count / degrees[other]) for other, count in neighbours[term]]) for term in sorted(neighbours)
    ]
    ranks = dict.fromkeys(neighbours, 1 / len(neighbours))
    for _ in range(ROUNDS):
        for term, shares in inflows:
            inflow = 0.0
            for other, share in shares:  # not `sum`, which rounds otherwise from Python 3.12 on
                inflow += share * ranks[other]
            ranks[term] = (1 - DAMPING) + DAMPING * inflow
    floor = min(ranks.values()) / 10
    ceiling = max(ranks.values())
    return {term: (rank - floor) / (ceiling - floor) for term, rank in ranks.items()}
