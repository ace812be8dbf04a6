"""`jieba.posseg`: words with their parts of speech."""

from __future__ import annotations

from leantok.compat import jieba
from leantok.words.chinese.tagging import TaggingEngine
from leantok.words.chinese.word_tags import tag_model
from leantok.words.tokens import Cutter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, MutableMapping
    from typing import Any

    from leantok.compat.jieba.words import View


class pair:
    """A word and its tag, which unpack as two. Pairs sort by the word."""

    __slots__ = ("__dict__", "flag", "word")

    def __init__(self, word: str, flag: str) -> None:
        self.word = word
        self.flag = flag

    def __reduce__(self) -> tuple[Any, ...]:
        return pair, (self.word, self.flag), vars(self) or None

    def __repr__(self) -> str:
        return f"pair({self.word!r}, {self.flag!r})"

    def __str__(self) -> str:
        return f"{self.word}/{self.flag}"

    __unicode__ = __str__

    def __iter__(self) -> Iterator[str]:
        return iter((self.word, self.flag))

    def __lt__(self, other: pair) -> bool:
        return self.word < other.word

    def __eq__(self, other: object) -> bool:
        return isinstance(other, pair) and (self.word, self.flag) == (other.word, other.flag)

    def __hash__(self) -> int:
        return hash(self.word)

    def encode(self, arg: str) -> bytes:
        return str(self).encode(arg)


class POSTokenizer:
    """Tags by the words of `tokenizer`, whose other methods it has too.

    As in jieba, the listed tags are those of the dictionary that `tokenizer` has now, or at the next `initialize`.
    """

    def __init__(self, tokenizer: jieba.Tokenizer | None = None) -> None:
        self.__setstate__((tokenizer or jieba.Tokenizer(), tokenizer and tokenizer.dictionary))

    def __getstate__(self) -> tuple[Any, ...]:
        return self.tokenizer, self._tags_path

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.tokenizer, self._tags_path = state
        self._tags: MutableMapping[str, str] | None = None
        self._engines: tuple[View, list[Cutter]] | None = None

    def __repr__(self) -> str:
        return f"<POSTokenizer tokenizer={self.tokenizer!r}>"

    def __getattr__(self, name: str) -> Any:
        if name in ("cut_for_search", "lcut_for_search", "tokenize"):
            raise NotImplementedError(f"{name} gives no tags; call it on the tokenizer")
        if name.startswith("_") or name == "tokenizer":
            raise AttributeError(f"'POSTokenizer' object has no attribute {name!r}")
        return getattr(self.tokenizer, name)

    @property
    def word_tag_tab(self) -> MutableMapping[str, str]:
        """The tag of each word. What is assigned goes to the tokenizer's `user_word_tag_tab`."""
        if self._tags is None:
            self._tags = self.tokenizer.word_tags(self._tags_path)
        return self._tags

    def initialize(self, dictionary: jieba.Path | None = None) -> None:
        self.tokenizer.initialize(dictionary)
        self.__setstate__((self.tokenizer, self.tokenizer.dictionary))

    def makesure_userdict_loaded(self) -> None:
        """There is nothing to do: the tags of added words count at once."""

    def lcut(self, sentence: str | bytes, HMM: bool = True) -> list[pair]:
        """The words of `sentence` with their tags. `HMM` finds unknown words."""
        return [pair(word, tag) for word, _, _, tag in self._analyze(sentence, HMM)]

    def cut(self, sentence: str | bytes, HMM: bool = True) -> Iterator[pair]:
        """`lcut`, as a generator."""
        for word, _, _, tag in self._analyze(sentence, HMM):
            yield pair(word, tag)

    def _analyze(self, sentence: str | bytes, hmm: bool) -> list[Any]:
        view, engines = self.tokenizer.loaded_words().view(), self._engines
        if engines is None or engines[0] is not view:
            tag_of = self.word_tag_tab.get
            cutters = [
                Cutter(TaggingEngine(view.lexicon, tag_model(), tag_of, hmm, view.live)) for hmm in (False, True)
            ]
            engines = self._engines = view, cutters
        return engines[1][bool(hmm)].analyze(jieba.strdecode(sentence), tuple, None)


dt = POSTokenizer(jieba.dt)
initialize = dt.initialize


def lcut(sentence: str | bytes, HMM: bool = True, use_paddle: bool = False) -> list[pair]:
    """The words of `sentence` with their tags, by the default tokenizer."""
    if use_paddle:
        jieba.enable_paddle()
    return dt.lcut(sentence, HMM)


def cut(sentence: str | bytes, HMM: bool = True, use_paddle: bool = False) -> Iterator[pair]:
    """`lcut`, as a generator."""
    if use_paddle:
        jieba.enable_paddle()
    yield from dt.cut(sentence, HMM)
