"""Plain text as batches of documents, with no `str` made on the way."""

from __future__ import annotations

import codecs
from array import array

from leantok._runtime.batch import Batch
from leantok._runtime.spreadsheet import encoding_error
from leantok.corpus.readers.lines import check_utf8, decode_documents, document_ends
from leantok.corpus.readers.reader import BLOCK_SIZE, LARGE, Reader
from leantok.corpus.readers.sources import Source, Stream

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Generator, Iterable, Iterator

    from leantok._runtime.batch import Cut, Reserve

_SEARCH_SIZE = 1 << 14
_DOUBLING_COPIES = 5  # what doubling the bytes held adds: a block, both joined, and the batch cut from that
_TRANSCODING_COPIES = 3  # times as many, since a byte of another encoding may be three of UTF-8
_SIGNATURES = {
    b"\x1f\x8b": ".gz",
    b"\xfd7zXZ": ".xz",
    b"\x28\xb5\x2f\xfd": ".zst",
    b"BZh9": ".bz2",
    b"PAR1": ".parquet",
}


class PlainReader(Reader):
    """A document is a line, a paragraph or the file."""

    def texts(self, source: Source) -> Iterator[str]:
        for batch in plain_batches(source, self.reading.documents, self.reading.encoding, BLOCK_SIZE):
            yield from decode_documents(batch.data, batch.ends)

    def batches(self, source: Source, size: int, cut: Cut | None) -> Iterator[Batch]:
        return plain_batches(source, self.reading.documents, self.reading.encoding, size, cut, reserve=self.reserve)

    def split(self, source: Source, size: int) -> Iterable[Source]:
        if self.reading.documents == "file" or not is_raw_utf8(source, self.reading.encoding):
            return [source]
        return split_plain(source, self.reading.documents, size)

    def text_size(self, source: Source) -> int | None:
        return source.size if is_raw_utf8(source, self.reading.encoding) else None


def is_raw_utf8(source: Source, encoding: str) -> bool:
    """Whether the bytes on disk are the text's UTF-8, so that reading can start anywhere."""
    return source.size is not None and not source.compressed and encoding in ("utf-8", "utf-8-sig")


def plain_batches(
    source: Source,
    documents: str,
    encoding: str,
    size: int,
    cut: Cut | None = None,
    limit: int | None = None,
    reserve: Reserve | None = None,
) -> Generator[Batch]:
    """Batches of about `size` bytes. A longer document is cut where `cut` allows, or else held whole up to `limit`."""
    lines = offset = 0

    def checked_line_feeds(data: bytes) -> int:
        count = check_utf8(data)
        if count < 0:
            raise _utf8_error(source, data, lines, offset)
        return count

    def read_more(held: int) -> bytes:
        """Reading at least as much as is held keeps the time linear in a document that cannot be cut."""
        if reserve and held >= LARGE:
            copies = _DOUBLING_COPIES * (1 if encoding.startswith("utf-8") else _TRANSCODING_COPIES)
            reserve(copies * held, f"the document at {source.place(lines + 1, offset)}")
        return read(max(size - held, held))

    with Stream(source, by_line=cut is None and documents == "line") as stream:
        read = _utf8_reader(stream, source, encoding)
        data, continued = b"", False
        while block := read_more(len(data)):
            data += block
            del block
            ends = array("q") if documents == "file" else document_ends(data, documents == "paragraph")
            if limit and (ends[0] if ends else len(data)) > limit:
                place = source.place(lines + 1, offset)
                raise ValueError(f"{place}: the line is longer than the limit of {limit >> 20} MiB")
            if ends:
                head, unfinished = data[: ends[-1]], False
                lines += checked_line_feeds(head)
            elif cut and len(data) >= size:
                head, unfinished = data[: _settled_length(data, documents)], True
                line_feeds = checked_line_feeds(head)
                if not (head and (end := cut(head))):
                    continue
                lines += line_feeds - head.count(b"\n", end)
                head, ends = head[:end], array("q", [end])
            else:
                continue
            offset += len(head)
            data = data[len(head) :]
            yield Batch(head, ends, continued, unfinished)
            continued = unfinished
        if data or documents == "file":
            checked_line_feeds(data)
            yield Batch(data, array("q", [len(data)]), continued)


def _settled_length(data: bytes, documents: str) -> int:
    """How much of an unfinished document may leave in a batch: all before its last character.

    That character may be incomplete. For a paragraph it is the last that is not blank, so that what stays behind
    still shows where the paragraph ends.
    """
    last = max(len(data.rstrip(b" \t\r\n") if documents == "paragraph" else data) - 1, 0)
    for _ in range(3):
        if last and data[last] & 0xC0 == 0x80:
            last -= 1
    return last


def _utf8_error(source: Source, data: bytes, lines: int, offset: int) -> ValueError:
    for signature, suffix in _SIGNATURES.items():
        if data.startswith(signature) and not offset:
            return ValueError(f"{source.name} is not text, but a {suffix} file, whose name must end so to be read")
    position = 0
    try:
        data.decode()
    except UnicodeDecodeError as error:
        position = error.start
    place = source.place(lines + data.count(b"\n", 0, position) + 1, offset + position)
    return encoding_error(place, f"byte 0x{data[position]:02X} is not valid UTF-8")


def _utf8_reader(stream: Stream, source: Source, encoding: str) -> Callable[[int], bytes]:
    """A `read` for `stream` that gives UTF-8, as yet unchecked."""
    if encoding == "utf-8" or source.start:
        return stream.read
    at_start = True

    def read_without_mark(size: int) -> bytes:
        nonlocal at_start
        if not at_start:
            return stream.read(size)
        at_start = False
        return stream.read(size + len(codecs.BOM_UTF8)).removeprefix(codecs.BOM_UTF8)

    if encoding == "utf-8-sig":
        return read_without_mark
    decoder = codecs.getincrementaldecoder(encoding)()

    def transcode(size: int) -> bytes:
        try:
            while True:
                block = stream.read(size)
                if (text := decoder.decode(block, not block)) or not block:
                    return text.encode()
        except UnicodeError as error:
            cause = getattr(error, "reason", error)
            raise encoding_error(source.name, f"the file is not valid {encoding} ({cause})") from None

    return transcode


def split_plain(source: Source, documents: str, size: int) -> Iterator[Source]:
    """Byte ranges of an uncompressed UTF-8 file, each of whole lines or paragraphs and about `size` bytes."""
    start, last = source.start, source.start + (source.size or 0)
    while start < last:
        search = max(start + size - 1, len(codecs.BOM_UTF8))
        stop = _next_document(source, documents, search, last)
        yield Source(source.path, source.format, stop - start, start, stop)
        start = stop


def _next_document(source: Source, documents: str, offset: int, last: int) -> int:
    """An offset soon after `offset` at which a document begins, or `last`."""
    with open(source.path, "rb") as file:
        while offset < last:
            file.seek(offset)
            if ends := document_ends(file.read(min(_SEARCH_SIZE, last - offset)), documents == "paragraph"):
                return offset + ends[0]
            offset += _SEARCH_SIZE
    return last
