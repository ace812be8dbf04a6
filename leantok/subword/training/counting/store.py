"""Where chunk counts are kept: a table in memory, and sorted runs on the disk."""

from __future__ import annotations

from _thread import allocate_lock

from leantok.subword.training.counting.chunk_table import ChunkTable
from leantok.subword.training.counting.records import merge_runs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from leantok.subword.training.budget import Budget
    from leantok.subword.training.counting.blocks import BlockFile

MAX_RUNS = 16  # each takes a block of memory while they are merged


class CountStore:
    """A chunk's count is the sum over `table` and `runs`. The table goes to the disk when it outgrows `room`."""

    def __init__(self) -> None:
        self.table = ChunkTable()
        self.runs: list[BlockFile] = []
        self.room: int | None = None
        self._lock = allocate_lock()

    def parts(self) -> tuple[ChunkTable, list[BlockFile]]:
        """The table and the runs, as they are at one moment."""
        with self._lock:
            return self.table, self.runs

    @property
    def text_size(self) -> int:
        """The bytes of all chunks, with one more for each, at most."""
        table, runs = self.parts()
        return table.text_size + sum(run.size for run in runs)

    def sorted_blocks(self) -> Iterator[bytes]:
        """All records, as one run."""
        table, runs = self.parts()
        return merge_runs([*runs, *table.runs()])

    def blocks(self, consume: bool = False) -> Iterator[bytes]:
        """Blocks of records with each chunk once. `consume` frees the table as they are read."""
        table, runs = self.parts()
        if not runs:
            return table.blocks(consume)
        return iter(runs[0]) if len(runs) == 1 and not len(table) else self.sorted_blocks()

    def add(self, chunk: bytes, count: int) -> None:
        with self._lock:
            self.table.add(chunk, count)
            if self.is_full():
                self.spill()

    def add_blocks(self, blocks: Iterable[bytes], weight: int = 1) -> None:
        for block in blocks:
            with self._lock:
                self.table.add_block(block, weight)
                if self.is_full():
                    self.spill()

    def fit(self, budget: Budget) -> None:
        """Give the table what is left of `budget`, which shrinks as readers and dictionaries take their part."""
        if budget.limit is not None:
            self.room = budget.room(self.table.resident)

    def is_full(self) -> bool:
        return self.room is not None and self.table.footprint > self.room

    def spill(self) -> None:
        """Move the table to the disk, as one more run. No thread may be adding to it."""
        from leantok.subword.training.counting.spill import SpillFile

        if len(self.table):
            self.table, self.runs = ChunkTable(), [*self.runs, SpillFile(merge_runs(self.table.runs()))]
        if len(self.runs) == MAX_RUNS:
            runs = sorted(self.runs, key=len)
            self.runs = [*runs[MAX_RUNS // 2 :], SpillFile(merge_runs(runs[: MAX_RUNS // 2]))]
