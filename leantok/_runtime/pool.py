"""The part of ThreadPoolExecutor that `ordered_map` uses.

Importing the real one brings in logging and re: 2 MiB, a sixth of what training on English takes in all.
"""

from __future__ import annotations

import threading
from queue import SimpleQueue

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


class Task:
    def __init__(self, function: Callable[[Any], Any], item: Any) -> None:
        self._call = [(function, item)]  # emptied when it starts or is cancelled, which frees the item early
        self._outcome: SimpleQueue[tuple[Any, BaseException | None]] = SimpleQueue()

    def run(self) -> None:
        try:
            function, item = self._call.pop()
            self._outcome.put((function(item), None))
        except BaseException as error:
            self._outcome.put((None, error))

    def cancel(self) -> None:
        self._call.clear()

    def result(self) -> Any:
        value, error = self._outcome.get()
        if error is not None:
            raise error
        return value


class Pool:
    """Up to `size` threads, started as tasks arrive, and joined when the `with` block ends."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._tasks: SimpleQueue[Task | None] = SimpleQueue()
        self._threads: list[threading.Thread] = []

    def submit(self, function: Callable[[Any], Any], item: Any) -> Task:
        if len(self._threads) < self._size:
            thread = threading.Thread(target=self._work, name="leantok", daemon=True)
            try:
                thread.start()
            except RuntimeError as error:
                raise MemoryError(f"no room for thread {len(self._threads) + 1}; use fewer threads") from error
            self._threads.append(thread)
        task = Task(function, item)
        self._tasks.put(task)
        return task

    def _work(self) -> None:
        while task := self._tasks.get():
            task.run()
            del task
        self._tasks.put(None)  # for the next thread

    def __enter__(self) -> Pool:
        return self

    def __exit__(self, *_: object) -> None:
        self._tasks.put(None)
        for thread in self._threads:
            thread.join()
