from collections.abc import Iterable

from leantok.words.engine import Engine

class RepairEngine(Engine):
    def __init__(self, inner: Engine, words: Iterable[tuple[str, int | None]] = ()) -> None: ...
