from leantok.words.engine import Engine
from leantok.words.lexicon.lexicon import Lexicon

class NewmmEngine(Engine):
    def __new__(cls, lexicon: Lexicon, join_numbers: bool = True, live: bool = False) -> NewmmEngine: ...
