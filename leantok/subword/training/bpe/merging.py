"""The merges of a training, and the memory that the merge loop gets."""

from __future__ import annotations

from array import array

from leantok.subword.training.bpe.merger import Merger
from leantok.subword.training.bpe.symbols import MAX_SIZE, Symbols
from leantok.subword.training.budget import MIB, Budget, working_memory

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from leantok.subword.training.bpe.rules import Rule

MERGES_AT_ONCE = 64  # between two updates of the progress bar
LIST_SHARE = 12  # lists get one byte for so many of the symbols: growing with those keeps the number of scans constant
AMPLE_LISTS = MIB  # what they get beside few symbols, if there is room
EARLY_TABLES = MIB // 2  # what the tables and the heap take until the symbols are first packed


class Merges:
    """The merges of one training, as they are learned: `wanted` at most, of which the first gets the ID `first_id`.

    A `rule` may refuse a merge. `advance` is told of progress.
    """

    def __init__(
        self,
        first_id: int,
        wanted: int,
        rule: Rule | None = None,
        advance: Callable[[int], object] = lambda _: None,
    ) -> None:
        self.ids = array("I")  # left, right, left, right, ...
        self.rule = rule
        self.narrowest = 1 if first_id + wanted <= 1 << 16 else 2  # the bytes that a token starts with
        self._first_id, self._wanted, self._advance = first_id, wanted, advance

    @property
    def next_id(self) -> int:
        return self._first_id + len(self.ids) // 2

    @property
    def missing(self) -> int:
        return self._wanted - len(self.ids) // 2

    def extend(self, ids: array[int]) -> None:
        self.ids += ids
        self._advance(len(ids) // 2)

    def add(self, left: int, right: int) -> None:
        """Make one merge that no merge loop has made."""
        if self.rule is not None:
            self.rule.record(left, right)
        self.extend(array("I", (left, right)))

    def sizes(self, old_size: Callable[[int], int]) -> array[int]:
        """The bytes of each new token, given those of the IDs before the first."""
        sizes, first = array("Q"), self._first_id
        for left, right in zip(self.ids[::2], self.ids[1::2], strict=True):
            left_size = old_size(left) if left < first else sizes[left - first]
            sizes.append(left_size + (old_size(right) if right < first else sizes[right - first]))
        return sizes

    def slots(self, tokens: int) -> int:
        """The size of a pair table for what is missing, from chunks with so many tokens in all."""
        # With under three slots for each merge, real text may need a second census, which only a small one can afford.
        return min(2 * self.missing + min(self.missing, tokens // 256) + 8192, 2 * tokens)

    def room_for_chunks(self, room: int) -> int:
        """The most that symbols may take of `room`, beside the tables and the smallest pool that is worth having."""
        return min((room - working_memory(self.next_id, self.missing)) * 7 // 8, MAX_SIZE)

    def learn(self, symbols: Symbols, budget: Budget, cutoff: tuple[int, int] = (0, 0), peak: int = 0) -> None:
        """Go on merging `symbols`, which are used up, down to the rank `cutoff`. Counting took `peak` bytes before."""
        size = symbols.footprint
        allowed = budget.room(size) - working_memory(self.next_id, self.missing)
        no_new_peak = min(peak - EARLY_TABLES, size + size // 4)
        ample = max(size + min(size // 2, AMPLE_LISTS), no_new_peak)
        room = max(size + size // LIST_SHARE, min(ample, allowed))
        slots = self.slots(symbols.tokens)
        merger = Merger(symbols, self.next_id, self.missing, room, slots, cutoff, self.rule, budget.threads)
        while ids := merger.learn(MERGES_AT_ONCE):
            self.extend(array("I", ids))
