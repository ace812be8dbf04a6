"""What an input format implements: `Reader`, or `RecordReader` if each document is a field of a record."""

from __future__ import annotations

import codecs

from leantok._runtime.batch import batches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator
    from typing import Any, TypeVar

    from leantok._runtime.batch import Batch, Cut, Reserve
    from leantok.corpus.readers.sources import Source

    Record = dict[str, Any]
    T = TypeVar("T")

DOCUMENTS = ("line", "paragraph", "file")
MISSING = ("error", "skip")
DEFAULT_FIELD = "text"
MAX_RECORD_BYTES = 128 << 20
BLOCK_SIZE = 1 << 16
LARGE = 1 << 18  # from this size, a reader reserves memory for what it holds

_ABSENT = object()
_FIELD_HINT = "name the text with --field, or field= in Python"
SKIP_HINT = 'to leave out such records, use --skip-missing, or missing="skip" in Python'


class Reading:
    """The options of `read_texts`, checked. `field` is None unless the caller named one."""

    def __init__(
        self, documents: str = "line", field: str | None = None, encoding: str = "utf-8-sig", missing: str = "error"
    ) -> None:
        check_choice("documents", documents, DOCUMENTS)
        check_choice("missing", missing, MISSING)
        try:
            "".encode(encoding)  # unlike the look-up, this refuses codecs that are not for text
        except LookupError:
            raise ValueError(f"{encoding!r} is not a text encoding that Python knows") from None
        self.documents = documents
        self.field = field
        self.encoding = codecs.lookup(encoding).name
        self.missing = missing


def check_choice(name: str, value: str, choices: Iterable[str]) -> None:
    if value not in choices:
        raise ValueError(f"{name}={value!r} is not one of {', '.join(choices)}")


class Reader:
    """One pass over sources of one format. A subclass gives `texts`, and whatever else it can do better."""

    options: tuple[str, ...] = ("documents", "encoding")  # those of `Reading` that bear on this format

    def __init__(self, reading: Reading, reserve: Reserve | None = None) -> None:
        self.reading = reading
        self.reserve = reserve
        self.skipped = 0  # records with no text

    def claims(self, source: Source) -> bool:
        """Whether a file that has this format's suffix is read in it, and not as plain text."""
        return True

    def texts(self, source: Source) -> Iterator[str]:
        """Each document, whole."""
        raise NotImplementedError

    def records(self, source: Source) -> Iterator[tuple[Record, str]]:
        """Each document, after the whole record that holds it. Plain text loses the line ends between documents."""
        texts = (text.rstrip("\r\n") for text in self.texts(source))
        return (({DEFAULT_FIELD: text}, text) for text in texts)

    def batches(self, source: Source, size: int, cut: Cut | None) -> Iterator[Batch]:
        """The documents as UTF-8, about `size` bytes at a time."""
        return batches(self.texts(source), size, cut or (lambda _: 0))

    def split(self, source: Source, size: int) -> Iterable[Source]:
        """Parts of about `size` bytes that can be read apart."""
        return [source]

    def text_size(self, source: Source) -> int | None:
        """The bytes of all the documents, if that is known without reading them."""
        return None


class RecordReader(Reader):
    """A subclass gives `parse`."""

    options: tuple[str, ...] = ("field", "encoding")

    def __init__(self, reading: Reading, reserve: Reserve | None = None) -> None:
        super().__init__(reading, reserve)
        self.field = DEFAULT_FIELD if reading.field is None else reading.field

    def parse(self, source: Source, read: Callable[[Record], T]) -> Iterator[T]:
        """What `read` makes of each record. A `ValueError` from it is raised again with the record's place."""
        raise NotImplementedError

    def texts(self, source: Source) -> Iterator[str]:
        return (text for text in self.parse(source, self.text_of) if text is not None)

    def records(self, source: Source) -> Iterator[tuple[Record, str]]:
        pairs = self.parse(source, lambda record: (record, self.text_of(record)))
        return ((record, text) for record, text in pairs if text is not None)

    def text_of(self, record: Record) -> str | None:
        """The record's document, or None if it has none and is to be skipped."""
        text = record.get(self.field, _ABSENT)
        if text is _ABSENT:
            text = _nested(record, self.field)
        if isinstance(text, str):
            return text
        if isinstance(text, dict) and text:
            raise ValueError(f'field "{self.field}" is an object; {_FIELD_HINT}, as "{self.field}.{next(iter(text))}"')
        if text is not None and text is not _ABSENT and text == text:  # pandas writes NaN for null
            raise ValueError(f'field "{self.field}" is {text!r:.40}, not a string; {_FIELD_HINT}')
        if self.reading.missing == "skip":
            self.skipped += 1
            return None
        cause = self.no_such_field(record) if text is _ABSENT else f'field "{self.field}" is null'
        raise ValueError(f"{cause}; {SKIP_HINT}")

    def no_such_field(self, names: Iterable[str]) -> str:
        """The message for a record or a header that has only these `names`."""
        present = ", ".join(f'"{name[:40]}"' for name in list(names)[:10]) or "none"
        return f'there is no field "{self.field}" (found: {present}); {_FIELD_HINT}'


def _nested(record: Record, field: str) -> Any:
    """The value at a path such as "translation.th"."""
    value: Any = record
    for name in field.split("."):
        if value is not None:
            value = value.get(name, _ABSENT) if isinstance(value, dict) else _ABSENT
    return value
