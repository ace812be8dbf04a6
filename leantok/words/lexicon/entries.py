"""What callers may pass as words, checked and brought into one shape."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Hashable, Iterable, Iterator, Mapping
    from typing import Any

LIST_FORMATS = ("words", "jieba", "counts", "csv")  # of the files that hold entries
MAX_WORD_LENGTH = 1_000_000
MAX_FREQUENCY = 2**63 - 1
MAX_COST = 2**15 - 1  # MeCab keeps a cost in a signed 16-bit number


class Entry:
    """A word and what is known about it. A field that is None is not stated.

    Args:
        surface: The word as it is written.
        frequency: How often it occurs, for jieba. In every engine, 0 switches the word off.
        pos: Its part of speech, which `Word.pos` gives back; likewise `lemma` and `reading`.
        cost: Its cost for MeCab: the lower, the likelier.
        row: The rest of a row of a MeCab dictionary, as `read_words` found it.
    """

    # Not a named tuple or a data class: importing either would take longer than loading a dictionary.
    __slots__ = __match_args__ = ("surface", "frequency", "pos", "lemma", "reading", "cost", "row")

    def __init__(
        self,
        surface: str,
        frequency: int | None = None,
        pos: str | None = None,
        lemma: str | None = None,
        reading: str | None = None,
        cost: int | None = None,
        row: Hashable = None,
    ) -> None:
        if not isinstance(surface, str):
            raise TypeError(f"expected a word (str), a (word, frequency) pair or an Entry, not {surface!r:.80}")
        if len(surface) > MAX_WORD_LENGTH:
            raise ValueError(
                f"a word has at most {MAX_WORD_LENGTH:,} characters; {surface[:20]!r}... has {len(surface):,}"
            )
        for tag in pos, lemma, reading:
            if tag is not None and not isinstance(tag, str):
                raise TypeError(f"the pos, lemma and reading of {surface!r} must be str or None, not {tag!r:.80}")
        self.surface = str(surface)  # NumPy's strings are a subclass
        self.frequency = None if frequency is None else _whole("frequency", surface, frequency, 0, MAX_FREQUENCY)
        self.pos, self.lemma, self.reading = pos, lemma, reading
        self.cost = None if cost is None else _whole("cost", surface, cost, -MAX_COST - 1, MAX_COST)
        self.row = row

    def fields(self) -> tuple[Any, ...]:
        """The shortest arguments that make this entry again."""
        fields = [self.surface, self.frequency, self.pos, self.lemma, self.reading, self.cost, self.row]
        while fields[-1] is None:
            fields.pop()
        return tuple(fields)

    def __eq__(self, other: object) -> bool:
        return self.fields() == other.fields() if isinstance(other, Entry) else NotImplemented

    def __hash__(self) -> int:
        return hash(self.fields())

    def __reduce__(self) -> tuple[type[Entry], tuple[Any, ...]]:
        return Entry, self.fields()

    def __repr__(self) -> str:
        stated = [f"{name}={getattr(self, name)!r}" for name in self.__slots__[1:] if getattr(self, name) is not None]
        return f"Entry({', '.join([repr(self.surface), *stated])})"


if TYPE_CHECKING:
    WordSource = Iterable[str | tuple[str, int | None] | Entry] | Mapping[str, int]


def checked_entries(words: WordSource) -> Iterator[Entry]:
    """Yield an entry for each word, pair or entry, or each item of a mapping. The empty word is skipped."""
    if isinstance(words, (str, bytes)):
        raise TypeError(f"words must be an iterable of words, not one {type(words).__name__}")
    for item in _items(words):
        if isinstance(item, Entry):
            entry = item
        elif isinstance(item, (tuple, list)) and len(item) == 2:
            entry = Entry(*item)
        else:
            entry = Entry(item)
        if entry.surface:
            yield entry


def _items(words: Any) -> Iterable[Any]:
    if hasattr(words, "columns"):
        raise TypeError('words cannot be a whole table; give a column, or zip(table["word"], table["count"])')
    if hasattr(words, "dtype") and hasattr(words, "items"):  # a pandas Series: of words, or of counts by word
        return words.items() if words.dtype.kind in "iu" else words.tolist()
    if hasattr(words, "tolist"):  # a NumPy array
        return words.tolist()
    if hasattr(words, "entries"):  # a Dictionary
        return words.entries()
    return words.items() if hasattr(words, "items") else words


def _whole(field: str, word: str, value: Any, least: int, most: int) -> int:
    if not hasattr(value, "__index__"):
        raise TypeError(f"the {field} of {word!r} must be a whole number, not {value!r:.80}")
    if not least <= value <= most:
        raise ValueError(f"the {field} of {word!r} must be from {least:,} to {most:,}, not {value}")
    return int(value)
