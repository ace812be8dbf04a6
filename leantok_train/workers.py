"""Threads and processes that share out micro-batches and add their results in one fixed order.

Floating-point addition is not associative, so a sum's bits depend on how its terms are grouped. torch groups by
thread count, and all-reduce by process count. Here each term is computed whole by one thread, and every process adds
the terms one by one, first to last.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from typing import TypeVar

import torch
from torch import Tensor, distributed

from leantok._native.threads import submit_ahead, thread_count
from leantok_train.environment import exact_arithmetic, open_device

Item = TypeVar("Item")
Answer = TypeVar("Answer")


def is_leader() -> bool:
    """Whether this is the process that writes the files: the only one, or torchrun's first."""
    return not _under_torchrun() or os.environ["RANK"] == "0"


def _under_torchrun() -> bool:
    return "RANK" in os.environ and int(os.environ.get("WORLD_SIZE", 1)) > 1


class Workers:
    """A context in which to compute reproducibly. Under torchrun it spans the processes, unless it is `alone`."""

    def __init__(self, threads: int | None = None, device: str = "cpu", *, alone: bool = False) -> None:
        self.device = open_device(device)
        shared = _under_torchrun() and not alone
        self.rank, self.processes = (int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"])) if shared else (0, 1)
        self.leads = self.rank == 0
        self.threads = thread_count(threads)
        if self.device.type == "cuda":
            self.threads = 1
        elif threads is None and shared:
            self.threads = max(1, self.threads // int(os.environ.get("LOCAL_WORLD_SIZE", 1)))

    def __enter__(self) -> Workers:
        with ExitStack() as stack:
            stack.enter_context(exact_arithmetic(self.device))
            if self.processes > 1 and not distributed.is_initialized():
                distributed.init_process_group("gloo")
                stack.callback(distributed.destroy_process_group)
            # Fresh threads also escape the caller's autocast, no_grad and default device, which are thread-local.
            self._pool = ThreadPoolExecutor(self.threads, "leantok-train", torch.set_num_threads, (1,))
            stack.callback(self._pool.shutdown, cancel_futures=True)
            self._exit = stack.pop_all()
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        self._exit.close()
        # torch reports a failed allocation as a RuntimeError, which on a CPU has no class of its own.
        if isinstance(error, torch.OutOfMemoryError) or (type(error) is RuntimeError and "CPUAllocator" in str(error)):
            raise MemoryError("out of memory; choose a smaller model, micro_batch_size or number of threads") from error

    def after_leader(self, read: Callable[[], Answer]) -> Answer:
        """What `read` finds in every process once the leader has stopped writing, and before it writes again."""
        if self.processes == 1:
            return read()
        distributed.barrier()
        answer = read()
        distributed.barrier()
        return answer

    def map(self, function: Callable[[Item], Answer], items: Iterable[Item]) -> list[Answer]:
        """Each item's answer, from this process's threads."""
        return list(self._pool.map(function, items))

    def sum(
        self, function: Callable[[Item], Sequence[Tensor]], items: Sequence[Item], like: Sequence[Tensor]
    ) -> Sequence[Tensor]:
        """The sum, in the order of `items`, of `function`'s tensors, which have the shapes of `like`."""
        # Only a few terms exist at a time: each is as large as the model.
        mine = submit_ahead(function, items[self.rank :: self.processes], self.threads + 1, self._pool)
        total: Sequence[Tensor] = ()
        for index in range(len(items)):
            owner = index % self.processes
            term = next(mine) if owner == self.rank else [torch.empty_like(tensor) for tensor in like]
            if self.processes > 1:
                for transfer in [distributed.broadcast(tensor, owner, async_op=True) for tensor in term]:
                    transfer.wait()
            total = [left.add_(right) for left, right in zip(total, term, strict=True)] if index else term
            del term
        return total
