from collections.abc import Iterable, Sequence

from leantok.words.engine import Engine
from leantok.words.lexicon.entries import Entry

class RepairEngine(Engine):
    def __new__(
        cls, inner: Engine, words: Iterable[Entry] = (), scripts: Sequence[Sequence[str]] = (), hashtags: bool = False
    ) -> RepairEngine: ...
