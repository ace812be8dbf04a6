"""Counting a corpus within a budget: on threads, or on an executor."""

from __future__ import annotations

import sys
from _thread import allocate_lock
from contextlib import closing

from leantok._runtime.batch import batches
from leantok._runtime.progress import progress_bar
from leantok._runtime.threads import ordered_map
from leantok.subword.training.counting.chunker import BATCH_SIZE
from leantok.subword.training.counting.store import CountStore

TYPE_CHECKING = False
if TYPE_CHECKING:
    from _thread import LockType
    from collections.abc import Generator, Iterable, Iterator, Sequence
    from concurrent.futures import Executor

    from leantok._runtime.batch import Batch
    from leantok.subword.training.budget import Budget
    from leantok.subword.training.counting.chunker import Chunker

    Counted = tuple[int, bytes]  # how many bytes of text, and a sample of them

MAX_WEIGHT = 10**9
LONG_BATCH = 3 * BATCH_SIZE  # a longer one is more than a thread's share of the memory, so it is counted alone


class Mixture:
    """Corpora with a weight each: a text counts as if it were there that many times."""

    def __init__(self, parts: Sequence[tuple[Iterable[str], int]], name: str) -> None:
        self.parts, self.name = parts, name

    def __iter__(self) -> Iterator[str]:
        return (text for texts, weight in self.parts for text in texts for _ in range(weight))


def count(texts: Iterable[str], chunker: Chunker, budget: Budget, executor: Executor | None) -> CountStore:
    """The counts of `texts`. If any went to the disk, all did."""
    store = CountStore()
    parts = texts.parts if isinstance(texts, Mixture) else [(texts, 1)]
    sizes = [getattr(part, "size", None) if hasattr(part, "batches") else None for part, _ in parts]
    logging = sys.modules.get("logging")  # if nobody has imported it, nobody listens
    try:
        with progress_bar("counting", None if None in sizes else sum(filter(None, sizes)), "B") as advance:
            for part, weight in parts:
                if executor is None:
                    progress = _LocalCount(store, chunker, budget, weight).run(part)
                else:
                    progress = _count_there(store, part, chunker, budget, weight, executor)
                with closing(progress):
                    for size, sample in progress:
                        advance(size)
                        if logging and (hint := chunker.hint(sample)):
                            logging.getLogger("leantok").info(hint)
                            logging = None
        if store.runs:
            store.spill()
        store.table.trim()
    except BaseException:
        store.runs.clear()  # a traceback that is kept must not keep the disk space
        raise
    return store


class _LocalCount:
    """Counting on threads. The calling thread reads, and the others stop for each spill."""

    def __init__(self, store: CountStore, chunker: Chunker, budget: Budget, weight: int) -> None:
        self._store, self._chunker, self._budget, self._weight = store, chunker, budget, weight
        self._under_way: list[LockType] = []  # each is held until its batch has been counted
        self._has_ended = False

    def run(self, texts: Iterable[str]) -> Generator[Counted]:
        limited = self._budget.limit is not None
        source = iter(batches(texts, BATCH_SIZE, self._cut, self._reserve if limited else None))
        is_ours = hasattr(texts, "batches")  # what the caller's own iterator holds is not the call's to answer for
        while not self._has_ended:
            yield from ordered_map(self._count, self._until_full(source, is_ours), self._budget.threads)
            if self._store.is_full():
                self._store.spill()

    def _until_full(self, source: Iterator[Batch], is_ours: bool) -> Iterator[tuple[Batch, LockType]]:
        for batch in source:
            if is_long := len(batch.data) > LONG_BATCH and self._budget.limit is not None:
                self._reserve(self._chunker.copies * len(batch.data), f"a chunk of {len(batch.data):,} bytes or so")
            unfinished = allocate_lock()
            unfinished.acquire()
            self._under_way = [*filter(type(unfinished).locked, self._under_way), unfinished]
            yield batch, unfinished
            del batch
            if is_long:
                self._wait()
            if is_ours:
                self._budget.require(0, "the reader of this input, with any dictionary", self._store.table.resident)
            self._store.fit(self._budget)
            if self._store.is_full():
                return
        self._has_ended = True

    def _count(self, task: tuple[Batch, LockType]) -> Counted:
        batch, unfinished = task
        try:
            self._chunker.count(batch, self._store.table, self._weight)
        finally:
            unfinished.release()
        return len(batch.data), self._chunker.sample(batch.data)

    def _cut(self, data: bytes) -> int:
        end = self._chunker.cut(data)
        if len(data) - end > BATCH_SIZE and self._budget.limit is not None:
            self._reserve(*self._budget.uncut(len(data) - end))
        return end

    def _reserve(self, size: int, what: str) -> None:
        """Make room for `size` more bytes, or refuse."""
        table = self._store.table
        if table.footprint + size > self._budget.room(table.resident):
            self._wait()
            del table
            self._store.spill()
            self._budget.require(size, what)

    def _wait(self) -> None:
        for unfinished in self._under_way:
            with unfinished:
                pass


def _count_there(
    store: CountStore, texts: Iterable[str], chunker: Chunker, budget: Budget, weight: int, executor: Executor
) -> Generator[Counted]:
    """Count on an executor. A partial table is dropped as soon as it has been added."""
    from leantok.subword.training.counting.tasks import count_on

    def reserve(size: int, what: str) -> None:
        if store.table.footprint + size > budget.room(store.table.resident):
            store.spill()
            budget.require(size, what)

    for size, sample, blocks in count_on(executor, texts, chunker, budget, reserve):
        store.fit(budget)
        store.add_blocks(blocks, weight)
        yield size, sample
