"""The public face of segmentation: choosing an engine, and the forms that its answer takes."""

from __future__ import annotations

import os

from leantok.words.languages import LANGUAGES, engine_names
from leantok.words.lexicon.entries import Entry, checked_entries
from leantok.words.tokens import Cutter, blocks_of, join_blocks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array
    from collections.abc import Callable, Iterable
    from typing import Any

    from leantok.words.analysis import Word
    from leantok.words.engine import Engine
    from leantok.words.languages import Language
    from leantok.words.lexicon.dictionary import Dictionary
    from leantok.words.lexicon.entries import WordSource

    Path = str | os.PathLike[str]

AUTO_MEMORY = 12  # MiB of dictionaries; the text decides which are used, so it is a guess
BLOCK_SIZE = 1 << 16  # characters that a thread of `segment_batch` takes at a time


class Segmenter:
    """Cuts text into words. It never changes, so threads and forked processes can share one.

    `lang` is "th", "zh", "ja", "ko", or "auto" for mixed text. `engine` is the language's established one unless it
    is "learned", which takes a `model`. `dictionary` replaces the default word list: a `Dictionary`, a path or
    words (for MeCab, a folder). `words` adds to it: words, (word, frequency) pairs, entries or a word list's path.
    `repair` mends the known faults of the established engines.
    """

    __slots__ = ("__weakref__", "_analysis", "_arguments", "_cutter")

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
            from leantok.words.learned.model import SegmenterModel

            model = SegmenterModel.load(model)
        lang, engine = _checked_choice(lang, engine, dictionary, model)
        if dictionary is not None and (engine == "learned" or not LANGUAGES[lang].package):
            from leantok.words.lexicon.dictionary import as_dictionary

            dictionary = as_dictionary(dictionary)
        elif isinstance(dictionary, (str, os.PathLike)):
            dictionary = os.path.abspath(dictionary)  # so that a pickle works from another folder
        rows = [entry.fields() for entry in _as_entries(words)]  # tuples are smaller, in memory and in a pickle
        if rows and lang in LANGUAGES and engine != "learned" and not repair:
            _warn_of_unfindable([row[0] for row in rows], LANGUAGES[lang])
        self.__setstate__((lang, engine, dictionary, rows, model, keep_whitespace, repair))

    def __getstate__(self) -> tuple[Any, ...]:
        return self._arguments

    def __setstate__(self, arguments: tuple[Any, ...]) -> None:
        lang, name, dictionary, rows, model, keep_whitespace, repair = self._arguments = arguments
        entries = [Entry(*row) for row in rows]
        engine = _make_engine(lang, name, dictionary, entries, model, repair)
        self._cutter = Cutter(engine, keep_whitespace)
        self._analysis: tuple[type[Word], Any] | None = None  # made by the first `analyze`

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

    @property
    def dictionary_memory(self) -> int:
        """About how many bytes of mapped dictionaries a large corpus touches, for callers that keep to a limit."""
        if self.lang == "auto":
            return AUTO_MEMORY << 20
        smallest = min(row.memory for row in LANGUAGES.values())  # for a model of another language
        return (LANGUAGES[self.lang].memory if self.lang in LANGUAGES else smallest) << 20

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
        from leantok._runtime.threads import ordered_map, thread_count

        if isinstance(texts, str):
            raise TypeError("texts must be an iterable of texts, not one str; use segment() for that")
        threads = thread_count(threads)
        blocks = list(blocks_of(texts, BLOCK_SIZE))
        return join_blocks(ordered_map(self._cutter.segment_all, blocks, min(threads, len(blocks) or 1)))

    def analyze(self, text: str) -> list[Word]:
        """Each token with its offsets, its tags and, from a MeCab dictionary, its features."""
        if self._analysis is None:
            from leantok.words.analysis import Word

            self._analysis = Word, self._stated_tags()
        return self._cutter.analyze(text, *self._analysis)

    def _stated_tags(self) -> Callable[[str, Any], Any] | None:
        """The `get` of the tags that the user's dictionary and words came with; None if they came with none."""
        from itertools import chain

        from leantok.words.tags import in_any_spelling, tags_by_word

        _, engine, dictionary, rows, _, _, repair = self._arguments
        listed = dictionary.details() if hasattr(dictionary, "details") else ()
        tags = tags_by_word(chain(listed, (Entry(*row) for row in rows)))
        if not tags:
            return None
        return in_any_spelling(tags) if repair or engine == "learned" else tags.get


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
    """The entries of `words`, or of the word list at that path, in their order."""
    if not isinstance(words, (str, os.PathLike)):
        return list(checked_entries(() if words is None else words))
    if isinstance(words, str) and not os.path.exists(words):
        raise TypeError(f"words must be an iterable of words or a word list's path, but {words!r:.80} names no file")
    from leantok.words.word_files import read_words

    return read_words(words)


def _warn_of_unfindable(words: list[str], row: Language) -> None:
    """An exact engine has its tool's blind spots, but need not keep quiet about them."""
    if row.finds and (lost := [word for word in words if not row.finds(word)]):
        import warnings

        warnings.warn(
            f"{len(lost):,} of the user words, such as {lost[0]!r:.80}, hold a character that {row.engine} never takes "
            "into a word; give repair=True (--repair) to find them too",
            stacklevel=3,
        )


def _checked_choice(lang: str, engine: str | None, dictionary: object, model: object) -> tuple[str, str | None]:
    """The language and the engine that the arguments come to."""
    if engine is not None and engine not in engine_names():
        raise ValueError(f"there is no engine {engine!r}; choose from {', '.join(engine_names())}")
    if model is not None and engine not in (None, "learned"):
        raise ValueError(f'a model is for the engine "learned", not for {engine!r}')
    if model is not None:
        engine = "learned"
        lang = getattr(model, "lang", lang) if lang == "auto" else lang
    if not isinstance(lang, str) or (lang not in (*LANGUAGES, "auto") and engine != "learned"):
        raise ValueError(f"there is no language {lang!r}; choose from {', '.join(LANGUAGES)}, auto")
    served = [code for code, row in LANGUAGES.items() if row.engine == engine]
    if lang == "auto" and len(served) == 1:  # an engine of one language names that too
        lang = served[0]
    if lang == "auto" and (dictionary is not None or model is not None or served):
        given = f'the engine "{engine}"' if served else "a dictionary or a model"
        raise ValueError(f"{given} serves one language at a time: name it with lang")
    if lang == "auto" or engine == "learned":
        return lang, engine
    established = LANGUAGES[lang].engine
    if engine not in (None, established):
        raise ValueError(f"the engine {engine!r} does not cut {lang!r}; use {established!r} or 'learned'")
    return lang, established


def _make_engine(
    lang: str, name: str | None, dictionary: Any, entries: list[Entry], model: Any, repair: bool
) -> Engine:
    """The engine that the checked arguments describe. A module is imported only when a program needs it."""
    learned = name == "learned"
    rows = [row for row in LANGUAGES.values() if lang in ("auto", row.code)]
    engine: Engine
    if lang == "auto":
        from leantok.words.mixed.auto import AutoEngine

        def bundled_engine(row: Language) -> Engine:
            return _make_engine(row.code, "learned", None, entries, None, repair=False)

        def engine_for(row: Language) -> Engine:
            if learned and row.model:
                return bundled_engine(row)
            return _established_engine(row, None, entries, respells=repair or learned)

        engine = AutoEngine(rows, engine_for, bundled_engine, entries)
    elif learned:
        from leantok.words.learned.model import learned_engine

        engine = learned_engine(lang, model, dictionary, entries)  # it has every repair but that of hashtags
    else:
        engine = _established_engine(rows[0], dictionary, entries, respells=repair)
    if repair or (learned and lang == "auto"):
        from leantok.words.mixed.repair import RepairEngine

        engine = RepairEngine(engine, entries, [row.scripts for row in rows], hashtags=repair)
    return engine


def _established_engine(row: Language, dictionary: Any, entries: list[Entry], respells: bool) -> Engine:
    if not respells:
        return row.make_engine(dictionary, entries)
    from leantok.words.mixed.spelling import SpellingEngine, has_traditional, with_usual_spellings

    rules = set(row.spelling)
    if hasattr(dictionary, "alphabet") and has_traditional(dictionary.alphabet()):
        rules.discard("simplified")  # or the traditional words of the user's dictionary would never match
    return SpellingEngine(row.make_engine(dictionary, with_usual_spellings(entries, rules)), rules)
