"""Counting on an executor. Each task counts one part of the corpus by itself, so it can be run again anywhere."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterable, Iterator

from leantok._runtime.batch import Batch, batches
from leantok._runtime.threads import ordered_map
from leantok.subword.training.budget import MIB, Budget
from leantok.subword.training.counting.chunk_table import ChunkTable
from leantok.subword.training.counting.chunker import BATCH_SIZE, Chunker

TYPE_CHECKING = False
if TYPE_CHECKING:
    from concurrent.futures import Executor
    from typing import Any

    from leantok._runtime.batch import Reserve

TASKS_AHEAD = 64  # under way at once, so this many workers can be busy
LARGEST_TASK = 16 * MIB  # bytes of text
SENT_TASK = 2 * MIB  # bytes of text that the workers cannot read for themselves


class SentTexts:
    """Texts that travel with their task."""

    def __init__(self, parts: list[Batch]) -> None:
        self.parts = parts

    def batches(self, size: int, cut: object) -> Iterator[Batch]:
        return iter(self.parts)


def count_task(chunker: Chunker, texts: Iterable[str]) -> tuple[int, bytes, list[bytes]]:
    """The size of `texts`, a sample of them, and their counts as blocks of records."""
    table, size, sample = ChunkTable(), 0, b""
    for batch in batches(texts, BATCH_SIZE, chunker.cut):
        chunker.count(batch, table)
        size += len(batch.data)
        sample = sample or chunker.sample(batch.data)
    return size, sample, list(table.blocks(consume=True))


def count_on(
    executor: Executor, texts: Iterable[str], chunker: Chunker, budget: Budget, reserve: Reserve
) -> Iterator[tuple[int, bytes, list[bytes]]]:
    """The results of `count_task` over all of `texts`. They come straight here: no worker sees another's table."""
    if hasattr(executor, "get_executor"):  # a Dask client
        executor = executor.get_executor(pure=False)
    if not hasattr(executor, "submit"):
        raise TypeError(f"executor must be a concurrent.futures.Executor, not {type(executor).__name__}")
    size, ahead = SENT_TASK, TASKS_AHEAD
    if hasattr(texts, "shards"):
        corpus_size = getattr(texts, "weight", 0)
        size = min(max(corpus_size // TASKS_AHEAD, SENT_TASK), LARGEST_TASK)
    if budget.limit is not None:  # results wait here, in a few copies, and may be as large as their text
        waiting = budget.room() // 8
        size = min(size, max(waiting // 8, BATCH_SIZE))
        ahead = min(ahead, waiting // size)

    def cut(data: bytes) -> int:
        end = chunker.cut(data)
        reserve(*budget.uncut(len(data) - end))
        return end

    def tasks_of(part: Iterable[str], is_shard: bool) -> Iterable[object]:
        # A compressed file is one shard, however large. Under a limit it is read here, or its table would come whole.
        if is_shard and (budget.limit is None or getattr(part, "weight", 0) <= 2 * size):
            return [part]
        source = iter(batches(part, BATCH_SIZE, cut, None if budget.limit is None else reserve))
        return map(SentTexts, iter(lambda: list(itertools.islice(source, size // BATCH_SIZE)), []))

    if hasattr(texts, "shards"):
        tasks: Iterable[Any] = (task for shard in texts.shards(size) for task in tasks_of(shard, True))
    else:
        tasks = tasks_of(texts, False)
    return ordered_map(functools.partial(count_task, chunker), tasks, ahead // 2, executor)
