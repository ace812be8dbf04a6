from array import array

from leantok.words.engine import Engine

def word_ends(engine: Engine, data: bytes, passages: array[int]) -> array[int]: ...
