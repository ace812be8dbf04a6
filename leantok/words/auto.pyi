from collections.abc import Callable, Sequence

from leantok.words.engine import Engine
from leantok.words.lexicon import Lexicon

def auto_engine(make: Callable[[str], Engine], words: Sequence[tuple[str, int | None]] = ()) -> AutoEngine: ...

class ScriptEngine(Engine):
    def __new__(cls, user_words: Lexicon | None = None) -> ScriptEngine: ...

class AutoEngine(Engine):
    def __new__(cls, make: Callable[[str], Engine], user_words: Lexicon | None) -> AutoEngine: ...
