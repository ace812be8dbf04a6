"""Compile word lists, or a MeCab dictionary, into one file that loads at once and is shared between processes."""

from __future__ import annotations

import argparse
import logging
import os

from leantok.cli.options import check_output
from leantok.cli.segmenter_options import add_list_options, list_options
from leantok.words.languages import LANGUAGES
from leantok.words.lexicon.dictionary import Dictionary
from leantok.words.word_files import read_words

MECAB_LANGUAGES = [code for code, row in LANGUAGES.items() if row.package]
MECAB_FILES = (".dic", ".bin", ".def", "dicrc")  # how the names of those end that the output must not replace
DEFAULT_ENCODING = "utf-8-sig"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", metavar="FILE", nargs="*", help="a word a line, jieba's `word frequency tag`, or CSV")
    add("-o", "--output", required=True, metavar="DICTIONARY", help="the file to write")
    add_list_options(parser, "the lists", "--encoding")
    sources = "|".join([*MECAB_LANGUAGES, "FOLDER"])
    add("--mecab", metavar=sources, help="compile this MeCab dictionary, or that language's, in place of word lists")
    add("--no-features", action="store_true", help="with --mecab: keep only what cutting needs, and no tags")


def run(args: argparse.Namespace) -> None:
    count = _compile_lists(args) if args.mecab is None else _compile_mecab(args)
    logging.getLogger("leantok").info("%s: %s words", args.output, f"{count:,}")


def _compile_lists(args: argparse.Namespace) -> int:
    if not args.files:
        raise ValueError("name the word lists to compile, or a MeCab dictionary with --mecab")
    if args.no_features:
        raise ValueError("--no-features goes with --mecab: a word list has no features")
    check_output(args.output, args.files)
    entries = [entry for path in args.files for entry in read_words(path, **list_options(args))]
    if not entries:
        raise ValueError(f"{', '.join(args.files)}: the word list is empty")
    dictionary = Dictionary.build(entries)
    dictionary.save(args.output)
    return len(dictionary)


def _compile_mecab(args: argparse.Namespace) -> int:
    from leantok.words.mecab.compiling import compile_dictionary

    if args.files or args.format or args.skip_bad_lines or args.list_encoding != DEFAULT_ENCODING:
        raise ValueError("--mecab takes no word lists, nor their options: give those to a segmenter, as its words")
    folder = LANGUAGES[args.mecab].default_folder() if args.mecab in MECAB_LANGUAGES else args.mecab
    if not os.path.isdir(folder):
        raise ValueError(f"{folder}: --mecab takes {', '.join(MECAB_LANGUAGES)} or the folder of a MeCab dictionary")
    check_output(args.output, [entry.path for entry in os.scandir(folder) if entry.name.endswith(MECAB_FILES)])
    return compile_dictionary(folder, args.output, features=not args.no_features)
