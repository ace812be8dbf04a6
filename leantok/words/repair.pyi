from collections.abc import Iterable

from leantok.words.engine import Engine

class RepairEngine(Engine):
    def __new__(cls, inner: Engine, words: Iterable[tuple[str, int | None]] = ()) -> RepairEngine: ...
