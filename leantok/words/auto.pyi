from collections.abc import Callable, Sequence

from leantok.words.engine import Engine
from leantok.words.lexicon import Lexicon

def auto_engine(make: Callable[[str], Engine], words: Sequence[tuple[str, int | None]] = ()) -> AutoEngine: ...

class ScriptEngine(Engine):
    def __init__(self, user_words: Lexicon | None = None) -> None: ...

class AutoEngine(Engine):
    def __init__(self, make: Callable[[str], Engine], user_words: Lexicon | None) -> None: ...
