from collections.abc import Iterator

from leantok.subword.models.model import Model, Scratch

class MissingByte:
    REFUSED: int
    DROPPED: int
    UNKNOWN: int
    FUSED_UNKNOWN: int

class BpeScratch(Scratch): ...

class Bpe(Model):
    @property
    def joined_letters(self) -> memoryview | None: ...
    @property
    def missing_byte(self) -> tuple[int, int]: ...
    @property
    def has_whole_tokens(self) -> bool: ...
    @property
    def byte_fallback(self) -> bool: ...
    def merges(self) -> Iterator[tuple[bytes, bytes, int]]: ...
