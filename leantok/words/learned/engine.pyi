from leantok.words.engine import Engine
from leantok.words.learned.features import Weights
from leantok.words.learned.reader import GapReader

class LineEngine(Engine): ...

class LearnedEngine(LineEngine):
    def __new__(cls, reader: GapReader, weights: Weights) -> LearnedEngine: ...
