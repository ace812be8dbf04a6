from collections.abc import Callable
from typing import final

from leantok.words.engine import Engine
from leantok.words.lexicon.lexicon import Lexicon

@final
class TagModel:
    def likeliest_tag(self, word: str) -> str: ...

@final
class TaggingEngine(Engine):
    def __new__(
        cls, lexicon: Lexicon, model: TagModel, tag_of: Callable[[str, str], str], hmm: bool = True, live: bool = False
    ) -> TaggingEngine: ...
