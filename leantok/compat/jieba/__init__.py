"""jieba 0.42.1's interface: `import leantok.compat.jieba as jieba`.

The module's functions belong to one default `Tokenizer`, `dt`. Unlike jieba's, a tokenizer writes no cache, and
deleting a word from it leaves every other as it was.
"""

from __future__ import annotations

import os
from _thread import RLock

from leantok.compat.jieba.words import Words
from leantok.words.chinese.jieba import expected_frequency, joining_frequency
from leantok.words.lexicon.dictionary import Dictionary, bundled_dictionary
from leantok.words.tokens import blocks_of, join_blocks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, MutableMapping
    from typing import IO, Any

    from leantok.words.lexicon.lexicon import Lexicon

    Path = str | os.PathLike[str]

__version__ = "0.42.1"  # of the original

PARALLEL_BLOCK = 1 << 16  # characters that a thread takes at a time
BLOCK = "([\u4e00-\u9fd5a-zA-Z0-9+#&._%-]+)"
USER_LINE = "(.+?)(?:[ \t]+([0-9]+))?(?:[ \t]+([a-z]+))?"


class Tokenizer:
    """A Chinese segmenter whose words can change. `dictionary` is a `word frequency` list, or a compiled one."""

    def __init__(self, dictionary: Path | None = None) -> None:
        self.dictionary = None if dictionary is None else os.path.abspath(dictionary)
        self.user_word_tag_tab: dict[str, str] = {}
        self.lock = RLock()
        self._loaded: Words | None = None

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
        return self.loaded_words().lexicon.total

    @property
    def FREQ(self) -> MutableMapping[str, int]:
        """The frequency of each word, and 0 for what only begins words."""
        from leantok.compat.jieba.frequencies import Frequencies

        return Frequencies(self.loaded_words())

    def check_initialized(self) -> None:
        self.loaded_words()

    def initialize(self, dictionary: Path | None = None) -> None:
        """Load the dictionary now, and not at the first use."""
        if dictionary and os.path.abspath(dictionary) != self.dictionary:
            self.set_dictionary(dictionary)
        self.loaded_words()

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
            enable_paddle()
        if cut_all:
            return list(_all_words(strdecode(sentence), self.loaded_words().lexicon))
        return self.loaded_words().view().cutters[bool(HMM)].segment(strdecode(sentence))

    def cut(
        self, sentence: str | bytes, cut_all: bool = False, HMM: bool = True, use_paddle: bool = False
    ) -> Iterator[str]:
        """`lcut`, as a generator."""
        yield from self.lcut(sentence, cut_all, HMM, use_paddle)

    def cut_for_search(self, sentence: str | bytes, HMM: bool = True) -> Iterator[str]:
        """The words of `sentence`, each after the known words of two and three characters inside it."""
        for word, _, _ in self.tokenize(strdecode(sentence), "search", HMM):
            yield word

    def lcut_for_search(self, sentence: str | bytes, HMM: bool = True) -> list[str]:
        return list(self.cut_for_search(sentence, HMM))

    def tokenize(
        self, unicode_sentence: str, mode: str = "default", HMM: bool = True
    ) -> Iterator[tuple[str, int, int]]:
        """(word, start, end) for the words of `cut`, or in any other `mode` for those of `cut_for_search`."""
        if not isinstance(unicode_sentence, str):
            raise ValueError(f"expected a str, not {type(unicode_sentence).__name__}")
        frequency = self.loaded_words().lexicon.frequency
        start = 0
        for word in self.lcut(unicode_sentence, HMM=HMM):
            if mode != "default" and len(word) > 2:
                for size in range(2, min(len(word), 4)):
                    for i in range(len(word) - size + 1):
                        if frequency(inner := word[i : i + size]):
                            yield inner, start + i, start + i + size
            yield word, start, start + len(word)
            start += len(word)

    def get_DAG(self, sentence: str) -> dict[int, list[int]]:
        """For each offset, that of the last character of each word that starts there; or itself, if none does."""
        word_ends = self.loaded_words().lexicon.word_ends
        return {i: [end - 1 for end in word_ends(sentence, i)] or [i] for i in range(len(sentence))}

    def calc(self, sentence: str, DAG: dict[int, list[int]], route: dict[int, tuple[float, int]]) -> None:
        """Fill `route` with the score of the likeliest way on from each offset, and the end of its first word."""
        from math import log

        frequency, log_total = self.loaded_words().lexicon.frequency, log(self.total)
        route[len(sentence)] = 0, 0
        for start in reversed(range(len(sentence))):
            route[start] = max(
                (log(frequency(sentence[start : last + 1]) or 1) - log_total + route[last + 1][0], last)
                for last in DAG[start]
            )

    def get_dict_file(self) -> IO[bytes]:
        """The main dictionary, open. The default one is written out from its tables, in another order than jieba's."""
        from io import BytesIO

        if self.dictionary:
            return open(self.dictionary, "rb")
        from leantok.words.lexicon.word_values import WordValues

        tags, words = WordValues("zh.tags"), bundled_dictionary("zh.dictionary")
        return BytesIO("".join(f"{word} {frequency} {tags[word]}\n" for word, frequency in words.items()).encode())

    def get_FREQ(self, word: str, default: int | None = None) -> int | None:
        """The frequency of `word`: 0 if it only begins words, `default` if not even that."""
        frequency = self.loaded_words().lexicon.frequency(word)
        return default if frequency is None else frequency

    def add_word(self, word: str | bytes, freq: int | str | None = None, tag: str | None = None) -> None:
        """Add `word`. Without `freq`, it gets one just high enough for it to be cut out whole."""
        word = strdecode(word)
        with self.lock:
            self.loaded_words().add(word, self.suggest_freq(word) if freq is None else int(freq))
            if tag:
                self.user_word_tag_tab[word] = tag

    def del_word(self, word: str | bytes) -> None:
        self.add_word(word, 0)

    def suggest_freq(self, segment: str | Iterable[str], tune: bool = False) -> int:
        """The frequency that keeps a word whole, or that splits it into a tuple's parts. `tune` applies it."""
        with self.lock:
            lexicon = self.loaded_words().lexicon
            if isinstance(segment, str):
                word, frequency = segment, joining_frequency(lexicon, segment)
            else:
                pieces = [strdecode(piece) for piece in segment]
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

    def word_tags(self, path: str | None) -> MutableMapping[str, str]:
        """The tags of the dictionary at `path`, or of the default one, under those of the added words."""
        from collections import ChainMap

        from leantok.words.lexicon.word_values import WordValues

        if path is None:
            return WordValues("zh.tags", self.user_word_tag_tab)
        listed = self.loaded_words().dictionary if path == self.dictionary else Dictionary.load(path, format="jieba")
        return ChainMap(self.user_word_tag_tab, {entry.surface: entry.pos for entry in listed.details() if entry.pos})

    def loaded_words(self) -> Words:
        """The dictionary with its changes, which is loaded at the first call."""
        words = self._loaded
        if words is None:
            with self.lock:
                words = self._loaded = self._loaded or Words(
                    Dictionary.load(self.dictionary, format="jieba")
                    if self.dictionary
                    else bundled_dictionary("zh.dictionary")
                )
        return words


def strdecode(text: str | bytes) -> str:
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


def enable_paddle() -> None:
    raise ValueError("leantok has no engine 'paddle'; leave out enable_paddle and use_paddle")


def enable_parallel(processnum: int | None = None) -> None:
    """Make the module's `cut` and `cut_for_search` take a text line by line, and `cut` on `processnum` threads."""
    from leantok._runtime.threads import thread_count

    globals().update(pool=thread_count(processnum), cut=_cut_lines, cut_for_search=_cut_lines_for_search)


def disable_parallel() -> None:
    globals().update(pool=None, cut=dt.cut, cut_for_search=dt.cut_for_search)


def _cut_lines(sentence: str | bytes, cut_all: bool = False, HMM: bool = True) -> Iterator[str]:
    from leantok._runtime.threads import ordered_map

    lines = strdecode(sentence).splitlines(keepends=True)
    if cut_all or len(sentence) <= PARALLEL_BLOCK:
        for line in lines:
            yield from dt.lcut(line, cut_all, HMM)
        return
    cutter = dt.loaded_words().frozen().cutters[bool(HMM)]
    for block in ordered_map(cutter.segment_all, blocks_of(lines, PARALLEL_BLOCK), pool or 1):
        for words in join_blocks([block]):
            yield from words


def _cut_lines_for_search(sentence: str | bytes, HMM: bool = True) -> Iterator[str]:
    for line in strdecode(sentence).splitlines(keepends=True):
        yield from dt.cut_for_search(line, HMM)


def __getattr__(name: str) -> object:
    """`posseg` and `analyse` are imported at their first use, and so is `logging`."""
    if name == "default_logger":
        from logging import getLogger

        return getLogger("jieba")
    if name not in ("analyse", "posseg"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return __import__(f"{__name__}.{name}", fromlist=["__name__"])


def setLogLevel(log_level: int | str) -> None:
    """Accepted because most programs call it to quieten jieba. This module logs nothing."""


_Words = Words  # the name in the pickles of 0.1.0
pool: int | None = None  # the number of threads, after `enable_parallel`
dt = Tokenizer()
add_word = dt.add_word
calc = dt.calc
cut = dt.cut
cut_for_search = dt.cut_for_search
del_word = dt.del_word
get_DAG = dt.get_DAG
get_dict_file = dt.get_dict_file
get_FREQ = dt.get_FREQ
initialize = dt.initialize
lcut = dt.lcut
lcut_for_search = dt.lcut_for_search
load_userdict = dt.load_userdict
set_dictionary = dt.set_dictionary
suggest_freq = dt.suggest_freq
tokenize = dt.tokenize
user_word_tag_tab = dt.user_word_tag_tab
