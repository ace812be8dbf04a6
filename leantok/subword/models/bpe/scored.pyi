from leantok.subword.models.model import Model, Scratch
from leantok.subword.vocab.vocabulary import Vocabulary

NO_RANK: int

class ScoredScratch(Scratch): ...

class ScoredBpe(Model):
    @property
    def unknown(self) -> int: ...
    @property
    def byte_fallback(self) -> bool: ...

def derive_tables(vocabulary: Vocabulary) -> dict[str, bytearray]: ...
