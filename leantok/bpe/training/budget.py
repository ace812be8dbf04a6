"""How a memory limit is shared out. No choice made here changes the merges."""

from __future__ import annotations

import os
import sys

MIB = 1 << 20
UNITS = {"": 1, "b": 1} | {
    prefix + suffix: base**power
    for power, prefix in enumerate("kmgt", 1)
    for suffix, base in (("", 1000), ("b", 1000), ("ib", 1024))
}

OVERHEAD = 5 * MIB  # modules, stacks and a reader's buffers, as a first guess; where it can be, it is measured
SLACK = 2 * MIB  # the blocks that are on their way to or from the disk
PER_THREAD = 3 * MIB // 2  # a thread's batches, and what they add to the table before its size is next looked at
PER_MERGE = 160  # its share of the pair table, the heap and the neighbours
PER_OLD_TOKEN = 40  # the neighbours, for a token of a base
UNCUT_COPIES = 6  # of a chunk that is longer than a batch, on its way into the table
LEAST_ROOM = 4 * MIB


def parse_size(size: float | str) -> int:
    """A number of bytes, from a number or from text such as "64MB" (powers of 1,000) or "1.5GiB" (of 1,024)."""
    if isinstance(size, str):
        text = size.strip().lower()
        number = text.rstrip("kmgtib")
        if text[len(number) :] not in UNITS or not number.strip().replace(".", "", 1).isdecimal():
            raise ValueError(f"memory limit {size!r} is not a size; write it like 64MB or 1.5GiB")
        return int(float(number) * UNITS[text[len(number) :]])
    if isinstance(size, float) and size.is_integer():
        return int(size)
    if isinstance(size, bool) or not hasattr(size, "__index__"):
        raise TypeError(f'memory_limit must be whole bytes, or text such as "64MB", not {size!r}')
    return int(size)


def resident_memory() -> int | None:
    """What this process holds now, where the system tells."""
    try:
        with open("/proc/self/statm", "rb", buffering=0) as file:
            return int(file.read(100).split()[1]) * os.sysconf("SC_PAGE_SIZE")
    except OSError:
        return None


class ProcessLimit(int):
    """A limit on the whole process, not on what a call adds to it."""


class Budget:
    """The memory of one call, which needs `needs` bytes besides its chunks, and `mapped` for dictionaries."""

    def __init__(self, limit: int | str | None, threads: int = 1, needs: int = 0, mapped: int = 0) -> None:
        self.limit = None if limit is None else parse_size(limit)
        self.threads = threads
        if self.limit is None:
            return
        self._start = resident_memory()
        self._before = (self._start or 24 * MIB) if isinstance(limit, ProcessLimit) else 0
        self._guess = OVERHEAD + mapped
        least = self._before + self._guess + SLACK + PER_THREAD + LEAST_ROOM + needs
        if self.limit < least:
            raise self.refusal(least - self.limit, "for this job")
        self.threads = min(threads, 1 + (self.limit - least) // (4 * PER_THREAD))

    def room(self, held: int = 0) -> int:
        """The memory for the big structures, of which `held` bytes are resident already."""
        if self.limit is None:
            return sys.maxsize
        now = resident_memory()
        others = self._guess if now is None or self._start is None else max(now - self._start - held, 0) + MIB
        return max(self.limit - self._before - others - SLACK - self.threads * PER_THREAD, LEAST_ROOM)

    def check_uncut(self, size: int) -> None:
        """Refuse to go on with `size` bytes of a document in which there has been no place to cut."""
        if self.limit is not None and size * UNCUT_COPIES > self.limit - self._before - self._guess:
            raise ValueError(
                f"the memory limit is too small for a chunk, or a document under a custom pattern, of {size:,} bytes "
                f"or more: it needs {UNCUT_COPIES} times the length of the longest"
            )

    def refusal(self, missing: int, reason: str) -> ValueError:
        """The error for a limit that is `missing` bytes short."""
        limit = self.limit or 0
        enough = (limit + missing) // 10**6 + 2  # with a margin: no two processes start at quite the same size
        given = f"{limit / 10**6:.3g}MB" if 10**6 <= limit < 10**9 else f"{limit:,} bytes"
        return ValueError(f"the memory limit is too small {reason}: it needs {enough}MB, and has {given}")
