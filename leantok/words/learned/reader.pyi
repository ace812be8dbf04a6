from typing import final

from leantok.words.engine import Engine
from leantok.words.lexicon.lexicon import Lexicon

@final
class GapReader:
    def __new__(cls, lexicon: Lexicon, engine: Engine | None, joins_spaces: bool) -> GapReader: ...
