"""jieba 0.42.1's interface: `import leantok.compat.jieba as jieba`.

The module's functions belong to one default `Tokenizer`, `dt`. Unlike jieba's, a tokenizer writes no cache, and
deleting a word from it leaves every other as it was.
"""

from __future__ import annotations

import os
from _thread import RLock

from leantok.words.dictionary import Dictionary, default_dictionary
from leantok.words.entries import checked_entries
from leantok.words.jieba import JiebaEngine, expected_frequency, joining_frequency
from leantok.words.lexicon import Lexicon
from leantok.words.tokens import Cutter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import IO, Any

    Path = str | os.PathLike[str]

BLOCK = "([\u4e00-\u9fd5a-zA-Z0-9+#&._%-]+)"
USER_LINE = "(.+?)(?:[ \t]+([0-9]+))?(?:[ \t]+([a-z]+))?"


class Tokenizer:
    """A Chinese segmenter whose words can change. `dictionary` is a `word frequency` list, or a compiled one."""

    def __init__(self, dictionary: Path | None = None) -> None:
        self.dictionary = None if dictionary is None else os.path.abspath(dictionary)
        self.user_word_tag_tab: dict[str, str] = {}
        self.lock = RLock()
        self._loaded: _Words | None = None

    def __repr__(self) -> str:
        return f"<Tokenizer dictionary={self.dictionary!r}>"

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "lock"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, lock=RLock())

    @property
    def initialized(self) -> bool:
        return self._loaded is not None

    @property
    def total(self) -> int:
        """The sum of all frequencies."""
        return self._words().lexicon.total

    def initialize(self, dictionary: Path | None = None) -> None:
        """Load the dictionary now, and not at the first use."""
        if dictionary and os.path.abspath(dictionary) != self.dictionary:
            self.set_dictionary(dictionary)
        self._words()

    def set_dictionary(self, dictionary_path: Path) -> None:
        """Use another main dictionary, and forget the words that were added."""
        os.stat(dictionary_path)
        with self.lock:
            self.dictionary, self._loaded = os.path.abspath(dictionary_path), None

    def lcut(
        self, sentence: str | bytes, cut_all: bool = False, HMM: bool = True, use_paddle: bool = False
    ) -> list[str]:
        """The words of `sentence`; with `cut_all`, every dictionary word in it. `HMM` finds unknown words."""
        if use_paddle:
            raise ValueError("leantok has no engine 'paddle'; leave use_paddle out")
        if cut_all:
            return list(_all_words(_decoded(sentence), self._words().lexicon))
        return self._words().cutters[bool(HMM)].segment(_decoded(sentence))

    def cut(
        self, sentence: str | bytes, cut_all: bool = False, HMM: bool = True, use_paddle: bool = False
    ) -> Iterator[str]:
        """`lcut`, as a generator."""
        yield from self.lcut(sentence, cut_all, HMM, use_paddle)

    def cut_for_search(self, sentence: str | bytes, HMM: bool = True) -> Iterator[str]:
        """The words of `sentence`, each after the known words of two and three characters inside it."""
        for word, _, _ in self.tokenize(_decoded(sentence), "search", HMM):
            yield word

    def lcut_for_search(self, sentence: str | bytes, HMM: bool = True) -> list[str]:
        return list(self.cut_for_search(sentence, HMM))

    def tokenize(
        self, unicode_sentence: str, mode: str = "default", HMM: bool = True
    ) -> Iterator[tuple[str, int, int]]:
        """(word, start, end) for the words of `cut`, or in any other `mode` for those of `cut_for_search`."""
        if not isinstance(unicode_sentence, str):
            raise ValueError(f"expected a str, not {type(unicode_sentence).__name__}")
        frequency = self._words().lexicon.frequency
        start = 0
        for word in self.lcut(unicode_sentence, HMM=HMM):
            if mode != "default" and len(word) > 2:
                for size in range(2, min(len(word), 4)):
                    for i in range(len(word) - size + 1):
                        if frequency(inner := word[i : i + size]):
                            yield inner, start + i, start + i + size
            yield word, start, start + len(word)
            start += len(word)

    def get_FREQ(self, word: str, default: int | None = None) -> int | None:
        """The frequency of `word`: 0 if it only begins words, `default` if not even that."""
        frequency = self._words().lexicon.frequency(word)
        return default if frequency is None else frequency

    def add_word(self, word: str | bytes, freq: int | str | None = None, tag: str | None = None) -> None:
        """Add `word`. Without `freq`, it gets one just high enough for it to be cut out whole."""
        word = _decoded(word)
        with self.lock:
            self._words().add(word, self.suggest_freq(word) if freq is None else int(freq))
            if tag:
                self.user_word_tag_tab[word] = tag

    def del_word(self, word: str | bytes) -> None:
        self.add_word(word, 0)

    def suggest_freq(self, segment: str | Iterable[str], tune: bool = False) -> int:
        """The frequency that keeps a word whole, or that splits it into a tuple's parts. `tune` applies it."""
        with self.lock:
            lexicon = self._words().lexicon
            if isinstance(segment, str):
                word, frequency = segment, joining_frequency(lexicon, segment)
            else:
                pieces = [_decoded(piece) for piece in segment]
                word = "".join(pieces)
                frequency = min(expected_frequency(lexicon, pieces), lexicon.frequency(word) or 0)
            if tune:
                self.add_word(word, frequency)
        return frequency

    def load_userdict(self, f: Path | IO[Any] | Iterable[str]) -> None:
        """Add the `word [frequency] [tag]` lines of a UTF-8 file, by its path or open."""
        import re

        if isinstance(f, (str, os.PathLike)):
            with open(f, encoding="utf-8") as file:
                return self.load_userdict(file)
        try:
            lines = [line if isinstance(line, str) else line.decode() for line in f]
        except UnicodeDecodeError:
            raise ValueError(f"{getattr(f, 'name', f)}: not UTF-8 text; save it as UTF-8") from None
        for line in lines:
            if fields := re.fullmatch(USER_LINE, line.lstrip("\ufeff").strip()):
                self.add_word(*fields.groups())

    def _words(self) -> _Words:
        words = self._loaded
        if words is None:
            with self.lock:
                words = self._loaded = self._loaded or _Words(
                    Dictionary.load(self.dictionary, format="jieba") if self.dictionary else default_dictionary("zh")
                )
        return words


class _Words:
    """A dictionary, the changes made to it, and the engines that see both."""

    def __init__(self, dictionary: Dictionary, changes: Iterable[tuple[str, int | None]] = ()) -> None:
        self.changes = list(changes)
        self.lexicon = Lexicon(dictionary, self.changes)
        self.cutters = [Cutter(JiebaEngine(self.lexicon, hmm, live=True)) for hmm in (False, True)]

    def __reduce__(self) -> tuple[Any, ...]:
        return _Words, (self.lexicon.dictionary, self.changes)

    def add(self, word: str, frequency: int) -> None:
        for entry in checked_entries([(word, frequency)]):
            self.lexicon.add(word, frequency)
            self.changes.append(entry)


def _decoded(text: str | bytes) -> str:
    """jieba takes bytes too: UTF-8, or else what can be read of them as GBK."""
    if isinstance(text, str):
        return text
    try:
        return text.decode()
    except UnicodeDecodeError:
        return text.decode("gbk", "ignore")


def _all_words(text: str, lexicon: Lexicon) -> Iterator[str]:
    """jieba's full mode. As there, what lies between blocks is split at whitespace, empty strings and all."""
    import re

    for i, part in enumerate(re.split(BLOCK, text)):
        if i % 2:
            yield from _all_words_of_block(part, lexicon)
        elif part:
            yield from re.split(r"(\r\n|\s)", part)


def _all_words_of_block(block: str, lexicon: Lexicon) -> Iterator[str]:
    latin: list[str] = []  # a run of letters and digits, held back until it ends
    covered = 0
    for start, character in enumerate(block):
        is_latin = character.isascii() and character.isalnum()
        if latin and not is_latin:
            yield "".join(latin)
            latin = []
        ends = lexicon.word_ends(block, start) or [start + 1]
        if len(ends) == 1 and start >= covered:
            covered = ends[0]
            if is_latin:
                latin.append(block[start:covered])
            else:
                yield block[start:covered]
        else:
            for end in ends:
                if end > start + 1:
                    covered = end
                    yield block[start:end]
    if latin:
        yield "".join(latin)


def setLogLevel(log_level: int | str) -> None:
    """Accepted because most programs call it to quieten jieba. This module logs nothing."""


dt = Tokenizer()
add_word = dt.add_word
cut = dt.cut
cut_for_search = dt.cut_for_search
del_word = dt.del_word
get_FREQ = dt.get_FREQ
initialize = dt.initialize
lcut = dt.lcut
lcut_for_search = dt.lcut_for_search
load_userdict = dt.load_userdict
set_dictionary = dt.set_dictionary
suggest_freq = dt.suggest_freq
tokenize = dt.tokenize
user_word_tag_tab = dt.user_word_tag_tab
