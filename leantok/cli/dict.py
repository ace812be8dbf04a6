"""Compile word lists into one dictionary, which loads at once and is shared between processes."""

from __future__ import annotations

import argparse
import logging
import os

from leantok.words.dictionary import Dictionary
from leantok.words.wordlist import load_entries


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", metavar="FILE", nargs="+", help="a word a line, or jieba's `word frequency tag`")
    parser.add_argument("-o", "--output", required=True, metavar="DICTIONARY", help="the file to write")
    parser.add_argument("--format", choices=("words", "jieba"), help="how to read the lines (default: as they show)")
    parser.add_argument("--encoding", default="utf-8-sig", help="the encoding of the lists (default: UTF-8)")


def run(args: argparse.Namespace) -> None:
    entries = []
    for path in args.files:
        if os.path.exists(args.output) and os.path.samefile(path, args.output):
            raise ValueError(f"{path}: the output would replace this word list")
        entries += load_entries(path, args.format, args.encoding)
    if not entries:
        raise ValueError(f"{', '.join(args.files)}: the word list is empty")
    dictionary = Dictionary.build(entries)
    dictionary.save(args.output)
    logging.getLogger("leantok").info("%s: %s words", args.output, f"{len(dictionary):,}")
