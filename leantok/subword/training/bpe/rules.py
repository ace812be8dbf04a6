"""What limits the merges, besides their counts."""

from __future__ import annotations

from abc import ABC, abstractmethod
from array import array

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence


class Rule(ABC):
    """The merge loop asks `allows` about a pair of IDs, perhaps more than once, and calls `record` for each merge."""

    @abstractmethod
    def allows(self, left: int, right: int) -> bool: ...

    @abstractmethod
    def record(self, left: int, right: int) -> None: ...


class LengthRule(Rule):
    """No token is made of more than `longest` of the first `first_id` tokens."""

    def __init__(self, first_id: int, longest: int) -> None:
        self._lengths = array("I", [1]) * first_id
        self._longest = longest

    def allows(self, left: int, right: int) -> bool:
        return self._lengths[left] + self._lengths[right] <= self._longest

    def record(self, left: int, right: int) -> None:
        self._lengths.append(self._lengths[left] + self._lengths[right])


class SpellingRule(Rule):
    """The bytes of a new token pass all `tests`. `old_token` gives those of each ID below `first_id`."""

    def __init__(
        self, first_id: int, old_token: Callable[[int], bytes], tests: Sequence[Callable[[bytes], bool]]
    ) -> None:
        self._first_id, self._old_token, self._tests = first_id, old_token, tests
        self._new: list[bytes] = []

    def allows(self, left: int, right: int) -> bool:
        token = self._token(left) + self._token(right)
        return all(test(token) for test in self._tests)

    def record(self, left: int, right: int) -> None:
        self._new.append(self._token(left) + self._token(right))

    def _token(self, id: int) -> bytes:
        return self._old_token(id) if id < self._first_id else self._new[id - self._first_id]
