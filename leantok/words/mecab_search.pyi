from leantok.words.engine import Engine
from leantok.words.lexicon import Lexicon
from leantok.words.mecab_dictionary import MecabDictionary

class MecabEngine(Engine):
    def __new__(cls, dictionary: MecabDictionary, user_words: Lexicon | None = None) -> MecabEngine: ...
