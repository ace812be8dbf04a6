from _typeshed import ReadableBuffer

from leantok.words.learned.engine import LineEngine
from leantok.words.lexicon.lexicon import Lexicon

class RowEngine(LineEngine):
    def __new__(
        cls, entries: ReadableBuffer, dictionary: Lexicon | None, words: Lexicon | None = None
    ) -> RowEngine: ...
    @property
    def templates(self) -> int: ...
    def describe(self, text: str) -> tuple[bytes, bytes]: ...
