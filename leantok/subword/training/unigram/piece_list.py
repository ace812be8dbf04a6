"""Pieces in a tenth of the memory of a list, which would be the peak of a training."""

from __future__ import annotations

from array import array
from collections.abc import Iterator, Sequence

from leantok.subword.models.pieces import Piece


class PieceList(Sequence[Piece]):
    def __init__(self) -> None:
        self._spellings = bytearray()
        self._offsets = array("Q", [0])  # where each spelling starts, and the last one ends
        self._scores = array("f")
        self._roles = bytearray()

    def append(self, piece: Piece) -> None:
        self._spellings += piece.spelling.encode()
        self._offsets.append(len(self._spellings))
        self._scores.append(piece.score)
        self._roles.append(piece.role)

    def __len__(self) -> int:
        return len(self._roles)

    def __getitem__(self, number: int) -> Piece:  # type: ignore[override]  # no slices
        return Piece(self._spelling(range(len(self))[number]), self._scores[number], self._roles[number])

    def __iter__(self) -> Iterator[Piece]:
        return map(Piece, map(self._spelling, range(len(self))), self._scores, self._roles)

    def _spelling(self, number: int) -> str:
        return self._spellings[self._offsets[number] : self._offsets[number + 1]].decode()
