"""PyThaiNLP's own `Trie` as `custom_dict`: a native copy, made once, that follows the original's changes.

Its count of words would not show one word exchanged for another, so the original is given an `add` and a `remove` of
its own that pass each change on. They also hold the copy, which therefore lives as long as the original does.
"""

from __future__ import annotations

from leantok.compat.pythainlp.util import Trie

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

CHANGES = ("add", "remove")


class Relay:
    """Stands for the method `name` of `original`, and calls that of `copy` too."""

    def __init__(self, original: Any, copy: Trie, name: str) -> None:
        self.original, self.copy, self.name = original, copy, name

    def __call__(self, word: str) -> None:
        getattr(type(self.original), self.name)(self.original, word)
        getattr(self.copy, self.name)(word)

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle or a deep copy of the original gets the plain method back, and needs no leantok."""
        return getattr, (self.original, self.name)


def is_pythainlps_trie(words: object) -> bool:
    return type(words).__name__ == "Trie" and type(words).__module__ == "pythainlp.util.trie"


def mirror_of(original: Any) -> Trie:
    """A Trie with the words that `original` has now."""
    relay = original.add
    # The lengths differ after a change through a method that was bound before the relay took its place.
    if isinstance(relay, Relay) and relay.original is original and len(relay.copy) == len(original):
        return relay.copy
    copy = Trie(original)
    # In one step, so that two threads cannot leave each relay with another copy.
    vars(original).update({name: Relay(original, copy, name) for name in CHANGES})
    return copy
