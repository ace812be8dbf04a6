"""fugashi's taggers, and its nodes with named features."""

from __future__ import annotations

from collections import namedtuple
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import Any

from leantok.compat.MeCab.nodes import MECAB_UNK_NODE, Morpheme
from leantok.compat.MeCab.tagger import BaseTagger, DictionaryInfo, package_arguments, refuse_nbest
from leantok.words.mecab.features import Features
from leantok.words.mecab.output import tokens
from leantok.words.mecab.search import MecabEngine

CACHED = 8192  # lexemes whose features a tagger keeps

# UniDic's names for its columns. Its releases differ after the seventeenth.
_SHARED = "pos1 pos2 pos3 pos4 cType cForm lForm lemma orth pron orthBase pronBase goshu iType iForm fType fForm"
_KANA = "kana kanaBase form formBase"
UnidicFeatures17 = namedtuple("UnidicFeatures17", _SHARED)  # type: ignore[misc]
UnidicFeatures26 = namedtuple(  # type: ignore[misc]
    "UnidicFeatures26", f"{_SHARED} {_KANA} iConType fConType aType aConType aModeType"
)
UnidicFeatures29 = namedtuple(  # type: ignore[misc]
    "UnidicFeatures29", f"{_SHARED} iConType fConType type {_KANA} aType aConType aModType lid lemma_id"
)
UNIDIC_FEATURES = {17: UnidicFeatures17, 26: UnidicFeatures26, 29: UnidicFeatures29}


def make_tuple(*fields: str | None) -> tuple[str | None, ...]:
    return fields


def create_feature_wrapper(name: str, fields: str | Sequence[str], default: object = None) -> type:
    """A named tuple for `GenericTagger`. The fields that an unknown word lacks are None."""
    names = fields.replace(",", " ").split() if isinstance(fields, str) else fields
    return namedtuple(name, names, defaults=[default] * len(names))


class Node(Morpheme):
    """A word. Unlike fugashi's, it stays valid after the tagger's next call. Its `owner` makes its features."""

    __slots__ = ()

    @property
    def feature(self) -> Any:
        return self.owner(self.number)

    @property
    def feature_raw(self) -> str:
        return self.engine.line(self.number)

    @property
    def is_unk(self) -> bool:
        return self.stat == MECAB_UNK_NODE

    def __repr__(self) -> str:
        return self.surface


class UnidicNode(Node):
    __slots__ = ()

    @property
    def pos(self) -> str:
        """The four levels of the part of speech, with commas between them."""
        return ",".join(map(str, self.feature[:4]))


class GenericTagger(BaseTagger):
    """`args` are MeCab's command line. `wrapper` is called with the fields of a word, and gives its `feature`."""

    _node_class = Node

    def __init__(self, args: str = "", wrapper: Callable[..., Any] = make_tuple, quiet: bool = False) -> None:
        super().__init__(args)
        self._wrap_with(wrapper)

    def _wrap_with(self, wrapper: Callable[..., Any]) -> None:
        is_immutable = wrapper is make_tuple or hasattr(wrapper, "_fields")  # only then may words share the result
        features = partial(_wrapped, self._engine, wrapper)
        self._features = lru_cache(CACHED)(features) if is_immutable else features

    def parse(self, text: str) -> str:
        """The words of `text` in the output format, without the whitespace at its end."""
        return self._write(text).rstrip()

    def parseToNodeList(self, text: str) -> list[Any]:
        """A node for each word of `text`."""
        return tokens(self._engine, text, self._node_class, self._features)

    def __call__(self, text: str) -> list[Any]:
        return self.parseToNodeList(text)

    @property
    def dictionary_info(self) -> list[dict[str, Any]]:
        """The system dictionary, then the user's."""
        infos = []
        info: DictionaryInfo | None = self._info
        while info:
            infos.append({key: getattr(info, key) for key in ("filename", "charset", "size", "version")})
            info = info.next
        return infos

    nbest = nbestToNodeList = refuse_nbest


class Tagger(GenericTagger):
    """The tagger for UniDic: that of `unidic` or `unidic-lite`, unless `arg` has `-d`."""

    _node_class = UnidicNode

    def __init__(self, arg: str = "") -> None:
        super().__init__(package_arguments("unidic", "unidic_lite") + arg)
        count = len(self("日本")[0].feature)
        if count not in UNIDIC_FEATURES:
            raise RuntimeError(f"the dictionary has {count} features, so it is no UniDic; use GenericTagger")
        self._wrap_with(UNIDIC_FEATURES[count])


def _wrapped(engine: MecabEngine, wrapper: Callable[..., Any], number: int) -> Any:
    fields = Features.parse(engine.line(number))
    return wrapper(*fields, *[None] * (len(getattr(wrapper, "_fields", ())) - len(fields)))
