from collections.abc import Callable
from typing import final

from leantok.bpe.training.symbols import Symbols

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
        accept: Callable[[int, int], bool] | None = None,
    ) -> None: ...
    def learn(self, count: int) -> bytes: ...
