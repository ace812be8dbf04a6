from leantok.words.engine import Engine
from leantok.words.lexicon import Lexicon

class GapReader:
    def __init__(self, lexicon: Lexicon, engine: Engine | None, joins_spaces: bool) -> None: ...
