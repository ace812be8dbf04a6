"""Progress bars, on a terminal only."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress_bar(title: str, total: int | None, unit: str, initial: int = 0) -> Iterator[Callable[[int], object]]:
    """Give a function that advances the bar by its argument. The unit "B" is shown as kB, MB and GB."""
    if sys.stderr is None or not sys.stderr.isatty():  # tqdm would hide itself, but only after megabytes of imports
        yield lambda _: None
        return
    from tqdm import tqdm

    with tqdm(
        desc=title, total=total, unit=unit, unit_scale=unit == "B", initial=initial, leave=False, delay=0.5
    ) as bar:
        yield bar.update
