"""The gold files that `train-segmenter` and `score` read."""

from __future__ import annotations

import argparse

from leantok.corpus.readers import read_texts
from leantok.words.gold import parse_gold


def add_gold_options(parser: argparse.ArgumentParser) -> None:
    """Add the gold files, as `args.gold`, and their encoding."""
    parser.add_argument(
        "gold", metavar="GOLD", nargs="+", help="a sentence a line with | between tokens, or CoNLL-U; also compressed"
    )
    parser.add_argument("--encoding", default="utf-8-sig", help="the encoding of the gold files (default: UTF-8)")


def gold_from(args: argparse.Namespace) -> list[list[str]]:
    """The sentences of all the gold files."""
    return [
        sentence
        for path in args.gold
        for sentence in parse_gold(read_texts(path, encoding=args.encoding, format="text"), path)
    ]
