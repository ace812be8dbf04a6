"""The words of a jieba `Tokenizer`, which may change while other threads cut by them."""

from __future__ import annotations

from leantok.words.chinese.jieba import JiebaEngine
from leantok.words.lexicon.entries import checked_entries
from leantok.words.lexicon.lexicon import Lexicon
from leantok.words.tokens import Cutter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from leantok.words.lexicon.dictionary import Dictionary


class View:
    """A lexicon with its cutters, without and with the HMM. Threads take turns at one that is `live`."""

    def __init__(self, lexicon: Lexicon, live: bool) -> None:
        self.lexicon, self.live = lexicon, live
        self.cutters = [Cutter(JiebaEngine(lexicon, hmm, live)) for hmm in (False, True)]


class Words:
    """A dictionary, and the changes made to it."""

    def __init__(self, dictionary: Dictionary, changes: Iterable[tuple[str, int | None]] = ()) -> None:
        self.dictionary, self.changes = dictionary, list(changes)
        self.lexicon = Lexicon(dictionary, checked_entries(self.changes))
        self._live = View(self.lexicon, live=True)
        self._frozen = -1, self._live  # how many changes it has, and the view
        self._live_calls = 0

    def __reduce__(self) -> tuple[Any, ...]:
        return Words, (self.dictionary, self.changes)

    def add(self, word: str, frequency: int) -> None:
        for entry in checked_entries([(word, frequency)]):
            self.lexicon.add(word, frequency)
            self.changes.append((entry.surface, entry.frequency))

    def view(self) -> View:
        """The words as they are now: live, until enough calls have come to repay a frozen copy."""
        count, view = self._frozen
        if count == len(self.changes):
            return view
        self._live_calls += 1
        return self._live if self._live_calls <= len(self.changes) else self.frozen()

    def frozen(self) -> View:
        """The words as they are now, which threads can read side by side."""
        changes, frozen = self.changes[:], self._frozen
        if frozen[0] != len(changes):
            lexicon = Lexicon(self.dictionary, checked_entries(changes))
            frozen = self._frozen = len(changes), View(lexicon, live=False)
            self._live_calls = 0
        return frozen[1]
