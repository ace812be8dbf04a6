"""Word segmentation and byte-level BPE for Thai, Chinese, Japanese and Korean, in little memory.

Each name is imported at its first use, so a program pays only for what it calls.
"""

import sys

__version__ = "0.2.0"

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec

    from leantok import chat as chat
    from leantok import compat as compat
    from leantok import hf as hf
    from leantok.corpus.readers.texts import read_texts as read_texts
    from leantok.corpus.token_files.reading import TokenFile as TokenFile
    from leantok.corpus.token_files.writing import encode_files as encode_files
    from leantok.corpus.token_files.writing import encode_texts as encode_texts
    from leantok.corpus.wiki.articles import clean_wiki as clean_wiki
    from leantok.corpus.wiki.articles import read_wiki as read_wiki
    from leantok.subword.tokenizer import Tokenizer as Tokenizer
    from leantok.subword.training.bpe.train import train_bpe as train_bpe
    from leantok.subword.training.counting.counts import ChunkCounts as ChunkCounts
    from leantok.subword.training.counting.counts import count_chunks as count_chunks
    from leantok.subword.training.unigram.options import UnigramOptions as UnigramOptions
    from leantok.subword.training.unigram.train import train_unigram as train_unigram
    from leantok.words.analysis import Word as Word
    from leantok.words.learned.model import SegmenterModel as SegmenterModel
    from leantok.words.learned.training import train_segmenter as train_segmenter
    from leantok.words.lexicon.dictionary import Dictionary as Dictionary
    from leantok.words.lexicon.entries import Entry as Entry
    from leantok.words.lexicon.trie import Trie as Trie
    from leantok.words.segmenter import Segmenter as Segmenter
    from leantok.words.segmenter import segment as segment
    from leantok.words.thai.tcc import tcc as tcc
    from leantok.words.thai.tcc import tcc_pos as tcc_pos
    from leantok.words.thai.tcc import tcc_pos_array as tcc_pos_array
    from leantok.words.word_files import read_words as read_words

_PACKAGES = ("chat", "compat", "hf")
_HOMES = {
    "ChunkCounts": "subword.training.counting.counts",
    "Dictionary": "words.lexicon.dictionary",
    "Entry": "words.lexicon.entries",
    "Segmenter": "words.segmenter",
    "SegmenterModel": "words.learned.model",
    "TokenFile": "corpus.token_files.reading",
    "Tokenizer": "subword.tokenizer",
    "Trie": "words.lexicon.trie",
    "UnigramOptions": "subword.training.unigram.options",
    "Word": "words.analysis",
    "clean_wiki": "corpus.wiki.articles",
    "count_chunks": "subword.training.counting.counts",
    "encode_files": "corpus.token_files.writing",
    "encode_texts": "corpus.token_files.writing",
    "read_texts": "corpus.readers.texts",
    "read_wiki": "corpus.wiki.articles",
    "read_words": "words.word_files",
    "segment": "words.segmenter",
    "tcc": "words.thai.tcc",
    "tcc_pos": "words.thai.tcc",
    "tcc_pos_array": "words.thai.tcc",
    "train_bpe": "subword.training.bpe.train",
    "train_segmenter": "words.learned.training",
    "train_unigram": "subword.training.unigram.train",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name in _PACKAGES:
        return __import__(f"leantok.{name}", fromlist=["__name__"])
    if name not in _HOMES:
        raise AttributeError(f"module 'leantok' has no attribute {name!r}")
    value = globals()[name] = getattr(__import__(f"leantok.{_HOMES[name]}", fromlist=[name]), name)
    return value


def __dir__() -> list[str]:
    return sorted([*_HOMES, *_PACKAGES, "__version__"])


class _MovedModules:
    """The last resort of `import`, for the modules that old pickles name."""

    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> "ModuleSpec | None":
        if not name.startswith(("leantok.", "leantok_train.")):
            return None
        from leantok._moved import spec_of

        return spec_of(name)


sys.meta_path.append(_MovedModules)
