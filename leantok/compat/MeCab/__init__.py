"""mecab-python3's `MeCab` module: the best path, as text or as nodes."""

from __future__ import annotations

from leantok.compat.MeCab.nodes import (
    MECAB_BOS_NODE,
    MECAB_EON_NODE,
    MECAB_EOS_NODE,
    MECAB_NOR_NODE,
    MECAB_UNK_NODE,
    Node,
    Sentence,
)
from leantok.compat.MeCab.tagger import BaseTagger, DictionaryInfo, package_arguments, refuse_nbest

__all__ = [
    "MECAB_BOS_NODE",
    "MECAB_EON_NODE",
    "MECAB_EOS_NODE",
    "MECAB_NOR_NODE",
    "MECAB_SYS_DIC",
    "MECAB_UNK_DIC",
    "MECAB_UNK_NODE",
    "MECAB_USR_DIC",
    "VERSION",
    "DictionaryInfo",
    "Node",
    "Tagger",
]

VERSION = "0.996"  # of the MeCab whose answers these are; sacreBLEU puts it in its signature
MECAB_SYS_DIC, MECAB_USR_DIC, MECAB_UNK_DIC = range(3)


class Tagger(BaseTagger):
    """`rawargs` are MeCab's command line. Without `-d`, the dictionary is that of `unidic` or `unidic-lite`."""

    PACKAGES: tuple[str, ...] = ("unidic", "unidic_lite")

    def __init__(self, rawargs: str = "") -> None:
        super().__init__(package_arguments(*self.PACKAGES) + rawargs)

    def parse(self, text: str) -> str:
        """The words of `text` in the output format."""
        return self._write(text)

    def parseToNode(self, text: str) -> Node:
        """The node before the first word. `next` leads through the words to one after the last, and then to None."""
        return Sentence(self._engine, self._settings, text).nodes[0]

    def dictionary_info(self) -> DictionaryInfo:
        return self._info

    @staticmethod
    def version() -> str:
        return VERSION

    parseToString = parse
    parseNBest = parseNBestInit = refuse_nbest
