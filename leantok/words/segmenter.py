"""The public face of segmentation: choosing an engine, and the forms that its answer takes."""

from __future__ import annotations

import os

from leantok.words.entries import checked_entries
from leantok.words.tokens import Cutter, blocks_of, join_blocks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array
    from collections.abc import Iterable
    from typing import Any

    from leantok.words.analysis import Word
    from leantok.words.dictionary import Dictionary
    from leantok.words.engine import Engine
    from leantok.words.entries import Entry, WordSource

    Path = str | os.PathLike[str]

DEFAULT_ENGINES = {"th": "newmm", "zh": "jieba", "ja": "mecab", "ko": "mecab"}
ENGINES = ("newmm", "jieba", "mecab", "learned")
BLOCK_SIZE = 1 << 16  # characters that a thread of `segment_batch` takes at a time


class Segmenter:
    """Cuts text into words. It never changes, so threads and forked processes can share one.

    `lang` is "th", "zh", "ja", "ko", or "auto" for mixed text. `engine` is the language's established one unless it
    is "learned", which takes a `model`. `dictionary` replaces the default word list: a `Dictionary`, a path or
    words (for MeCab, a folder). `words` adds to it: words, (word, frequency) pairs or the path of a word list.
    `repair` mends the known faults of the established engines.
    """

    __slots__ = ("__weakref__", "_arguments", "_cutter")

    def __init__(
        self,
        lang: str = "auto",
        *,
        engine: str | None = None,
        dictionary: Dictionary | Path | WordSource | None = None,
        words: Path | WordSource = (),
        model: Any = None,
        keep_whitespace: bool = True,
        repair: bool = False,
    ) -> None:
        if isinstance(model, (str, os.PathLike)):
            from leantok.words.learned import SegmenterModel

            model = SegmenterModel.load(model)
        lang, engine = _checked_choice(lang, engine, dictionary, model)
        if dictionary is not None and engine != "mecab":
            from leantok.words.dictionary import as_dictionary

            dictionary = as_dictionary(dictionary)
        elif isinstance(dictionary, (str, os.PathLike)):
            dictionary = os.path.abspath(dictionary)  # so that a pickle works from another folder
        self.__setstate__((lang, engine, dictionary, _as_entries(words), model, keep_whitespace, repair))

    def __getstate__(self) -> tuple[Any, ...]:
        return self._arguments

    def __setstate__(self, arguments: tuple[Any, ...]) -> None:
        lang, name, dictionary, entries, model, keep_whitespace, repair = self._arguments = arguments
        engine = _make_engine(lang, name, dictionary, entries, model)
        if (repair and name != "learned") or (lang, name) == ("auto", "learned"):  # a learned engine repairs itself
            from leantok.words.repair import RepairEngine

            engine = RepairEngine(engine, entries)
        self._cutter = Cutter(engine, keep_whitespace)

    def __repr__(self) -> str:
        lang, engine, *_ = self._arguments
        return f"<Segmenter {lang}{f', {engine}' if engine else ''}>"

    @property
    def lang(self) -> str:
        """The language that it cuts, or "auto"."""
        return self._arguments[0]

    @property
    def engine(self) -> Engine:
        """The native engine, for kernels that cut text without the GIL."""
        return self._cutter.engine

    def segment(self, text: str) -> list[str]:
        """The tokens of `text`. With whitespace kept, they join back to it."""
        return self._cutter.segment(text)

    def spans(self, text: str) -> list[tuple[int, int]]:
        """The (start, end) of each token, in code points."""
        return self._cutter.spans(text)

    def boundaries(self, text: str) -> array[int]:
        """The end offset of each token, with no object made per token."""
        return self._cutter.boundaries(text)

    def segment_batch(self, texts: Iterable[str], *, threads: int | None = None) -> list[list[str]]:
        """The tokens of each of `texts`, cut on `threads` threads (None: every CPU that the process may use)."""
        from leantok._native.threads import ordered_map, thread_count

        if isinstance(texts, str):
            raise TypeError("texts must be an iterable of texts, not one str; use segment() for that")
        threads = thread_count(threads)
        blocks = list(blocks_of(texts, BLOCK_SIZE))
        return join_blocks(ordered_map(self._cutter.segment_all, blocks, min(threads, len(blocks) or 1)))

    def analyze(self, text: str) -> list[Word]:
        """Each token with its offsets and, from a MeCab dictionary, its features."""
        from bisect import bisect_left

        from leantok.words.analysis import Word

        ends = Cutter(self.engine).boundaries(text)
        features = self.engine.features(text, ends)
        return [Word(text[start:end], start, end, features[bisect_left(ends, end)]) for start, end in self.spans(text)]


_plain_segmenters: dict[tuple[str, str | None, bool, bool], Segmenter] = {}


def segment(
    text: str, lang: str = "auto", *, engine: str | None = None, keep_whitespace: bool = True, repair: bool = False
) -> list[str]:
    """The words of `text`, by a `Segmenter` with the default word list."""
    options = lang, engine, bool(keep_whitespace), bool(repair)
    if options not in _plain_segmenters:
        _plain_segmenters[options] = Segmenter(lang, engine=engine, keep_whitespace=keep_whitespace, repair=repair)
    return _plain_segmenters[options]._cutter.segment(text)


def _as_entries(words: Path | WordSource) -> list[Entry]:
    """The (word, frequency or None) pairs of `words`, or of the word list at that path, in their order."""
    if not isinstance(words, (str, os.PathLike)):
        return list(checked_entries(() if words is None else words))
    if isinstance(words, str) and not os.path.exists(words):
        raise TypeError(f"words must be an iterable of words or a word list's path, but {words!r:.80} names no file")
    from leantok.words.wordlist import load_entries

    return load_entries(words)


def _checked_choice(lang: str, engine: str | None, dictionary: object, model: object) -> tuple[str, str | None]:
    """The language and the engine that the arguments come to."""
    if engine is not None and engine not in ENGINES:
        raise ValueError(f"there is no engine {engine!r}; choose from {', '.join(ENGINES)}")
    if model is not None and engine not in (None, "learned"):
        raise ValueError(f'a model is for the engine "learned", not for {engine!r}')
    if model is not None:
        engine, lang = "learned", getattr(model, "lang", lang) if lang == "auto" else lang
    if not isinstance(lang, str) or (lang not in (*DEFAULT_ENGINES, "auto") and engine != "learned"):
        raise ValueError(f"there is no language {lang!r}; choose from {', '.join(DEFAULT_ENGINES)}, auto")
    if lang == "auto" and engine in ("newmm", "jieba"):  # each serves one language, so it names that too
        lang = "th" if engine == "newmm" else "zh"
    if lang == "auto" and (dictionary is not None or model is not None or engine == "mecab"):
        raise ValueError('a dictionary, a model or the engine "mecab" serves one language: name it with lang')
    engine = engine or DEFAULT_ENGINES.get(lang)
    if engine not in ("learned", DEFAULT_ENGINES.get(lang)):
        raise ValueError(f"the engine {engine!r} does not cut {lang!r}; use {DEFAULT_ENGINES[lang]!r} or 'learned'")
    return lang, engine


def _make_engine(lang: str, name: str | None, dictionary: Any, entries: list[Entry], model: Any) -> Engine:
    """Each engine's module is imported only here, so that a program pays for the ones it uses."""
    if lang == "auto":
        from leantok.words.auto import auto_engine

        engines = {**DEFAULT_ENGINES, "th": name or "newmm"}
        return auto_engine(lambda lang: _make_engine(lang, engines[lang], None, entries, None), entries)
    if name == "learned":
        from leantok.words.learned import learned_engine

        return learned_engine(lang, model, dictionary, entries)
    if name == "mecab":
        from leantok.words.mecab import mecab_engine

        return mecab_engine(lang, dictionary, entries)
    from leantok.words.dictionary import default_dictionary

    if dictionary is None:
        dictionary = default_dictionary(lang)
    if name == "jieba":
        from leantok.words.jieba import jieba_engine

        return jieba_engine(dictionary, entries)
    from leantok.words.lexicon import Lexicon
    from leantok.words.newmm import NewmmEngine

    return NewmmEngine(Lexicon(dictionary, entries))
