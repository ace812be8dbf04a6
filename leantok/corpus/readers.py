"""`read_texts`: the documents of files and folders, streamed."""

from __future__ import annotations

import codecs
import os

from leantok._native.batch import batches
from leantok.corpus.lines import decode_documents
from leantok.corpus.plain import UTF8, plain_batches, split_plain
from leantok.corpus.sources import FORMATS, Source, find_files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator

    from leantok._native.batch import Batch
    from leantok.corpus.sources import Path

DOCUMENTS = ("line", "paragraph", "file")
_BLOCK_SIZE = 1 << 16


def read_texts(
    paths: Path | Iterable[Path],
    *,
    documents: str = "line",
    field: str = "text",
    encoding: str = "utf-8-sig",
    format: str | None = None,
) -> Texts:
    """The documents of files and folders, read as they are needed. The result can be iterated again, and pickled.

    Args:
        paths: One path or several. A folder stands for the files below it that are not hidden, sorted by name, and
            "-" for standard input. Files that end in .gz, .bz2 or .xz are decompressed.
        documents: What a document is in plain text: a "line", a "paragraph" with the blank lines after it, or the
            "file". Line ends are kept, so the documents join back to the text.
        field: Where a JSONL or Parquet record keeps its document.
        encoding: The encoding of plain text and JSONL.
        format: "text", "jsonl" or "parquet". By default each file's suffix decides.
    """
    if documents not in DOCUMENTS:
        raise ValueError(f"documents={documents!r} is not one of {', '.join(DOCUMENTS)}")
    if format is not None and format not in FORMATS:
        raise ValueError(f"format={format!r} is not one of {', '.join(FORMATS)}")
    try:
        "".encode(encoding)  # unlike the look-up, this refuses codecs that are not for text
        encoding = codecs.lookup(encoding).name
    except LookupError:
        raise ValueError(f"{encoding!r} is not a text encoding that Python knows") from None
    return Texts([Source.of(path, format) for path in find_files(paths)], documents, field, encoding)


class Texts:
    """What `read_texts` returns: an iterable of `str` that counting and encoding can also read as bytes."""

    def __init__(self, sources: list[Source], documents: str, field: str, encoding: str) -> None:
        self._sources = sources
        self._documents = documents
        self._field = field
        self._encoding = encoding

    def __repr__(self) -> str:
        return f"<Texts of {self.name}, a document per {self._documents}>"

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
    def size(self) -> int | None:
        """The bytes of text, or None where only reading would tell: for pipes, records and compressed files."""
        if all(source.format == "text" and self._is_raw_utf8(source) for source in self._sources):
            return self.weight
        return None

    @property
    def weight(self) -> int:
        """An estimate of `size` that every input but a pipe has."""
        return sum(source.weight for source in self._sources)

    def __iter__(self) -> Iterator[str]:
        for source in self._sources:
            if source.format == "text":
                for batch in plain_batches(source, self._documents, self._encoding, _BLOCK_SIZE):
                    yield from decode_documents(batch.data, batch.ends)
            else:
                yield from self._records(source)

    def batches(self, size: int, cut: Callable[[bytes], int]) -> Iterator[Batch]:
        """The documents as UTF-8, about `size` bytes at a time. A longer one is cut where `cut` allows."""
        for source in self._sources:
            if source.format == "text":
                yield from plain_batches(source, self._documents, self._encoding, size, cut)
            else:
                yield from batches(self._records(source), size, cut)

    def shards(self, size: int) -> Iterator[Texts]:
        """Readers of about `size` bytes each that, in order, give the same documents, wherever they see the same files.

        A shard never splits a document, a row group, a compressed file or one that is not UTF-8.
        """
        shard: list[Source] = []
        held = 0
        for source in self._sources:
            for part in self._split(source, size):
                if shard and held + part.weight > size:
                    yield self._over(shard)
                    shard, held = [], 0
                shard.append(part)
                held += part.weight
        if shard:
            yield self._over(shard)

    def _over(self, sources: list[Source]) -> Texts:
        return Texts(sources, self._documents, self._field, self._encoding)

    def _is_raw_utf8(self, source: Source) -> bool:
        return source.size is not None and not source.compressed and self._encoding in UTF8

    def _split(self, source: Source, size: int) -> Iterable[Source]:
        if source.size is None:
            raise ValueError(f"workers cannot share {source.name}, which is a pipe; save it to a file first")
        source = Source(os.path.abspath(source.path), source.format, source.size, source.start, source.stop)
        if source.format == "parquet":
            from leantok.corpus.records import split_parquet

            return split_parquet(source)
        documents = self._documents if source.format == "text" else "line"
        return split_plain(source, documents, size) if documents != "file" and self._is_raw_utf8(source) else [source]

    def _records(self, source: Source) -> Iterator[str]:
        from leantok.corpus import records  # plain text does without the JSON parser

        if source.format == "jsonl":
            return records.jsonl_texts(source, self._field, self._encoding)
        return records.parquet_texts(source, self._field)
