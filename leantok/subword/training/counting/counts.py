"""How often each chunk of a corpus occurs: all that training needs to know of it."""

from __future__ import annotations

import operator

from leantok._runtime.threads import thread_count
from leantok.subword.training.budget import Budget
from leantok.subword.training.counting.chunker import DEFAULT_PATTERN, PatternChunker
from leantok.subword.training.counting.counter import count
from leantok.subword.training.counting.records import FrequencyFilter, count_in, first_chunk, unpack
from leantok.subword.training.counting.store import CountStore

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from concurrent.futures import Executor
    from typing import Any

    from _typeshed import StrPath

    from leantok.words.segmenter import Segmenter

MAX_COUNT = 2**64 - 1


class ChunkCounts:
    """Chunks, as bytes, and their 64-bit counts.

    `counts[chunk]` is 0 for a chunk that was never added. Iteration is in the order of the chunks' bytes.
    `pattern` is the expression that cut the chunks, or None if they were only added one by one.
    """

    def __init__(self) -> None:
        self.pattern: str | None = None
        self.store = CountStore()  # for the trainers

    @classmethod
    def load(cls, path: StrPath) -> ChunkCounts:
        """Check and open saved counts. They stay on the disk, so their size does not matter."""
        from leantok.subword.training.counting.stored import StoredRun

        counts, run = cls(), StoredRun(path)
        counts.pattern, counts.store.runs = run.pattern, [run]
        return counts

    def save(self, path: StrPath) -> None:
        """Write the counts to `path`. Equal counts give equal files."""
        from leantok.subword.training.counting.stored import write_counts

        write_counts(path, self.store.sorted_blocks(), self.pattern)

    def add(self, chunk: bytes, count: int = 1) -> None:
        """Count `chunk` `count` more times."""
        if not isinstance(chunk, (bytes, bytearray)):
            raise TypeError(f"a chunk must be bytes, not {type(chunk).__name__}")
        self.store.add(bytes(chunk), _checked("a count", count))

    def update(self, other: ChunkCounts, weight: int = 1) -> None:
        """Add the counts of `other`, each times `weight`."""
        if not isinstance(other, ChunkCounts):
            raise TypeError(f"expected ChunkCounts, not {type(other).__name__}")
        if self.pattern and other.pattern and self.pattern != other.pattern:
            raise ValueError(f"these counts were cut by different patterns: {self.pattern!r} and {other.pattern!r}")
        if _checked("a weight", weight):
            self.pattern = self.pattern or other.pattern
            self.store.add_blocks(other.store.blocks(), weight)

    def items(self) -> Iterator[tuple[bytes, int]]:
        """Each chunk with its count."""
        return (item for block in self.store.sorted_blocks() for item in unpack(block))

    def __iter__(self) -> Iterator[bytes]:
        return (chunk for chunk, _ in self.items())

    def __getitem__(self, chunk: bytes) -> int:
        from bisect import bisect_right

        table, runs = self.store.parts()
        numbers = [bisect_right(run, chunk, key=first_chunk) for run in runs]
        blocks = [run[number - 1] for run, number in zip(runs, numbers, strict=True) if number]
        return table.get(chunk) + sum(count_in(block, chunk) for block in blocks)

    def __contains__(self, chunk: object) -> bool:
        return isinstance(chunk, bytes) and self[chunk] > 0

    def __len__(self) -> int:
        if not self.store.runs:
            return len(self.store.table)
        tally = FrequencyFilter(1)
        for block in self.store.blocks():
            tally(block)
        return tally.kept

    def __eq__(self, other: object) -> bool:
        from itertools import zip_longest

        if not isinstance(other, ChunkCounts):
            return NotImplemented
        return all(
            ours == theirs for ours, theirs in zip_longest(self.store.sorted_blocks(), other.store.sorted_blocks())
        )

    def __repr__(self) -> str:
        return f"<ChunkCounts of {len(self):,} chunks>"

    def __getstate__(self) -> dict[str, Any]:
        return {"version": 1, "pattern": self.pattern, "blocks": list(self.store.blocks())}

    def __setstate__(self, state: dict[str, Any]) -> None:
        ChunkCounts.__init__(self)
        self.pattern = state["pattern"]
        self.store.add_blocks(state["blocks"])


def _checked(name: str, number: int) -> int:
    if not 0 <= operator.index(number) <= MAX_COUNT:
        raise ValueError(f"{name} must be from 0 to 2**64 - 1, not {number}")
    return operator.index(number)


def count_chunks(
    texts: Iterable[str],
    *,
    pattern: str = DEFAULT_PATTERN,
    words: str | Segmenter | None = None,
    threads: int | None = None,
    memory_limit: int | str | None = None,
    executor: Executor | None = None,
) -> ChunkCounts:
    """Cut `texts` into chunks and count them, to train on later. The options are those of `train_bpe`."""
    chunker, counts = PatternChunker(pattern, words), ChunkCounts()
    budget = Budget(memory_limit, thread_count(threads), mapped=chunker.memory)
    counts.pattern, counts.store = chunker.pattern, count(texts, chunker, budget, executor)
    return counts
