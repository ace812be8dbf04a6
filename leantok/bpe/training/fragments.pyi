from array import array
from typing import final

from leantok.bpe.training.pairs import PairTable
from leantok.bpe.training.symbols import Symbols

def cut_fragments(symbols: Symbols, table: PairTable) -> bytes: ...

@final
class Replay:
    def __init__(self, merges: array[int], first_id: int) -> None: ...
    def apply(self, symbols: Symbols) -> None: ...
