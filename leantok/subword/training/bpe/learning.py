"""From blocks of records to merges: in memory if they fit, and else from the disk."""

from __future__ import annotations

from leantok.subword.training.bpe.symbols import Symbols
from leantok.subword.training.budget import Budget, working_memory

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from leantok.subword.training.bpe.merging import Merges


def learn_merges(
    merges: Merges, blocks: Iterable[bytes], tokenized: bool, size: int, held: int, budget: Budget
) -> None:
    """Learn from blocks of records, whose chunks are bytes or, if `tokenized`, IDs.

    As symbols of the narrowest kind they take `size` bytes at most, and they free `held` bytes as they are read.
    """
    budget.require(working_memory(merges.next_id, merges.missing), "merging, beside what reading has left", held)
    capacity = size * merges.narrowest
    if capacity * 6 // 5 <= merges.room_for_chunks(budget.room(held)):
        symbols = Symbols(merges.narrowest, capacity)
        for block in blocks:
            symbols.add_block(block, tokenized)
        merges.learn(symbols, budget, peak=held)
    else:
        from leantok.subword.training.bpe.streaming import learn_from_disk

        learn_from_disk(merges, blocks, tokenized, budget)
