from collections.abc import Callable, Sequence
from typing import Any

from leantok.words.engine import Engine
from leantok.words.lexicon.entries import Entry
from leantok.words.lexicon.lexicon import Lexicon

UNCUT_SCRIPTS: tuple[str, ...]

class ScriptEngine(Engine):
    def __new__(cls, user_words: Lexicon | None = None) -> ScriptEngine: ...

class AutoEngine(Engine):
    def __new__(
        cls,
        languages: Sequence[Any],
        make: Callable[[Any], Engine],
        make_learned: Callable[[Any], Engine],
        words: Sequence[Entry] = (),
    ) -> AutoEngine: ...
