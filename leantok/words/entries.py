"""What callers may pass as words, checked and brought into one shape."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Mapping
    from typing import Any

    Entry = tuple[str, int | None]
    WordSource = Iterable[str | Entry] | Mapping[str, int]

MAX_WORD_LENGTH = 1_000_000
MAX_FREQUENCY = 2**63 - 1


def checked_entries(words: WordSource) -> Iterator[Entry]:
    """Yield (word, frequency or None) for words, pairs, or a mapping. The empty word matches nothing and is skipped."""
    if isinstance(words, (str, bytes)):
        raise TypeError(f"words must be an iterable of words, not one {type(words).__name__}")
    for entry in words.items() if hasattr(words, "items") else words:
        word, frequency = entry if isinstance(entry, (tuple, list)) and len(entry) == 2 else (entry, None)
        if not isinstance(word, str):
            raise TypeError(f"expected a word (str) or a (word, frequency) pair, not {entry!r:.80}")
        if len(word) > MAX_WORD_LENGTH:
            raise ValueError(f"a word has at most {MAX_WORD_LENGTH:,} characters; {word[:20]!r}... has {len(word):,}")
        if word:
            yield word, None if frequency is None else _checked_frequency(word, frequency)


def _checked_frequency(word: str, frequency: Any) -> int:
    if not hasattr(frequency, "__index__"):
        raise TypeError(f"the frequency of {word!r} must be a whole number, not {frequency!r}")
    if not 0 <= frequency <= MAX_FREQUENCY:
        raise ValueError(f"the frequency of {word!r} must be from 0 to 2**63 - 1, not {frequency}")
    return int(frequency)
