"""The gold files that `train-segmenter` and `score` read."""

from __future__ import annotations

import argparse

from leantok.corpus.readers.texts import read_texts
from leantok.words.learned.gold import FORMATS, parse_gold


def add_gold_options(parser: argparse.ArgumentParser) -> None:
    """Add the gold files, as `args.gold`, and how to read them."""
    parser.add_argument(
        "gold", metavar="GOLD", nargs="+", help="a sentence a line with | or spaces between words, or CoNLL-U"
    )
    parser.add_argument("--gold-format", choices=FORMATS, help="how to read the gold files (default: as each shows)")
    parser.add_argument("--encoding", default="utf-8-sig", help="the encoding of the gold files (default: UTF-8)")


def gold_from(args: argparse.Namespace) -> list[list[str]]:
    """The sentences of all the gold files."""
    return [
        sentence
        for path in args.gold
        for sentence in parse_gold(read_texts(path, encoding=args.encoding, format="text"), path, args.gold_format)
    ]
