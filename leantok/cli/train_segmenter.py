"""Learn a word segmenter from gold data, for `leantok segment --model`. The same input gives the same file."""

from __future__ import annotations

import argparse
import logging
import os

from leantok.cli.gold_files import add_gold_options, gold_from
from leantok.words.learned import train_segmenter


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_gold_options(parser)
    parser.add_argument("--lang", required=True, help="the language's code: th, zh, ja, ko or any other")
    parser.add_argument("-o", "--output", metavar="MODEL", required=True, help="the file to write")
    words = parser.add_mutually_exclusive_group()
    words.add_argument("--dictionary", metavar="FILE", help="a word list, in place of the language's default")
    words.add_argument(
        "--no-dictionary", dest="dictionary", action="store_const", const=(), help="learn from the gold data alone"
    )


def run(args: argparse.Namespace) -> None:
    inputs = [*args.gold, args.dictionary] if args.dictionary else args.gold
    if os.path.realpath(args.output) in map(os.path.realpath, inputs):
        raise ValueError(f"{args.output}: the model would overwrite this input")
    gold = gold_from(args)
    train_segmenter(gold, args.lang, dictionary=args.dictionary).save(args.output)
    logging.getLogger("leantok").info("learned from %s sentences; wrote %s", f"{len(gold):,}", args.output)
