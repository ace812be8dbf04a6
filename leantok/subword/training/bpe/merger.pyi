from typing import final

from leantok.subword.training.bpe.rules import Rule
from leantok.subword.training.bpe.symbols import Symbols

@final
class Merger:
    scans: int
    censuses: int
    def __init__(
        self,
        symbols: Symbols,
        first_id: int,
        wanted: int,
        room: int,
        slots: int,
        cutoff: tuple[int, int] = ...,
        rule: Rule | None = None,
        threads: int = 1,
        part_size: int = ...,
    ) -> None: ...
    def learn(self, count: int) -> bytes: ...
