"""Word segmentation and byte-level BPE for Thai, Chinese, Japanese and Korean, in little memory.

Each name is imported at its first use, so a program pays only for what it calls.
"""

__version__ = "0.1.0"

TYPE_CHECKING = False
if TYPE_CHECKING:
    from leantok import chat as chat
    from leantok import compat as compat
    from leantok import hf as hf
    from leantok.bpe.tokenizer import Tokenizer as Tokenizer
    from leantok.bpe.training.counts import ChunkCounts as ChunkCounts
    from leantok.bpe.training.counts import count_chunks as count_chunks
    from leantok.bpe.training.train import train_bpe as train_bpe
    from leantok.corpus.readers import read_texts as read_texts
    from leantok.corpus.token_files import encode_files as encode_files
    from leantok.corpus.token_reader import TokenFile as TokenFile
    from leantok.corpus.wiki import clean_wiki as clean_wiki
    from leantok.corpus.wiki import read_wiki as read_wiki
    from leantok.words.analysis import Word as Word
    from leantok.words.dictionary import Dictionary as Dictionary
    from leantok.words.learned import SegmenterModel as SegmenterModel
    from leantok.words.learned import train_segmenter as train_segmenter
    from leantok.words.segmenter import Segmenter as Segmenter
    from leantok.words.segmenter import segment as segment
    from leantok.words.tcc import tcc as tcc
    from leantok.words.tcc import tcc_pos as tcc_pos
    from leantok.words.tcc import tcc_pos_array as tcc_pos_array
    from leantok.words.trie import Trie as Trie

_PACKAGES = ("chat", "compat", "hf")
_HOMES = {
    "ChunkCounts": "bpe.training.counts",
    "Dictionary": "words.dictionary",
    "Segmenter": "words.segmenter",
    "SegmenterModel": "words.learned",
    "TokenFile": "corpus.token_reader",
    "Tokenizer": "bpe.tokenizer",
    "Trie": "words.trie",
    "Word": "words.analysis",
    "clean_wiki": "corpus.wiki",
    "count_chunks": "bpe.training.counts",
    "encode_files": "corpus.token_files",
    "read_texts": "corpus.readers",
    "read_wiki": "corpus.wiki",
    "segment": "words.segmenter",
    "tcc": "words.tcc",
    "tcc_pos": "words.tcc",
    "tcc_pos_array": "words.tcc",
    "train_bpe": "bpe.training.train",
    "train_segmenter": "words.learned",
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
