"""Counting on an executor. Each task counts one part of the corpus by itself, so it can be run again anywhere."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterable, Iterator

from leantok._native.batch import Batch, batches
from leantok._native.threads import ordered_map
from leantok.bpe.training.budget import MIB, Budget
from leantok.bpe.training.chunk_table import ChunkTable
from leantok.bpe.training.chunker import BATCH_SIZE, Chunker

TYPE_CHECKING = False
if TYPE_CHECKING:
    from concurrent.futures import Executor

TASKS_AHEAD = 64  # under way at once, so this many workers can be busy
LARGEST_TASK = 16 * MIB  # bytes of text
SENT_TASK = 2 * MIB  # bytes of text that the workers cannot read for themselves


class SentTexts:
    """Texts that travel with their task."""

    def __init__(self, parts: list[Batch]) -> None:
        self.parts = parts

    def batches(self, size: int, cut: object) -> Iterator[Batch]:
        return iter(self.parts)


def count_task(chunker: Chunker, texts: Iterable[str]) -> tuple[int, list[bytes]]:
    """The size of `texts`, and their counts as blocks of records."""
    table = ChunkTable()
    size = sum(chunker.count(batch, table) for batch in batches(texts, BATCH_SIZE, chunker.cut))
    return size, list(table.blocks(consume=True))


def count_on(
    executor: Executor, texts: Iterable[str], chunker: Chunker, budget: Budget
) -> Iterator[tuple[int, list[bytes]]]:
    """The results of `count_task` over all of `texts`. They come straight here: no worker sees another's table."""
    if hasattr(executor, "get_executor"):  # a Dask client
        executor = executor.get_executor(pure=False)
    if not hasattr(executor, "submit"):
        raise TypeError(f"executor must be a concurrent.futures.Executor, not {type(executor).__name__}")
    size, ahead = SENT_TASK, TASKS_AHEAD
    if hasattr(texts, "shards"):
        corpus_size = getattr(texts, "stored_size", None) or 0
        size = min(max(corpus_size // TASKS_AHEAD, SENT_TASK), LARGEST_TASK)
    if budget.limit is not None:  # results wait here, in a few copies, and may be as large as their text
        waiting = budget.room() // 8
        size = min(size, max(waiting // 8, BATCH_SIZE))
        ahead = min(ahead, waiting // size)
    if hasattr(texts, "shards"):
        parts = texts.shards(size)
    else:
        source = iter(batches(texts, BATCH_SIZE, chunker.cut))
        parts = map(SentTexts, iter(lambda: list(itertools.islice(source, size // BATCH_SIZE)), []))
    return ordered_map(functools.partial(count_task, chunker), parts, ahead // 2, executor)
