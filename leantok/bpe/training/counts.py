"""How often each chunk of a corpus occurs: all that BPE training needs to know of it."""

from __future__ import annotations

import operator
from _thread import allocate_lock
from contextlib import closing

from leantok._native.batch import batches
from leantok._native.progress import progress_bar
from leantok._native.threads import ordered_map, thread_count
from leantok.bpe.training.budget import Budget
from leantok.bpe.training.chunk_table import ChunkTable
from leantok.bpe.training.chunker import BATCH_SIZE, DEFAULT_PATTERN, Chunker
from leantok.bpe.training.records import FrequencyFilter, count_in, first_chunk, merge_runs, unpack

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Generator, Iterable, Iterator
    from concurrent.futures import Executor
    from typing import Any

    from _typeshed import StrPath

    from leantok._native.batch import Batch
    from leantok.bpe.training.blocks import BlockFile
    from leantok.words.segmenter import Segmenter

MAX_COUNT = 2**64 - 1
MAX_RUNS = 16  # each takes a block of memory while they are merged


class ChunkCounts:
    """Chunks, as bytes, and their 64-bit counts.

    `counts[chunk]` is 0 for a chunk that was never added. Iteration is in the order of the chunks' bytes.
    `pattern` is the expression that cut the chunks, or None if they were only added one by one.
    """

    def __init__(self) -> None:
        self.pattern: str | None = None
        self._table = ChunkTable()
        self._runs: list[BlockFile] = []  # sorted, on disk; a chunk's count is the sum over them and the table
        self._room: int | None = None  # the size at which the table goes to disk
        self._lock = allocate_lock()

    @classmethod
    def load(cls, path: StrPath) -> ChunkCounts:
        """Check and open saved counts. They stay on the disk, so their size does not matter."""
        from leantok.bpe.training.stored import StoredRun

        counts, run = cls(), StoredRun(path)
        counts.pattern, counts._runs = run.pattern, [run]
        return counts

    def save(self, path: StrPath) -> None:
        """Write the counts to `path`. Equal counts give equal files."""
        from leantok.bpe.training.stored import write_counts

        write_counts(path, self._sorted(), self.pattern)

    def add(self, chunk: bytes, count: int = 1) -> None:
        """Count `chunk` `count` more times."""
        if not isinstance(chunk, (bytes, bytearray)):
            raise TypeError(f"a chunk must be bytes, not {type(chunk).__name__}")
        with self._lock:
            self._table.add(bytes(chunk), _checked("a count", count))
            self._spill_if_full()

    def update(self, other: ChunkCounts, weight: int = 1) -> None:
        """Add the counts of `other`, each times `weight`."""
        if not isinstance(other, ChunkCounts):
            raise TypeError(f"expected ChunkCounts, not {type(other).__name__}")
        if self.pattern and other.pattern and self.pattern != other.pattern:
            raise ValueError(f"these counts were cut by different patterns: {self.pattern!r} and {other.pattern!r}")
        if _checked("a weight", weight):
            self.pattern = self.pattern or other.pattern
            self._add_blocks(other._blocks(), weight)

    def items(self) -> Iterator[tuple[bytes, int]]:
        """Each chunk with its count."""
        return (item for block in self._sorted() for item in unpack(block))

    def __iter__(self) -> Iterator[bytes]:
        return (chunk for chunk, _ in self.items())

    def __getitem__(self, chunk: bytes) -> int:
        from bisect import bisect_right

        table, runs = self._parts()
        numbers = [bisect_right(run, chunk, key=first_chunk) for run in runs]
        blocks = [run[number - 1] for run, number in zip(runs, numbers, strict=True) if number]
        return table.get(chunk) + sum(count_in(block, chunk) for block in blocks)

    def __contains__(self, chunk: object) -> bool:
        return isinstance(chunk, bytes) and self[chunk] > 0

    def __len__(self) -> int:
        if not self._runs:
            return len(self._table)
        tally = FrequencyFilter(1)
        for block in self._blocks():
            tally(block)
        return tally.kept

    def __eq__(self, other: object) -> bool:
        from itertools import zip_longest

        if not isinstance(other, ChunkCounts):
            return NotImplemented
        return all(ours == theirs for ours, theirs in zip_longest(self._sorted(), other._sorted()))

    def __repr__(self) -> str:
        return f"<ChunkCounts of {len(self):,} chunks>"

    def __getstate__(self) -> dict[str, Any]:
        return {"version": 1, "pattern": self.pattern, "blocks": list(self._blocks())}

    def __setstate__(self, state: dict[str, Any]) -> None:
        ChunkCounts.__init__(self)
        self.pattern = state["pattern"]
        self._add_blocks(state["blocks"])

    def _parts(self) -> tuple[ChunkTable, list[BlockFile]]:
        with self._lock:
            return self._table, self._runs

    def _text_size(self) -> int:
        """The bytes of all chunks, with one more for each, at most."""
        table, runs = self._parts()
        return table.text_size + sum(run.size for run in runs)

    def _sorted(self) -> Iterator[bytes]:
        table, runs = self._parts()
        return merge_runs([*runs, *table.runs()])

    def _blocks(self, consume: bool = False) -> Iterator[bytes]:
        """Blocks of records with each chunk once. `consume` frees the table as they are read."""
        table, runs = self._parts()
        if not runs:
            return table.blocks(consume)
        return iter(runs[0]) if len(runs) == 1 and not len(table) else self._sorted()

    def _add_blocks(self, blocks: Iterable[bytes], weight: int = 1) -> None:
        for block in blocks:
            with self._lock:
                self._table.add_block(block, weight)
                self._spill_if_full()

    def _is_full(self) -> bool:
        return self._room is not None and self._table.footprint > self._room

    def _spill_if_full(self) -> None:
        if self._is_full():
            self._spill()

    def _spill(self) -> None:
        """Move the table to the disk, as one more run."""
        from leantok.bpe.training.spill import SpillFile

        if len(self._table):
            self._table, self._runs = ChunkTable(), [*self._runs, SpillFile(merge_runs(self._table.runs()))]
        if len(self._runs) == MAX_RUNS:
            runs = sorted(self._runs, key=len)
            self._runs = [*runs[MAX_RUNS // 2 :], SpillFile(merge_runs(runs[: MAX_RUNS // 2]))]

    def _fit(self, budget: Budget) -> None:
        """Give the table what is left of `budget`, which shrinks as readers and dictionaries take their part."""
        if budget.limit is not None:
            self._room = budget.room(self._table.resident)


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
    chunker = Chunker(pattern, words)
    return count(texts, chunker, Budget(memory_limit, thread_count(threads), mapped=chunker.memory), executor)


def count(texts: Iterable[str], chunker: Chunker, budget: Budget, executor: Executor | None) -> ChunkCounts:
    """The counts of `texts`. If any went to the disk, all did."""
    counts = ChunkCounts()
    counts.pattern = chunker.pattern
    if executor is None:
        sizes = _count_here(counts, texts, chunker, budget)
    else:
        sizes = _count_there(counts, texts, chunker, budget, executor)
    total = getattr(texts, "size", None) if hasattr(texts, "batches") else None
    try:
        with progress_bar("counting", total, "B") as advance, closing(sizes):
            for size in sizes:
                advance(size)
        if counts._runs:
            counts._spill()
    except BaseException:
        counts._runs.clear()  # a traceback that is kept must not keep the disk space
        raise
    return counts


def _count_here(counts: ChunkCounts, texts: Iterable[str], chunker: Chunker, budget: Budget) -> Generator[int]:
    """Count on threads, and yield each batch's size. The threads stop for each spill."""

    def cut(data: bytes) -> int:
        budget.check_uncut(len(data))
        return chunker.cut(data)

    source = iter(batches(texts, BATCH_SIZE, cut))

    def until_full() -> Iterator[Batch]:
        for batch in source:
            yield batch
            counts._fit(budget)
            if counts._is_full():
                return

    while True:
        yield from ordered_map(lambda batch: chunker.count(batch, counts._table), until_full(), budget.threads)
        if not counts._is_full():
            return
        counts._spill()


def _count_there(
    counts: ChunkCounts, texts: Iterable[str], chunker: Chunker, budget: Budget, executor: Executor
) -> Generator[int]:
    """Count on an executor, and yield each task's size. A partial table is dropped as soon as it has been added."""
    from leantok.bpe.training.tasks import count_on

    for size, blocks in count_on(executor, texts, chunker, budget):
        counts._fit(budget)
        counts._add_blocks(blocks)
        yield size
