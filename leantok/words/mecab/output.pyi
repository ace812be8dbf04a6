from typing import Any, TypeVar

from leantok.words.mecab.search import MecabEngine

_Token = TypeVar("_Token", bound=Token)

class Token:
    surface: str
    white_space: str
    owner: Any
    @property
    def engine(self) -> MecabEngine: ...
    @property
    def number(self) -> int: ...

def tokens(engine: MecabEngine, string: str, token_class: type[_Token], owner: object = None) -> list[_Token]: ...
def listing(engine: MecabEngine, string: str, with_features: bool) -> str: ...
