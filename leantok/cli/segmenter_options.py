"""The options with which `segment` and `score` choose a segmenter."""

from __future__ import annotations

import argparse
import os

from leantok.words.dictionary import Dictionary
from leantok.words.segmenter import ENGINES, Segmenter
from leantok.words.wordlist import load_entries


def add_segmenter_options(parser: argparse.ArgumentParser) -> None:
    """Add what `segmenter_from` reads."""
    add = parser.add_argument
    add("--lang", default="auto", help="th, zh, ja, ko, or auto for mixed text (default: the model's, or auto)")
    add("--engine", choices=ENGINES, help="the engine (default: the language's established one)")
    add("--words", metavar="FILE", action="append", default=[], help="add this word list; repeatable")
    add("--dictionary", metavar="PATH", help="use this word list or MeCab folder, not the default")
    add("--format", choices=("words", "jieba"), help="how to read --words, or else --dictionary (default: as it shows)")
    add("--model", metavar="FILE", help="use this model from train-segmenter")
    add("--repair", action="store_true", help="mend the known faults of the established engines")


def segmenter_from(args: argparse.Namespace, keep_whitespace: bool = True) -> Segmenter:
    """The segmenter that the options describe."""
    dictionary = args.dictionary
    if dictionary and args.format and not args.words and not os.path.isdir(dictionary):
        dictionary = Dictionary.load(dictionary, format=args.format)
    return Segmenter(
        args.lang,
        engine=args.engine,
        dictionary=dictionary,
        words=[entry for path in args.words for entry in load_entries(path, args.format)],
        model=args.model,
        keep_whitespace=keep_whitespace,
        repair=args.repair,
    )
