from collections.abc import Sequence
from typing import TypeAlias, final

from leantok.words.mecab.dictionary import MecabDictionary

_Ids: TypeAlias = tuple[int, int, int, int]

@final
class UserWords:
    def __new__(cls, dictionary: MecabDictionary) -> UserWords: ...
    def add(self, surface: str, lexemes: Sequence[tuple[_Ids, str, int, bool, Sequence[tuple[str, str]]]]) -> None: ...
