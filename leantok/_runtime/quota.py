"""The CPU time that Linux's control groups allow this process, as `docker --cpus` and Kubernetes' limits set it."""

from __future__ import annotations

import os
from functools import cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator


@cache
def cpu_quota(root: str = "/") -> int | None:
    """The tightest quota of its groups and those above them, rounded up to whole CPUs; None if there is none."""
    return min((cpus for folder in _group_folders(root) if (cpus := _quota_in(folder))), default=None)


def _group_folders(root: str) -> Iterator[str]:
    """A container may be told its group's path on the host, and see that group as the top. So many do not exist."""
    for line in _read(root, "proc/self/cgroup").splitlines():
        controllers, _, path = line.partition(":")[2].partition(":")
        names = list(filter(None, path.split("/")))
        if not controllers or "cpu" in controllers.split(","):  # version 2 has one tree, and lists no controller
            for depth in range(len(names) + 1):
                yield os.path.join(root, "sys/fs/cgroup", "cpu" if controllers else "", *names[:depth])


def _quota_in(folder: str) -> int | None:
    """Version 2 keeps the quota and its period in one file, and version 1 in two. No limit is "max" or -1."""
    text = _read(folder, "cpu.max") or f"{_read(folder, 'cpu.cfs_quota_us')} {_read(folder, 'cpu.cfs_period_us')}"
    try:
        quota, period = map(int, text.split())
    except ValueError:
        return None
    return -(-quota // period) if quota > 0 and period > 0 else None


def _read(folder: str, name: str) -> str:
    try:
        with open(os.path.join(folder, name), "rb") as file:
            return os.fsdecode(file.read())
    except OSError:
        return ""
