"""Compare tokenizers on your text: bytes per token, and the share of tokens that cut a character or a Thai cluster."""

from __future__ import annotations

import argparse
import json
import os
import sys
import warnings
from collections.abc import Mapping, Sequence
from unicodedata import category, east_asian_width

from leantok._runtime.files import atomic_write
from leantok.cli import options, printable
from leantok.corpus.compare.fit import Fit, measure_fit
from leantok.corpus.compare.page import render_page
from leantok.corpus.readers.lines import decode_documents
from leantok.corpus.readers.sources import Source
from leantok.corpus.readers.texts import Texts
from leantok.subword.tokenizer import Tokenizer

_HEADER = ("file", "tokenizer", "tokens", "bytes per token", "broken characters", "split clusters")
_SAMPLE_LINES = 20
_SAMPLE_BYTES = 1 << 16
_SAMPLE_CHARACTERS = 400


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("tokenizers", metavar="TOKENIZER", nargs="+", help=options.TOKENIZER_HELP)
    parser.add_argument(
        "--text",
        dest="files",
        metavar="FILE",
        nargs="+",
        action="extend",
        required=True,
        help=f"{options.INPUT_HELP}; a folder counts as one text",
    )
    parser.add_argument("--html", metavar="PAGE", help="also write a page that shows the tokens in colour")
    parser.add_argument(
        "--lines",
        type=options.positive_int,
        metavar="N",
        help=f"lines of each text on the page (default: {_SAMPLE_LINES})",
    )
    parser.add_argument("--json", action="store_true", help="print a JSON object for each row instead of a table")
    options.add_pattern_option(parser)
    options.add_reading_options(parser, documents="file")


def run(args: argparse.Namespace) -> None:
    for name in args.files:
        if name == "-" or (Source.of(name).size is None and not os.path.isdir(name)):
            raise ValueError(f"{name} is a pipe, and each tokenizer must read the text; save it to a file first")
    texts = {name: options.texts_from(args, [name]) for name in args.files}
    if args.html:
        options.check_output(args.html, [*args.tokenizers, *(file for text in texts.values() for file in text.files)])
    patterns = {name: options.pattern_for(name, args.pattern) for name in args.tokenizers}
    if args.pattern is not None and not any(patterns.values()):
        warnings.warn("--pattern has no effect: it is for files of ranks, and these have their own", stacklevel=1)
    if args.lines and not args.html:
        warnings.warn("--lines has no effect without --html", stacklevel=1)
    tokenizers = {name: Tokenizer.load(name, pattern=pattern, verify=True) for name, pattern in patterns.items()}
    fits = {(file, name): measure_fit(tok, texts[file]) for file in texts for name, tok in tokenizers.items()}
    table = [_HEADER, *((*map(printable, names), *_figures(fit)) for names, fit in fits.items())]
    if args.html:
        samples = {name: _sample(text, args.lines or _SAMPLE_LINES) for name, text in texts.items()}
        page = render_page(table, tokenizers, samples)
        with atomic_write(args.html) as file:
            file.write(page.encode(errors="replace"))
    sys.stdout.write(_json_lines(fits) if args.json else _aligned(table))


def _figures(fit: Fit) -> tuple[str, ...]:
    shares = (f"{count / fit.tokens:.1%}" for count in (fit.broken, fit.split))
    return f"{fit.tokens:,}", f"{fit.bytes / fit.tokens:.2f}", *shares


def _json_lines(fits: Mapping[tuple[str, str], Fit]) -> str:
    records = (
        {
            "file": file,
            "tokenizer": tokenizer,
            "bytes": fit.bytes,
            "tokens": fit.tokens,
            "bytes_per_token": fit.bytes / fit.tokens,
            "broken_characters": fit.broken / fit.tokens,
            "split_clusters": fit.split / fit.tokens,
        }
        for (file, tokenizer), fit in fits.items()
    )
    escaped = not all(name.isprintable() for names in fits for name in names)
    return "".join(json.dumps(record, ensure_ascii=escaped) + "\n" for record in records)


def _aligned(table: Sequence[Sequence[str]]) -> str:
    widths = [max(map(_width, column)) for column in zip(*table, strict=True)]
    lines = []
    for row in table:
        gaps = [" " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)]
        lines.append("  ".join(cell + gaps[i] if i < 2 else gaps[i] + cell for i, cell in enumerate(row)) + "\n")
    return "".join(lines)


def _width(cell: str) -> int:
    """The columns that a terminal gives to `cell`: none for a Thai mark, and two for a Han character."""
    return sum(1 + (east_asian_width(character) in "WF") for character in cell if category(character) != "Mn")


def _sample(texts: Texts, count: int) -> list[str]:
    """The first `count` lines that are not blank, shortened where they are long."""
    lines: list[str] = []
    for batch in texts.batches(_SAMPLE_BYTES, _after_last_line):
        for document in decode_documents(batch.data, batch.ends):
            lines += (line[:_SAMPLE_CHARACTERS] for line in document.splitlines() if line.strip())
        if len(lines) >= count:
            break
    return lines[:count]


def _after_last_line(data: bytes) -> int:
    """Any place between characters will do for a sample, but a line end is best."""
    return data.rfind(b"\n") + 1 or len(data.decode(errors="ignore").encode())
