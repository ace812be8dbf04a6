"""What saved counts and spilled ones have in common."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence


class BlockFile(Sequence[bytes]):
    """Blocks of bytes in a file, each read when it is asked for."""

    offsets: Sequence[int]  # where each block starts, and the last one ends

    @abstractmethod
    def read(self, start: int, stop: int) -> bytes:
        """A range of the bytes of all blocks."""

    @property
    def size(self) -> int:
        return self.offsets[-1]

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, number: int) -> bytes:  # type: ignore[override]  # no slices
        return self.read(self.offsets[number], self.offsets[number + 1])
