"""What leantok has of `pythainlp.tokenize`."""

from __future__ import annotations

from leantok.compat.pythainlp import tcc, tcc_p
from leantok.compat.pythainlp.mirror import is_pythainlps_trie, mirror_of
from leantok.compat.pythainlp.util import Trie, dict_trie
from leantok.words.lexicon import trie
from leantok.words.lexicon.dictionary import Dictionary, bundled_dictionary
from leantok.words.lexicon.lexicon import Lexicon
from leantok.words.thai.newmm import NewmmEngine
from leantok.words.tokens import Cutter

TYPE_CHECKING = False
if TYPE_CHECKING:
    import os
    from collections.abc import Iterable, Iterator

__all__ = ["Tokenizer", "Trie", "subword_tokenize", "tcc", "tcc_p", "word_dict_trie", "word_tokenize"]

ENGINES = ("newmm", "onecut", "newmm-safe", "longest", "mm", "multi_cut")
SUBWORD_ENGINES = {"tcc": tcc.segment, "tcc_p": tcc_p.segment}
SAFE_WINDOW = slice(100, 140)  # where newmm-safe looks for the end of each piece

_default_trie: list[Trie] = []  # empty until someone asks for the default list in a form that can change


def word_dict_trie() -> Trie:
    """The default word list as a Trie. Changing it changes this module's default, as in PyThaiNLP."""
    if not _default_trie:
        _default_trie.append(Trie(bundled_dictionary("th.dictionary")))
    return _default_trie[0]


def word_tokenize(
    text: str,
    custom_dict: Iterable[str] | None = None,
    engine: str = "newmm",
    keep_whitespace: bool = True,
    join_broken_num: bool = True,
) -> list[str]:
    """The words of Thai `text`; none for anything but a str. An empty `custom_dict` means the default list."""
    if not isinstance(text, str) or not text:
        return []
    if engine not in ENGINES:
        raise ValueError(_lacking(engine))
    words = custom_dict or (_default_trie[0] if _default_trie else bundled_dictionary("th.dictionary"))
    if not isinstance(words, (Dictionary, trie.Trie)):
        words = mirror_of(words) if is_pythainlps_trie(words) else dict_trie(words)
    if engine in ("newmm", "onecut"):
        return _newmm(words, join_broken_num, keep_whitespace).segment(text)
    if engine == "longest":
        from leantok.compat.pythainlp.longest import longest_words

        tokens = longest_words(text, words)
    elif engine in ("mm", "multi_cut"):
        from leantok.compat.pythainlp.multi_cut import certain_stretches

        tokens = certain_stretches(text, words)
    else:
        cutter = _newmm(words, join_numbers=False, keep_whitespace=True)
        tokens = [token for piece in _safe_pieces(text, cutter) for token in cutter.segment(piece)]
    if join_broken_num:
        tokens = _rejoin_numbers(tokens)
    return tokens if keep_whitespace else _without_spaces(tokens)


def subword_tokenize(text: str, engine: str = "tcc", keep_whitespace: bool = True) -> list[str]:
    """The Thai Character Clusters of `text`; none for anything but a str."""
    if not isinstance(text, str) or not text:
        return []
    if engine not in SUBWORD_ENGINES:
        raise ValueError(f"leantok has no subword engine {engine!r}; choose from tcc and tcc_p")
    clusters = SUBWORD_ENGINES[engine](text)
    return clusters if keep_whitespace else _without_spaces(clusters)


class Tokenizer:
    """`word_tokenize` with its options fixed, and its own copy of `custom_dict`."""

    def __init__(
        self,
        custom_dict: str | os.PathLike[str] | Iterable[str] | None = None,
        engine: str = "newmm",
        keep_whitespace: bool = True,
        join_broken_num: bool = True,
    ) -> None:
        if engine not in ENGINES:
            raise NotImplementedError(_lacking(engine))
        words = dict_trie(custom_dict) if custom_dict else None
        # Frozen is quicker, but has no empty word, and `longest` cuts otherwise when a list has that.
        self._words = words if words is None or "" in words else Dictionary.build(words)
        self._engine = engine
        self._keep_whitespace = keep_whitespace
        self._join_broken_num = join_broken_num

    def word_tokenize(self, text: str) -> list[str]:
        return word_tokenize(text, self._words, self._engine, self._keep_whitespace, self._join_broken_num)

    def set_tokenize_engine(self, engine: str) -> None:
        self._engine = engine


def _lacking(engine: str) -> str:
    return f"leantok has no engine {engine!r}; choose from newmm, newmm-safe, longest and mm"


def _without_spaces(tokens: list[str]) -> list[str]:
    return [stripped for token in tokens if (stripped := token.strip(" "))]


def _newmm(words: Dictionary | trie.Trie, join_numbers: bool, keep_whitespace: bool) -> Cutter:
    if isinstance(words, Dictionary):
        return Cutter(NewmmEngine(Lexicon(words), join_numbers), keep_whitespace)
    return Cutter(NewmmEngine(Lexicon.over(words), join_numbers, live=True), keep_whitespace)


def _safe_pieces(text: str, cutter: Cutter) -> Iterator[str]:
    """Pieces that end after the window's last space, or else before the last of its longest words."""
    start = 0
    while len(text) - start >= SAFE_WINDOW.stop:
        window = text[start + SAFE_WINDOW.start : start + SAFE_WINDOW.stop]
        offset = window.rfind(" ") + 1 or max((end - begin, begin) for begin, end in cutter.spans(window))[1]
        yield text[start : start + SAFE_WINDOW.start + offset]
        start += SAFE_WINDOW.start + offset
    yield text[start:]


def _rejoin_numbers(tokens: list[str]) -> list[str]:
    """What `NewmmEngine` does itself, for tokens from elsewhere: join those that start inside 1,234.5 or 12:30."""
    import re
    from bisect import bisect_left
    from itertools import accumulate

    text = "".join(tokens)
    starts = [0, *accumulate(map(len, tokens))]
    joined: list[str] = []
    done = 0
    for number in re.finditer(r"\d+([.,:]\d+)*", text):
        first = bisect_left(starts, number.start(), done)
        stop = bisect_left(starts, number.end(), first)
        if number[1] and first < stop:
            joined += [*tokens[done:first], text[starts[first] : starts[stop]]]
            done = stop
    return joined + tokens[done:]
