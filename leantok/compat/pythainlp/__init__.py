"""PyThaiNLP 5.4.1's word segmentation: put `leantok.compat.` before `pythainlp` in an import."""

from leantok.compat.pythainlp import tcc, tcc_p
from leantok.compat.pythainlp.corpus import thai_words
from leantok.compat.pythainlp.tokenize import Tokenizer, subword_tokenize, word_dict_trie, word_tokenize
from leantok.compat.pythainlp.util import Trie, dict_trie

__version__ = "5.4.1"  # of the original
__all__ = [
    "Tokenizer",
    "Trie",
    "dict_trie",
    "subword_tokenize",
    "tcc",
    "tcc_p",
    "thai_words",
    "word_dict_trie",
    "word_tokenize",
]
