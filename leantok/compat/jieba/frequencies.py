"""`Tokenizer.FREQ`: the frequencies as a mapping, without the memory of a dict."""

from __future__ import annotations

from collections.abc import Iterator, MutableMapping

from leantok.compat.jieba.words import Words


class Frequencies(MutableMapping[str, int]):
    """A view of a tokenizer's words. As in jieba, what only begins a word is a key too, with 0."""

    def __init__(self, words: Words) -> None:
        self._words = words

    def __getitem__(self, word: str) -> int:
        frequency = self._words.lexicon.frequency(word) if isinstance(word, str) else None
        if frequency is None:
            raise KeyError(word)
        return frequency

    def __setitem__(self, word: str, frequency: int) -> None:
        self._words.add(word, frequency)

    def __delitem__(self, word: str) -> None:
        if word not in self:
            raise KeyError(word)
        self[word] = 0

    def __iter__(self) -> Iterator[str]:
        return iter(self._keys())

    def __len__(self) -> int:
        return len(self._keys())

    def _keys(self) -> dict[str, None]:
        words = [*self._words.dictionary, *(word for word, _ in self._words.changes)]
        return dict.fromkeys(word[:end] for word in words for end in range(1, len(word) + 1))
