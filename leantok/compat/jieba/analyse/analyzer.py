"""jieba's analyzer for the Whoosh search library, which must be installed."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from typing import Any

from whoosh import analysis
from whoosh.lang.porter import stem

from leantok.compat import jieba

ENGLISH = "a an and are as at be by can for from have if in is it may not of on or tbd that the this to us we when will"
STOP_WORDS = frozenset(f"{ENGLISH} with yet you your 的 了 和".split())


class ChineseTokenizer(analysis.Tokenizer):
    """The words of search mode, without single characters that are not Han."""

    def __call__(self, text: str, **kargs: Any) -> Iterator[Any]:
        token = analysis.Token()  # Whoosh expects one object, changed for each word
        for word, start, end in jieba.tokenize(text, "search"):
            if len(word) > 1 or "\u4e00" <= word <= "\u9fd5":
                vars(token).update(text=word, original=word, pos=start, startchar=start, endchar=end)
                yield token


def ChineseAnalyzer(
    stoplist: Collection[str] = STOP_WORDS,
    minsize: int = 1,
    stemfn: Callable[[str], str] = stem,
    cachesize: int = 50000,
) -> Any:
    """Words in lower case, without stop words, and stemmed."""
    words = ChineseTokenizer() | analysis.LowercaseFilter() | analysis.StopFilter(stoplist, minsize)
    return words | analysis.StemFilter(stemfn, cachesize=cachesize)
