"""JSONL, and JSON that is one array of records, read a record at a time."""

from __future__ import annotations

import json
import re

from leantok.corpus.readers import reader
from leantok.corpus.readers.plain import is_raw_utf8, plain_batches, split_plain
from leantok.corpus.readers.reader import BLOCK_SIZE, LARGE, Reading, RecordReader
from leantok.corpus.readers.sources import Source

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator
    from typing import Any, TypeVar

    from leantok._runtime.batch import Reserve
    from leantok.corpus.readers.reader import Record

    T = TypeVar("T")

_DECODER = json.JSONDecoder(strict=False)  # a tab inside a string has only one reading
_BLANKS = re.compile(r"[\s\ufeff]*")  # files joined by `cat` keep their byte order marks
_LONGEST_TOKEN = len(r"\ud83d\ude42")  # but for strings: one that is cut off fails this near the end
_JSONL_HINT = 'JSONL has one object on each line; for one array, use --input-format json, or format="json" in Python'
_WIDEST_COPIES = 6  # bytes for each character while a str is built: four, and the narrower copies that it outgrew
_ITEM_BYTES = 100  # for each parsed number, list or key


def json_records(source: Source, read: Callable[[Record], T], encoding: str = "utf-8-sig") -> Iterator[T]:
    """What `read` makes of each object of JSONL or of one array. Its `ValueError` gets the file and line."""
    return _parse_values(_Window(source, Reading(encoding=encoding).encoding, None), read, None)


class JsonLinesReader(RecordReader):
    """An object on each line. Blank lines are skipped."""

    def parse(self, source: Source, read: Callable[[Record], T]) -> Iterator[T]:
        number = offset = 0
        encoding, limit = self.reading.encoding, reader.MAX_RECORD_BYTES
        for batch in plain_batches(source, "line", encoding, BLOCK_SIZE, limit=limit, reserve=self.reserve):
            start = 0
            for end in batch.ends:
                number += 1
                if end - start >= LARGE and self.reserve:
                    what = f"the record at {source.place(number, offset + start)}"
                    line = _decode_within(memoryview(batch.data)[start:end], batch.data.isascii(), self.reserve, what)
                else:
                    line = batch.data[start:end].decode().removeprefix("\ufeff")
                if line and not line.isspace():
                    try:
                        if not isinstance(record := _DECODER.decode(line), dict):
                            raise ValueError(f"the line is not a JSON object; {_JSONL_HINT}")
                        result = read(record)
                    except (ValueError, RecursionError) as error:
                        raise ValueError(f"{source.place(number, offset + start)}: {_describe(error)}") from None
                    yield result
                start = end
            offset += start

    def split(self, source: Source, size: int) -> Iterable[Source]:
        return split_plain(source, "line", size) if is_raw_utf8(source, self.reading.encoding) else [source]


class JsonReader(RecordReader):
    """One array of objects or strings, or objects one after another, however they are laid out in lines."""

    def parse(self, source: Source, read: Callable[[Record], T]) -> Iterator[T]:
        return _parse_values(_Window(source, self.reading.encoding, self.reserve), read, self.field)

    def split(self, source: Source, size: int) -> Iterable[Source]:
        """Many a .json file is JSONL, which can be split."""
        if source.weight <= size or not is_raw_utf8(source, self.reading.encoding):
            return [source]
        with open(source.path, encoding="utf-8-sig", errors="replace") as file:
            first = file.readline(LARGE).strip()
        if not (first.startswith("{") and first.endswith("}")):
            return [source]
        return split_plain(Source(source.path, "jsonl", source.size), "line", size)


def _parse_values(window: _Window, read: Callable[[Record], T], bare_field: str | None) -> Iterator[T]:
    """An array's strings and nulls count as records that have only `bare_field`, if there is one."""
    for value, in_array in _values(window):
        try:
            if in_array and bare_field is not None and (value is None or isinstance(value, str)):
                value = {bare_field: value}
            if not isinstance(value, dict):
                raise ValueError(f"expected a JSON object, and found {value!r:.40}")
            result = read(value)
        except ValueError as error:
            raise window.error(str(error)) from None
        yield result


def _values(window: _Window) -> Iterator[tuple[Any, bool]]:
    """Each value at the top of the file, and in place of an array its items; and whether it is such an item."""
    while window.peek():
        if not window.take("["):
            yield window.value(), False
        elif not window.take("]"):
            yield window.value(), True
            while window.take(","):
                yield window.value(), True
            if not window.take("]"):
                raise window.error('not valid JSON (expected "," or "]")' if window.peek() else "the array is cut off")


class _Window:
    """The text of a source from the value that is being read, as far as that value needs."""

    def __init__(self, source: Source, encoding: str, reserve: Reserve | None) -> None:
        self._source = source
        self._reserve = reserve
        self._batches = plain_batches(source, "file", encoding, BLOCK_SIZE, cut=len)
        self._text = ""
        self._start = 0  # of the latest value or mark
        self._next = 0  # just after it
        self._lines_before = 0

    def peek(self) -> str:
        """The next character that is not blank; none at the end."""
        while True:
            self._start = self._next = _BLANKS.match(self._text, self._next).end()  # type: ignore[union-attr]
            if self._next < len(self._text) or not self._extend():
                return self._text[self._next : self._next + 1]

    def take(self, mark: str) -> bool:
        """Step over `mark`, if it comes next."""
        found = self.peek() == mark
        self._next += found
        return found

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, self._next = _DECODER.raw_decode(self._text, self._start)
                return value
            except json.JSONDecodeError as error:
                cause, distance = error.msg, error.pos - self._start
            except (ValueError, RecursionError) as error:
                raise self.error(_describe(error)) from None
            at_end = cause.startswith("Unterminated") or self._start + distance + _LONGEST_TOKEN >= len(self._text)
            if not (at_end and self._extend()):
                self._start += distance
                raise self.error(f"not valid JSON ({cause.removesuffix(' at')})")

    def error(self, cause: str) -> ValueError:
        return ValueError(f"{self._place()}: {cause}")

    def _place(self) -> str:
        return self._source.place(self._lines_before + self._text.count("\n", 0, self._start) + 1, 0)

    def _extend(self) -> bool:
        """Forget what is done with, and double the rest, so that a long value is parsed a few times at most."""
        held = len(self._text) - self._start
        if held > reader.MAX_RECORD_BYTES:
            raise self.error(f"the record is longer than the limit of {reader.MAX_RECORD_BYTES >> 20} MiB")
        reserve = self._reserve if held >= LARGE else None
        if reserve:  # the pieces and their join, at four bytes a character
            reserve(4 * 4 * held, f"the record at {self._place()}")
        pieces, added = [], 0
        while added <= held and (batch := next(self._batches, None)):
            pieces.append(batch.data.decode())
            added += len(pieces[-1])
        if added:
            self._lines_before += self._text.count("\n", 0, self._start)
            self._text = "".join([self._text[self._start :], *pieces])
            self._start = self._next = 0
            if reserve:
                reserve(_parsed_size(self._text), f"the record at {self._place()}")
        return added > 0


def _decode_within(line: memoryview, is_ascii: bool, reserve: Reserve, what: str) -> str:
    """A long line as text, with room reserved for that and for parsing it."""
    reserve(len(line) * (1 if is_ascii else _WIDEST_COPIES), what)
    text = str(line, "utf-8-sig")
    reserve(_parsed_size(text), what)
    return text


def _parsed_size(text: str) -> int:
    """The most memory that parsing `text` can take."""
    is_narrow = text.isascii() and "\\u" not in text
    return len(text) * (2 if is_narrow else _WIDEST_COPIES) + _ITEM_BYTES * sum(map(text.count, ",[{"))


def _describe(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"not valid JSON at column {error.pos + 1} ({error.msg}); {_JSONL_HINT}"
    return "the JSON is nested too deeply" if isinstance(error, RecursionError) else str(error)
