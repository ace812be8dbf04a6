from array import array
from typing import final

from leantok.subword.training.bpe.pairs import PairTable
from leantok.subword.training.bpe.symbols import Symbols

def cut_fragments(symbols: Symbols, table: PairTable) -> bytes: ...

@final
class Replay:
    def __init__(self, merges: array[int], first_id: int) -> None: ...
    def apply(self, symbols: Symbols) -> None: ...
