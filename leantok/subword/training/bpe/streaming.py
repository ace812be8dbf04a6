"""Exact merging of chunks that do not fit in memory.

A pair never ranks ahead of the pair whose place it takes. So until the best pair has fallen to some rank, no merge can
cross a place whose pair is behind that rank, and the chunks may as well be cut there. The fragments that are left are
short, and most repeat. Each round therefore reads the symbols to find the best pairs, reads them again to count the
fragments of as many of those as fit, trains on the fragments in memory, and rewrites the symbols with what it learned.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from leantok._runtime.threads import ordered_map
from leantok.subword.training.bpe.fragments import Replay, cut_fragments
from leantok.subword.training.bpe.merging import Merges
from leantok.subword.training.bpe.pairs import PAIR_SIZE, PairTable
from leantok.subword.training.bpe.symbols import Symbols
from leantok.subword.training.budget import PER_THREAD, Budget, working_memory
from leantok.subword.training.counting.chunk_table import ChunkTable
from leantok.subword.training.counting.spill import SpillFile

BLOCK_TOKENS = 1 << 15
PER_TOKEN = 32  # bytes at most, to rewrite a block
LARGEST_ROOM = 1 << 31


class SymbolFile:
    """Blocks of symbols on disk."""

    def __init__(self, blocks: Iterable[Symbols]) -> None:
        self.footprint = self.tokens = self.longest = 0
        self._file = SpillFile(self._serialize(blocks))

    def _serialize(self, blocks: Iterable[Symbols]) -> Iterator[bytes]:
        for symbols in _coalesce(blocks):
            self.footprint += symbols.footprint
            self.tokens += symbols.tokens
            self.longest = max(self.longest, symbols.tokens)
            yield symbols.to_bytes()

    def __iter__(self) -> Iterator[Symbols]:
        return map(Symbols.from_bytes, self._file)

    def close(self) -> None:
        self._file.close()


def _coalesce(blocks: Iterable[Symbols]) -> Iterator[Symbols]:
    """`blocks`, joined where merging has made them small."""
    held = None
    for symbols in blocks:
        if held is not None and held.tokens + symbols.tokens <= 2 * BLOCK_TOKENS:
            held.absorb(symbols)
            continue
        if held is not None:
            yield held
        held = symbols
    if held is not None:
        yield held


def learn_from_disk(merges: Merges, blocks: Iterable[bytes], tokenized: bool, budget: Budget) -> None:
    """Learn from blocks of records by way of a temporary file, until what is left of them fits in memory."""
    file = SymbolFile(_load([block], merges, tokenized) for block in blocks)
    try:
        pairs = 16
        while merges.missing and file.footprint > merges.room_for_chunks(budget.room()):
            spare = budget.room() + budget.threads * PER_THREAD
            if file.longest * PER_TOKEN > spare:
                raise budget.refusal(file.longest * PER_TOKEN - spare + PER_THREAD, "for this text's longest chunk")
            first_id, done = merges.next_id, len(merges.ids)
            pairs = _learn_round(merges, file, budget, 4 * pairs)
            if len(merges.ids) == done or not merges.missing:
                return
            threads = min(budget.threads, max(spare // (2 * file.longest * PER_TOKEN), 1))
            old, file = file, _rewrite(file, Replay(merges.ids[done:], first_id), threads)
            old.close()
        symbols = Symbols(merges.narrowest, file.footprint)
        for block in file:
            symbols.absorb(block)
    finally:
        file.close()
    merges.learn(symbols, budget)


def _load(blocks: Iterable[bytes], merges: Merges, tokenized: bool = True) -> Symbols:
    symbols = Symbols(merges.narrowest)
    for block in blocks:
        symbols.add_block(block, tokenized)
    return symbols


def _learn_round(merges: Merges, file: SymbolFile, budget: Budget, pairs: int) -> int:
    """Learn at least one merge, if there is one, from the best `pairs` pairs or fewer. Returns how many were used."""
    room = min(budget.room(), LARGEST_ROOM)
    possible = min(file.tokens, (merges.next_id + 1) ** 2) * 4 // 3
    slots, best = merges.slots(file.tokens), None
    while best is None:
        table = PairTable(slots)
        table.take_census(file, min((room - working_memory(0, merges.missing) // 2) // PAIR_SIZE, possible))
        best = table.best(merges.rule)
        if best is None and table.cutoff == (0, 0):
            return pairs
        slots *= 2  # for the next try, if every pair was refused
    table.keep(pairs)
    fragments = _count_fragments(merges, file, table, budget.threads, merges.room_for_chunks(room))
    pairs, cutoff, missing = len(table), table.cutoff, merges.missing
    del table
    if fragments is not None:
        merges.learn(_load(fragments.blocks(consume=True), merges), budget, cutoff)
    if merges.missing == missing:
        merges.add(*best)
    return pairs


def _count_fragments(merges: Merges, file: SymbolFile, table: PairTable, threads: int, room: int) -> ChunkTable | None:
    """The fragments of `table`'s pairs, halving the pairs whenever they outgrow `room`; None if one is too many."""
    fragments, source = ChunkTable(), iter(file)

    def add(symbols: Symbols) -> None:
        fragments.add_block(cut_fragments(symbols, table))

    def until_full() -> Iterator[Symbols]:
        for symbols in source:
            yield symbols
            if fragments.footprint > room:
                return

    while True:
        for _ in ordered_map(add, until_full(), threads):
            pass
        if fragments.footprint <= room:
            return fragments
        while fragments.footprint > room * 3 // 4:
            if len(table) <= 1:
                return None
            table.keep(len(table) // 2)
            longer, fragments = fragments, ChunkTable()
            for block in longer.blocks(consume=True):
                add(_load([block], merges))


def _rewrite(file: SymbolFile, replay: Replay, threads: int) -> SymbolFile:
    def merged(symbols: Symbols) -> Symbols:
        replay.apply(symbols)
        packed = Symbols(symbols.narrowest, symbols.size)
        packed.absorb(symbols)
        return packed

    return SymbolFile(ordered_map(merged, file, threads))
