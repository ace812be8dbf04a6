"""From blocks of records to merges, in memory if they fit."""

from __future__ import annotations

from array import array

from leantok.bpe.training.budget import MIB, PER_MERGE, PER_OLD_TOKEN, Budget
from leantok.bpe.training.merger import Merger
from leantok.bpe.training.symbols import MAX_SIZE, Symbols

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from leantok.bpe.training.extension import Extension

MERGES_AT_ONCE = 64  # between two updates of the progress bar


class Merges:
    """The merges of one training, as they are learned: `wanted` at most, of which the first gets the ID `first_id`.

    With an `extension`, the chunks are IDs of its base, and it may refuse a merge. `advance` is told of progress.
    """

    def __init__(
        self,
        first_id: int,
        wanted: int,
        extension: Extension | None = None,
        advance: Callable[[int], object] = lambda _: None,
    ) -> None:
        self.ids = array("I")  # left, right, left, right, ...
        self.extension = extension
        self.accept = None if extension is None else extension.accept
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
        if self.extension is not None:
            self.extension.record(ids)
        self._advance(len(ids) // 2)

    def slots(self, tokens: int) -> int:
        """The size of a pair table for what is missing, from chunks with so many tokens in all."""
        # With under three slots for each merge, real text may need a second census, which only a small one can afford.
        return min(2 * self.missing + min(self.missing, tokens // 256) + 8192, 2 * tokens)

    def room_for_chunks(self, room: int) -> int:
        """The most that symbols may take of `room`, beside the tables and the smallest pool that is worth having."""
        return min((room - working_memory(self.next_id, self.missing)) * 7 // 8, MAX_SIZE)

    def learn(self, symbols: Symbols, budget: Budget, cutoff: tuple[int, int] = (0, 0)) -> None:
        """Go on merging `symbols`, which are used up, down to the rank `cutoff`."""
        least = symbols.footprint * 9 // 8  # lists that grow with the text keep the number of scans constant
        allowed = budget.room(symbols.footprint) - working_memory(self.next_id, self.missing)
        room = max(least, min(least + MIB, allowed))
        merger = Merger(symbols, self.next_id, self.missing, room, self.slots(symbols.tokens), cutoff, self.accept)
        while ids := merger.learn(MERGES_AT_ONCE if self.extension is None else 1):
            self.extend(array("I", ids))


def working_memory(first_id: int, wanted: int) -> int:
    """What the merge loop needs beside its chunks and lists."""
    return PER_OLD_TOKEN * first_id + PER_MERGE * wanted


def learn_merges(merges: Merges, blocks: Iterable[bytes], size: int, held: int, budget: Budget) -> None:
    """Learn from blocks of records with about `size` bytes of chunks, which free `held` bytes as they are read."""
    tokenized = merges.extension is not None
    capacity = size * (3 if tokenized else merges.narrowest)
    if capacity * 6 // 5 <= merges.room_for_chunks(budget.room(held)):
        symbols = Symbols(merges.narrowest, capacity)
        for block in blocks:
            symbols.add_block(block, tokenized)
        merges.learn(symbols, budget)
    else:
        from leantok.bpe.training.streaming import learn_from_disk

        learn_from_disk(merges, blocks, tokenized, budget)
