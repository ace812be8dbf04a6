from array import array
from typing import final

from leantok.words.engine import Engine

@final
class LineWriter:
    def __new__(cls, engine: Engine, keep_whitespace: bool, separator: bytes | None) -> LineWriter: ...
    def write(self, data: bytes, ends: array[int]) -> bytes: ...

def word_ends(engine: Engine, data: bytes, passages: array[int]) -> array[int]: ...
