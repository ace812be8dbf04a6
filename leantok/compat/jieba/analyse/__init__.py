"""`jieba.analyse`: the keywords of a text."""

from __future__ import annotations

from leantok.compat.jieba.analyse.textrank import TextRank
from leantok.compat.jieba.analyse.tfidf import TFIDF

TYPE_CHECKING = False
if TYPE_CHECKING:
    from leantok.compat.jieba import Path

default_tfidf = TFIDF()
default_textrank = TextRank()
extract_tags = tfidf = default_tfidf.extract_tags  # as in jieba, two of these names hide their modules
textrank = default_textrank.textrank
set_idf_path = default_tfidf.set_idf_path


def set_stop_words(stop_words_path: Path) -> None:
    """Add the lines of a UTF-8 file to the words that neither method takes."""
    for extractor in default_tfidf, default_textrank:
        extractor.set_stop_words(stop_words_path)


def __getattr__(name: str) -> object:
    if name != "ChineseAnalyzer":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from leantok.compat.jieba.analyse.analyzer import ChineseAnalyzer

    return ChineseAnalyzer
