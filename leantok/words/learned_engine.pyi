from leantok.words.engine import Engine
from leantok.words.learned_gaps import GapReader

class LearnedEngine(Engine):
    def __init__(self, reader: GapReader, weights: memoryview) -> None: ...
