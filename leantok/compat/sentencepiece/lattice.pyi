from collections.abc import Callable

from _typeshed import ReadableBuffer

from leantok.subword.vocab.vocabulary import Vocabulary

class ScoredPieces:
    def __new__(
        cls, vocabulary: Vocabulary, scores: ReadableBuffer, roles: ReadableBuffer, unknown: int
    ) -> ScoredPieces: ...

class Lattice:
    def __new__(cls, pieces: ScoredPieces, text: str) -> Lattice: ...
    @property
    def length(self) -> int: ...
    def ending_at(self, end: int) -> list[tuple[int, int, float]]: ...
    def sample(self, power: float, uniform: Callable[[], float]) -> list[tuple[int, int]]: ...
