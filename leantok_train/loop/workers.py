"""Threads and processes that share out micro-batches and add their results in one fixed order.

Floating-point addition is not associative, so a sum's bits depend on how its terms are grouped. A BLAS groups by
thread count, and all-reduce by process count. Here each term is computed whole by one thread, and every process adds
the terms one by one, first to last.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from typing import Any, TypeVar

from leantok._runtime.extras import require
from leantok._runtime.threads import submit_ahead, thread_count
from leantok_train.model.backend import BaseBackend, Learner, MicroBatch, Term

Item = TypeVar("Item")
Answer = TypeVar("Answer")


def is_leader() -> bool:
    """Whether this is the process that writes the files: the only one, or torchrun's first."""
    return not _under_torchrun() or os.environ["RANK"] == "0"


def _under_torchrun() -> bool:
    return "RANK" in os.environ and int(os.environ.get("WORLD_SIZE", 1)) > 1


class Workers:
    """A context in which to compute reproducibly. Under torchrun it spans the processes, unless it is `alone`."""

    def __init__(self, backend: BaseBackend, threads: int | None = None, *, alone: bool = False) -> None:
        self.backend = backend
        shared = _under_torchrun() and not alone
        self.rank, self.processes = (int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"])) if shared else (0, 1)
        self.leads = self.rank == 0
        self._others = require("leantok_train.loop.processes", "train") if shared else None
        self.threads = thread_count(threads)
        if threads is None and shared:
            self.threads = max(1, self.threads // int(os.environ.get("LOCAL_WORLD_SIZE", 1)))
        self.threads = min(self.threads, backend.most_threads or self.threads)
        # The terms under way at once, each as large as the model. With one to spare, no thread waits for a slower one.
        self.ahead = self.threads + 1 if self.threads > 1 else 1

    def __enter__(self) -> Workers:
        with ExitStack() as stack:
            stack.enter_context(self.backend.computing())
            if self._others:
                stack.enter_context(self._others.joined())
            # Fresh threads also escape the caller's autocast, no_grad and default device, which are thread-local.
            self._pool = ThreadPoolExecutor(self.threads, "leantok-train", self.backend.start_thread)
            stack.callback(self._pool.shutdown, cancel_futures=True)
            self._exit = stack.pop_all()
        return self

    def __exit__(self, *error: Any) -> None:
        self._exit.__exit__(*error)

    def after_leader(self, read: Callable[[], Answer]) -> Answer:
        """What `read` finds in every process once the leader has stopped writing, and before it writes again."""
        if not self._others:
            return read()
        self._others.wait_for_all()
        answer = read()
        self._others.wait_for_all()
        return answer

    def each(self, function: Callable[[Item], Answer], items: Iterable[Item]) -> list[Answer]:
        """Each item's answer, in no particular order, from this process's threads."""
        listed = list(items)
        shares = self._pool.map(lambda first: list(map(function, listed[first :: self.threads])), range(self.threads))
        return [answer for share in shares for answer in share]

    def sum(self, learner: Learner, batch: Sequence[MicroBatch], *, with_gradients: bool) -> Term:
        """The sum of the micro-batches' terms, in their order."""
        compute = learner.gradients if with_gradients else learner.loss
        mine = submit_ahead(compute, batch[self.rank :: self.processes], self.ahead, self._pool)
        total: Term = ()
        for index in range(len(batch)):
            owner = index % self.processes
            term = next(mine) if owner == self.rank else learner.blank(with_gradients)
            if self._others:
                self._others.share(term, owner)
            if index == 0:
                total = term
            else:
                learner.add(total, term)
                learner.release(term)
            del term
        return total
