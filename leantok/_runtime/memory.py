"""How much memory this process holds."""

from __future__ import annotations

import os
import sys


def resident_memory() -> int | None:
    """In bytes, on Linux and Windows; None where the system does not tell."""
    if sys.platform == "win32":
        from leantok._runtime.windows import memory_counters

        return memory_counters().working_set
    try:
        with open("/proc/self/statm", "rb", buffering=0) as file:
            return int(file.read(100).split()[1]) * os.sysconf("SC_PAGE_SIZE")
    except OSError:
        return None
