"""Learn a word segmenter from gold data, for `leantok segment --model`. The same input gives the same file."""

from __future__ import annotations

import argparse
import logging

from leantok.cli.gold_files import add_gold_options, gold_from
from leantok.cli.options import check_output
from leantok.corpus.readers.folders import find_files
from leantok.words.learned.training import train_segmenter


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_gold_options(parser)
    parser.add_argument("--lang", required=True, help="the language's code: th, zh, ja, ko or any other")
    parser.add_argument("-o", "--output", metavar="MODEL", required=True, help="the file to write")
    parser.add_argument("--base", metavar="MODEL", help='a model to adapt, or "bundled" for the one that leantok has')
    words = parser.add_mutually_exclusive_group()
    words.add_argument("--dictionary", metavar="FILE", help="a word list, in place of the language's default")
    words.add_argument(
        "--no-dictionary", dest="dictionary", action="store_const", const=(), help="learn from the gold data alone"
    )


def run(args: argparse.Namespace) -> None:
    others = [path for path in (args.dictionary, None if args.base == "bundled" else args.base) if path]
    check_output(args.output, find_files([*args.gold, *others]))
    gold = gold_from(args)
    train_segmenter(gold, args.lang, dictionary=args.dictionary, base=args.base).save(args.output)
    logging.getLogger("leantok").info("learned from %s sentences; wrote %s", f"{len(gold):,}", args.output)
