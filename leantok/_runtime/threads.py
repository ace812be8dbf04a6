"""Running kernels side by side. A pool lives for one call, so none is inherited across a fork."""

from __future__ import annotations

import operator
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Generator, Iterable, Iterator
    from concurrent.futures import Executor, Future
    from typing import TypeVar

    from leantok._runtime.pool import Pool, Task

    Item = TypeVar("Item")
    Result = TypeVar("Result")

MAX_THREADS = 1024


def thread_count(threads: int | None) -> int:
    """`threads`, checked; for None, the CPUs that this process may use, or as many as its container's quota has."""
    if threads is None:
        from leantok._runtime.quota import cpu_quota

        cpus = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        return min(cpus, cpu_quota() or cpus)
    if not 1 <= operator.index(threads) <= MAX_THREADS:
        raise ValueError(f"threads must be from 1 to {MAX_THREADS}, not {threads}")
    return operator.index(threads)


def ordered_map(
    function: Callable[[Item], Result], items: Iterable[Item], threads: int, executor: Executor | None = None
) -> Generator[Result, None, None]:
    """`map` on `threads` threads, or on `executor`, with at most `2 * threads` items under way.

    `items` is read on the calling thread. Closing the iterator, as an error does, cancels the items that wait.
    """
    if executor is not None:
        yield from submit_ahead(function, items, 2 * threads, executor)
    elif threads == 1:
        yield from map(function, items)
    else:
        from leantok._runtime.pool import Pool

        with Pool(threads) as pool:
            yield from submit_ahead(function, items, 2 * threads, pool)


def submit_ahead(
    function: Callable[[Item], Result], items: Iterable[Item], ahead: int, executor: Executor | Pool
) -> Iterator[Result]:
    """`map` on `executor`, with at most `ahead` items under way or waiting to be taken."""
    pending: list[Future[Result] | Task] = []
    try:
        for item in items:
            pending.append(executor.submit(function, item))
            if len(pending) == ahead:
                yield pending.pop(0).result()
        while pending:
            yield pending.pop(0).result()
    finally:
        for future in pending:
            future.cancel()
