"""PyThaiNLP 5.4.1's word segmentation: put `leantok.compat.` before `pythainlp` in an import."""

from leantok.compat.pythainlp import tcc, tcc_p
from leantok.compat.pythainlp.corpus import thai_words
from leantok.compat.pythainlp.tokenize import Tokenizer, word_dict_trie, word_tokenize
from leantok.compat.pythainlp.util import Trie, dict_trie

__all__ = ["Tokenizer", "Trie", "dict_trie", "tcc", "tcc_p", "thai_words", "word_dict_trie", "word_tokenize"]
