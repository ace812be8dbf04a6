"""What torchrun's processes do together, on either back end. One process alone never imports this, nor torch."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import distributed

from leantok_train.model.backend import Term


@contextmanager
def joined() -> Iterator[None]:
    """Meet the other processes, unless the program has."""
    if distributed.is_initialized():
        yield
        return
    distributed.init_process_group("gloo")
    try:
        yield
    finally:
        distributed.destroy_process_group()


def wait_for_all() -> None:
    """Return once every process has got here."""
    distributed.barrier()


def share(term: Term, owner: int) -> None:
    """Give every process's `term` the values that it has in the process `owner`."""
    parts = [part if isinstance(part, torch.Tensor) else torch.frombuffer(part, dtype=torch.float32) for part in term]
    for transfer in [distributed.broadcast(part, owner, async_op=True) for part in parts]:
        transfer.wait()
