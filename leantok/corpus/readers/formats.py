"""The input formats, a row for each."""

from __future__ import annotations

import importlib

from leantok.corpus.readers.sources import split_suffixes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from leantok.corpus.readers.reader import Reader

PLAIN = "text"

# A format's name: the module and class of its reader, which is imported at its first use, and its suffixes.
FORMATS: dict[str, tuple[str, str, tuple[str, ...]]] = {
    PLAIN: ("leantok.corpus.readers.plain", "PlainReader", ()),
    "jsonl": ("leantok.corpus.readers.json_records", "JsonLinesReader", (".jsonl", ".ndjson")),
    "json": ("leantok.corpus.readers.json_records", "JsonReader", (".json",)),
    "csv": ("leantok.corpus.readers.delimited", "CsvReader", (".csv",)),
    "tsv": ("leantok.corpus.readers.delimited", "TsvReader", (".tsv",)),
    "parquet": ("leantok.corpus.readers.columnar", "ParquetReader", (".parquet",)),
    "arrow": ("leantok.corpus.readers.columnar", "ArrowReader", (".arrow",)),
}

# What must not be taken for plain text, by suffix, and what to do with it.
_REFUSED = {
    suffix: advice
    for suffixes, advice in [
        (".tar .tgz .tbz2 .txz .tzst .zip .7z .rar", "an archive; unpack it, and name the files that it holds"),
        (".lz4 .lz .lzma .br", "compressed in a way that leantok does not read; use .gz, .bz2, .xz or .zst"),
        (".xlsx .xls .ods", "a workbook; save its sheet as CSV in UTF-8"),
    ]
    for suffix in suffixes.split()
}


def reader_class(format: str) -> type[Reader]:
    module, name, _ = FORMATS[format]
    return getattr(importlib.import_module(module), name)


def format_by_suffix(path: str) -> str:
    suffix = split_suffixes(path)[0]
    return next((format for format, (_, _, suffixes) in FORMATS.items() if suffix in suffixes), PLAIN)


def released_format(path: str) -> str:
    """The format in which version 0.1 read `path`, for replaying what it recorded."""
    format = format_by_suffix(path)
    return {"json": "jsonl", "jsonl": "jsonl", "parquet": "parquet"}.get(format, PLAIN)


def check_readable(path: str) -> None:
    """Refuse a file whose name shows that no reader is for it."""
    if advice := _REFUSED.get(split_suffixes(path)[0]):
        raise ValueError(f"{path} is {advice}")
