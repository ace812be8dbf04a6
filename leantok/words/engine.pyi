from collections.abc import Sequence

class Engine:
    def features(self, text: str, ends: Sequence[int]) -> list[tuple[str, ...]]: ...
