"""Segmentations other than the best. Each is a path: the ID and the end of each piece of a normalised text."""

from __future__ import annotations

import heapq
import math
import os
import random
from itertools import count

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence

    from leantok.compat.sentencepiece.lattice import Lattice

    Path = list[tuple[int, int]]
    Edge = tuple[int, int, float]  # the start, the ID and the score of a piece

MAX_BEST = 512  # as in sentencepiece

chance = random.Random()  # one for the process, as in sentencepiece
_seeded = False


def set_random_generator_seed(seed: int) -> None:
    """Make the samples that follow the same in every run."""
    global _seeded
    _seeded = True
    chance.seed(seed)


def _seed_anew() -> None:
    """Else every worker of a data loader would draw the same samples."""
    if not _seeded:
        chance.seed()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_seed_anew)


def best_paths(lattice: Lattice, size: int) -> list[tuple[Path, float]]:
    """The `size` best paths, with their scores.

    Read from its end, any path follows the best edge into each place but for some detours, each of a known loss.
    """
    if size > MAX_BEST:
        raise ValueError(f"nbest_size is {size:,}; the limit is {MAX_BEST}")
    totals, best = [0.0], [(0, 0, 0.0)]
    for end in range(1, lattice.length + 1):
        start, _, score = edge = max(lattice.ending_at(end), key=lambda edge: totals[edge[0]] + edge[2])
        best.append(edge)
        totals.append(totals[start] + score)

    def detours(end: int) -> Iterator[tuple[float, int, Edge]]:
        while end > 0:
            for edge in lattice.ending_at(end):
                if edge != best[end]:
                    yield totals[end] - (totals[edge[0]] + edge[2]), end, edge
            end = best[end][0]

    found: list[tuple[Path, float]] = []
    order = count()
    waiting: list[tuple[float, int, int, dict[int, Edge]]] = [(0.0, next(order), lattice.length, {})]
    while waiting and len(found) < size:
        loss, _, free_until, taken = heapq.heappop(waiting)
        found.append((_follow(best, taken), totals[-1] - loss))
        for extra, end, edge in heapq.nsmallest(size - len(found), detours(free_until)):
            heapq.heappush(waiting, (loss + extra, next(order), edge[0], taken | {end: edge}))
    return found


def _follow(best: Sequence[Edge], detours: dict[int, Edge]) -> Path:
    path, end = [], len(best) - 1
    while end > 0:
        start, number, _ = detours.get(end) or best[end]
        path.append((number, end))
        end = start
    return path[::-1]


def draw(paths: Sequence[tuple[Path, float]], power: float) -> Path:
    """One of the best paths, by its likelihood to this power."""
    return chance.choices(paths, [math.exp(power * (score - paths[0][1])) for _, score in paths])[0][0]


def merge_with_dropout(text: str, score_of: Callable[[str], float | None], dropout: float) -> list[int]:
    """The ends of the pieces of BPE, where each merge is skipped with this chance."""
    size = len(text)
    following = list(range(1, size + 2))  # the end of the piece that starts at each place; 0 inside a piece
    preceding = list(range(-1, size))
    merges: list[tuple[float, int, int, int]] = []

    def consider(start: int) -> None:
        if start >= 0 and (middle := following[start]) < size:
            score = score_of(text[start : following[middle]])
            if score is not None:
                heapq.heappush(merges, (-score, start, middle, following[middle]))

    for start in range(size):
        consider(start)
    while merges:
        _, start, middle, end = heapq.heappop(merges)
        if (following[start], following[middle]) == (middle, end) and chance.random() >= dropout:
            following[start], following[middle], preceding[end] = end, 0, start
            consider(preceding[start])
            consider(start)
    return [end for end in following[:size] if end]
