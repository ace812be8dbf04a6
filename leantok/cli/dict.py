"""Compile word lists into one dictionary, which loads at once and is shared between processes."""

from __future__ import annotations

import argparse
import logging

from leantok.cli.options import check_output
from leantok.words.dictionary import Dictionary
from leantok.words.wordlist import load_entries


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", metavar="FILE", nargs="+", help="a word a line, or jieba's `word frequency tag`")
    parser.add_argument("-o", "--output", required=True, metavar="DICTIONARY", help="the file to write")
    parser.add_argument("--format", choices=("words", "jieba"), help="how to read the lines (default: as they show)")
    parser.add_argument("--encoding", default="utf-8-sig", help="the encoding of the lists (default: UTF-8)")


def run(args: argparse.Namespace) -> None:
    check_output(args.output, args.files)
    entries = [entry for path in args.files for entry in load_entries(path, args.format, args.encoding)]
    if not entries:
        raise ValueError(f"{', '.join(args.files)}: the word list is empty")
    dictionary = Dictionary.build(entries)
    dictionary.save(args.output)
    logging.getLogger("leantok").info("%s: %s words", args.output, f"{len(dictionary):,}")
