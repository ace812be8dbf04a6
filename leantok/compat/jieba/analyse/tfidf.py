"""Keywords by TF-IDF: frequent in this text, and rare in others."""

from __future__ import annotations

from collections import Counter

from leantok.compat import jieba
from leantok.compat.jieba import posseg
from leantok.compat.jieba.analyse.extractor import KeywordExtractor, heaviest
from leantok.words.lexicon.word_values import WordValues
from leantok.words.lexicon.wordlist import read_lines

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, MutableMapping
    from typing import Any

__all__ = ["TFIDF", "KeywordExtractor"]


class TFIDF(KeywordExtractor):
    """`idf_path` names a file of `word idf` lines, in place of jieba's own."""

    def __init__(self, idf_path: jieba.Path | None = None) -> None:
        super().__init__()
        self.tokenizer = jieba.dt
        self.postokenizer = posseg.dt
        self.idf_freq: MutableMapping[str, float]
        if idf_path:
            self.set_idf_path(idf_path)
        else:
            self.idf_freq = bundled = WordValues("zh.idf")
            self.median_idf = bundled.summary["median"]  # for words that have none

    def set_idf_path(self, idf_path: jieba.Path) -> None:
        self.idf_freq = _read_idf(idf_path)
        self.median_idf = sorted(self.idf_freq.values())[len(self.idf_freq) // 2]

    def extract_tags(
        self,
        sentence: str | bytes,
        topK: int | None = 20,
        withWeight: bool = False,
        allowPOS: Collection[str] = (),
        withFlag: bool = False,
    ) -> list[Any]:
        """The `topK` keywords. `allowPOS` keeps to those tags, and then `withFlag` gives pairs in place of words."""
        if not allowPOS:
            return heaviest(self._weights(self.tokenizer.lcut(sentence)), topK, withWeight)
        allowed = frozenset(allowPOS)
        pairs = [pair for pair in self.postokenizer.lcut(sentence) if pair.flag in allowed]
        if not withFlag:
            return heaviest(self._weights([pair.word for pair in pairs]), topK, withWeight)
        counts = Counter(pair for pair in pairs if self._may_be_keyword(pair.word))
        total = counts.total()
        weights = {pair: n * (self.idf_freq.get(pair.word, self.median_idf) / total) for pair, n in counts.items()}
        return heaviest(weights, topK, withWeight)

    def _weights(self, words: list[str]) -> dict[str, float]:
        """The common case, with neither a `Counter` nor calls of `_may_be_keyword`: they would double its time."""
        stop_words, idf, median = self.stop_words, self.idf_freq.get, self.median_idf
        counts: dict[str, int] = {}
        for word in words:
            if len(word) < 2:
                continue
            if word in counts:
                counts[word] += 1
            elif len(word.strip()) > 1 and word.lower() not in stop_words:
                counts[word] = 1
        total = sum(counts.values())
        return {word: count * (idf(word, median) / total) for word, count in counts.items()}


def _read_idf(path: jieba.Path) -> dict[str, float]:
    table = {}
    for number, line in enumerate(read_lines(path, "utf-8-sig"), 1):
        if line.strip():
            try:
                word, idf = line.strip().rsplit(None, 1)
                table[word] = float(idf)
            except ValueError:
                raise ValueError(f"{path}:{number}: expected a word and its IDF, not {line.strip()!r:.80}") from None
    if not table:
        raise ValueError(f"{path}: the IDF file is empty")
    return table
