"""One block of memory for all that training needs."""

from __future__ import annotations

import mmap
from collections.abc import Mapping, Sequence
from contextlib import suppress

from leantok_train.model.weights import FLOAT_BYTES, Tensor, shaped

_CACHE_LINE = 64


def allocate(groups: Sequence[Mapping[str, int]]) -> tuple[list[dict[str, Tensor]], int]:
    """For each name of each group, so many floats, all zero; and the bytes of the one block that holds them.

    The block is the system's own pages, so it is aligned, and none of it stays in the process once it is dropped.
    """
    size = sum(_in_lines(count) for group in groups for count in group.values())
    try:
        pages = mmap.mmap(-1, size, access=mmap.ACCESS_COPY)
    except (OSError, OverflowError):
        advice = "choose a smaller model, seq_len or number of threads"
        raise MemoryError(f"out of memory: training needs {size >> 20:,} MiB; {advice}") from None
    with suppress(AttributeError, OSError):  # Linux alone has the advice, which spares the products many TLB misses
        pages.madvise(mmap.MADV_HUGEPAGE)
    block, start = memoryview(pages), 0
    parts: list[dict[str, Tensor]] = [{} for _ in groups]
    for group, part in zip(groups, parts, strict=True):
        for name, count in group.items():
            part[name] = shaped(block[start : start + count * FLOAT_BYTES], (count,))
            start += _in_lines(count)
    return parts, size


def _in_lines(floats: int) -> int:
    """Their bytes, rounded up to whole cache lines."""
    return -(-floats * FLOAT_BYTES // _CACHE_LINE) * _CACHE_LINE
