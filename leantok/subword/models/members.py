"""The large values of a model's JSON form, which are read and written a part at a time."""

from __future__ import annotations

from collections import namedtuple

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

# `container` is dict or list, and `items` gives what that is made from, once.
Members = namedtuple("Members", "container items")


def items_of(entry: dict[str, Any], key: str, container: type) -> Iterable[Any]:
    """The items of a value that is a `container`, or Members of one."""
    value = entry[key]
    if isinstance(value, Members) and value.container is container:
        return value.items
    if isinstance(value, Members) or not isinstance(value, dict if container is dict else (list, tuple)):
        raise TypeError(f"the model's {key!r} is not {'an object' if container is dict else 'an array'}")
    return value.items() if isinstance(value, dict) else value
