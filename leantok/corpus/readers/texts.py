"""`read_texts`: the documents of files and folders, streamed."""

from __future__ import annotations

import os

from leantok.corpus.readers.folders import find_files
from leantok.corpus.readers.formats import FORMATS, PLAIN, check_readable, format_by_suffix, reader_class
from leantok.corpus.readers.reader import DEFAULT_FIELD, Reading, check_choice
from leantok.corpus.readers.reader import DOCUMENTS as DOCUMENTS
from leantok.corpus.readers.sources import Source

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator
    from typing import Any, TypeVar

    from leantok._runtime.batch import Batch, Cut, Reserve
    from leantok.corpus.readers.reader import Reader, Record
    from leantok.corpus.readers.sources import Path

    T = TypeVar("T")


def read_texts(
    paths: Path | Iterable[Path],
    *,
    documents: str = "line",
    field: str | None = None,
    encoding: str = "utf-8-sig",
    format: str | None = None,
    missing: str = "error",
) -> Texts:
    """The documents of files and folders, read as they are needed. The result can be iterated again, and pickled.

    Args:
        paths: One path or several. A folder stands for the data files below it, sorted by name, a name with * or ? for
            those that it matches, and "-" for standard input. A .gz, .bz2, .xz or .zst file is decompressed.
        documents: What a document is in plain text: a "line", a "paragraph" with the blank lines after it, or the
            "file". Line ends are kept, so the documents join back to the text.
        field: The field or column in which a record keeps its document: "text" by default. Unless `field` or `format`
            is given, a CSV or TSV file with no such column is plain text.
        encoding: The encoding of every format but Parquet and Arrow.
        format: "text", "jsonl", "json", "csv", "tsv", "parquet" or "arrow". By default each file's suffix decides.
        missing: What becomes of a record whose text is null or absent: an "error", or "skip", which counts such
            records and warns of them.
    """
    reading = Reading(documents, field, encoding, missing)
    if format is not None:
        check_choice("format", format, FORMATS)
    sources = []
    for path in find_files(paths):
        sources.append(Source.of(path, format or format_by_suffix(path)))
        check_readable(path)
    if format is None:
        _settle_formats(sources, reading)
    texts = Texts(sources, reading)
    if field not in (None, DEFAULT_FIELD):
        texts.warn_if_unused("field", field)
    if reading.encoding not in ("utf-8", "utf-8-sig"):
        texts.warn_if_unused("encoding", encoding)
    return texts


def read_as(files: Iterable[tuple[Path, str]], **options: Any) -> Texts:
    """`read_texts` for files that each come with their format, as `Texts.formats` gave it. It chooses nothing."""
    sources = [Source.of(os.fspath(path), format) for path, format in files]
    for source in sources:
        check_choice("format", source.format, FORMATS)
    return Texts(sources, Reading(**options))


def _settle_formats(sources: list[Source], reading: Reading) -> None:
    """Make plain text of each file that has a format's suffix and not its content."""
    unclaimed = [source for source in sources if not reader_class(source.format)(reading).claims(source)]
    for source in unclaimed:
        source.format = PLAIN
    if unclaimed:
        import logging

        message = '%s: read as plain text, having no column "%s"; name a column with --field, or field= in Python'
        logging.getLogger("leantok").warning(message, Texts(unclaimed, reading).name, DEFAULT_FIELD)


class Texts:
    """What `read_texts` returns: an iterable of `str` that counting and encoding can also read as bytes.

    Attributes:
        skipped: The records with no text that the latest pass left out.
    """

    def __init__(self, sources: list[Source], reading: Reading, warn: bool = True) -> None:
        self._sources = sources
        self._reading = reading
        self._warn = warn
        self.skipped = 0

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "_reading" not in state:  # from version 0.1
            state = vars(Texts(state["_sources"], Reading(state["_documents"], state["_field"], state["_encoding"])))
        vars(self).update(state)

    def __repr__(self) -> str:
        return f"<Texts of {self.name}, a document per {self._reading.documents}>"

    @property
    def name(self) -> str:
        """What messages call the input."""
        names = ", ".join(source.name for source in self._sources[:3]) or "no files"
        return f"{names} and {len(self._sources) - 3:,} more" if len(self._sources) > 3 else names

    @property
    def files(self) -> list[str]:
        """The paths that are read, in order."""
        return [source.path for source in self._sources]

    @property
    def formats(self) -> list[str]:
        """The format in which each of `files` is read."""
        return [source.format for source in self._sources]

    @property
    def size(self) -> int | None:
        """The bytes of text, or None where only reading would tell: for pipes, records and compressed files."""
        readers = self._readers()
        sizes = [readers[source.format].text_size(source) for source in self._sources]
        return None if None in sizes else sum(filter(None, sizes))

    @property
    def weight(self) -> int:
        """An estimate of `size` that every input but a pipe has."""
        return sum(source.weight for source in self._sources)

    def __iter__(self) -> Iterator[str]:
        return self._read(lambda reader, source: reader.texts(source))

    def records(self) -> Iterator[tuple[Record, str]]:
        """Each document, after the whole record that holds it. That of plain text has only the field "text"."""
        return self._read(lambda reader, source: reader.records(source))

    def batches(self, size: int, cut: Cut | None = None, reserve: Reserve | None = None) -> Iterator[Batch]:
        """The documents as UTF-8, about `size` bytes at a time. A longer one is cut where `cut` allows.

        With no `cut` each is whole, and lines from a pipe come as soon as they are there.
        """
        return self._read(lambda reader, source: reader.batches(source, size, cut), reserve)

    def shards(self, size: int, warn: bool = True) -> Iterator[Texts]:
        """Readers of about `size` bytes each that, in order, give the same documents, wherever they see the same files.

        A shard never splits a document, a row group, a table, an array, a compressed file or one that is not UTF-8.
        Unless the shards are to `warn` where they are read, add up their `skipped` for `report_skipped`.
        """
        readers = self._readers()
        shard: list[Source] = []
        held = 0
        for source in self._sources:
            for part in readers[source.format].split(_shareable(source), size):
                if shard and held + part.weight > size:
                    yield Texts(shard, self._reading, warn)
                    shard, held = [], 0
                shard.append(part)
                held += part.weight
        if shard:
            yield Texts(shard, self._reading, warn)

    def report_skipped(self, count: int) -> None:
        """Note that a pass has left out `count` records, and warn if it has left out any."""
        self.skipped = count
        if count and self._warn:
            import warnings

            field = DEFAULT_FIELD if self._reading.field is None else self._reading.field
            records = "1 record" if count == 1 else f"{count:,} records"
            warnings.warn(f'{self.name}: skipped {records} with no text in field "{field}"', stacklevel=3)

    def warn_if_unused(self, option: str, value: str) -> None:
        """Warn if `option`, which was given `value`, bears on none of the files."""
        readers = self._readers()
        if readers and not any(option in reader.options for reader in readers.values()):
            import warnings

            message = f"{option} {value!r} has no effect on {self.name}, read in the format {' and '.join(readers)}"
            warnings.warn(f"{message}; --input-format, or format= in Python, names another", stacklevel=3)

    def _readers(self, reserve: Reserve | None = None) -> dict[str, Reader]:
        return {format: reader_class(format)(self._reading, reserve) for format in dict.fromkeys(self.formats)}

    def _read(self, read: Callable[[Reader, Source], Iterator[T]], reserve: Reserve | None = None) -> Iterator[T]:
        readers = self._readers(reserve)
        for source in self._sources:
            yield from read(readers[source.format], source)
        self.report_skipped(sum(reader.skipped for reader in readers.values()))


def _shareable(source: Source) -> Source:
    if source.size is None:
        raise ValueError(f"workers cannot share {source.name}, which is a pipe; save it to a file first")
    return Source(os.path.abspath(source.path), source.format, source.size, source.start, source.stop)
