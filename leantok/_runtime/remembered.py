"""A cache with a cap, for a function that is mapped over many tokens. A hit is only a look-up in a dict."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

MAX_REMEMBERED = 1 << 15


class Remembered(dict):
    """The results of a function, up to MAX_REMEMBERED of them."""

    def __init__(self, function: Callable[[Any], Any]) -> None:
        self._function = function

    def __missing__(self, key: Any) -> Any:
        if len(self) >= MAX_REMEMBERED:
            self.clear()
        value = self[key] = self._function(key)
        return value
