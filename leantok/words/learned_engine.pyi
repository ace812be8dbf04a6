from leantok.words.engine import Engine
from leantok.words.learned_gaps import GapReader

class LearnedEngine(Engine):
    def __new__(cls, reader: GapReader, weights: memoryview, version: int) -> LearnedEngine: ...
