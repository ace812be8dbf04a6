"""The options with which `segment` and `score` choose a segmenter, and those for reading word lists."""

from __future__ import annotations

import argparse
import os

from leantok.words.languages import LANGUAGES, engine_names
from leantok.words.lexicon.dictionary import Dictionary
from leantok.words.segmenter import Segmenter
from leantok.words.word_files import FORMATS, read_words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def add_list_options(parser: argparse.ArgumentParser, lists: str, encoding_flag: str) -> None:
    """Add what `list_options` reads. `lists` says in the help which files they are for."""
    add = parser.add_argument
    add("--format", choices=FORMATS, help=f"how to read {lists} (default: as the lines show)")
    add(
        encoding_flag, dest="list_encoding", metavar="NAME", default="utf-8-sig", help="their encoding (default: UTF-8)"
    )
    add("--skip-bad-lines", action="store_true", help="leave out their bad lines, and count those in a warning")


def list_options(args: argparse.Namespace) -> dict[str, Any]:
    """The keyword arguments of `read_words`."""
    errors = "skip" if args.skip_bad_lines else "strict"
    return {"format": args.format, "encoding": args.list_encoding, "errors": errors}


def add_segmenter_options(parser: argparse.ArgumentParser) -> None:
    """Add what `segmenter_from` reads."""
    add = parser.add_argument
    languages = ", ".join(LANGUAGES)
    add("--lang", default="auto", help=f"{languages}, or auto for mixed text (default: the model's, or auto)")
    add("--engine", choices=engine_names(), help="the engine (default: the language's established one)")
    add("--words", metavar="FILE", action="append", default=[], help="add this word list; repeatable")
    add("--dictionary", metavar="PATH", help="use this word list or MeCab dictionary, not the default")
    add_list_options(parser, "the --words lists, or else --dictionary", "--words-encoding")
    add("--model", metavar="FILE", help="use this model from train-segmenter")
    add("--repair", action="store_true", help="mend the known faults of the established engines")


def segmenter_from(args: argparse.Namespace, keep_whitespace: bool = True) -> Segmenter:
    """The segmenter that the options describe. The checksums of the compiled files that they name are verified."""
    options = list_options(args)
    dictionary, model = args.dictionary, args.model
    if dictionary and not _is_for_mecab(args):
        dictionary = Dictionary.load(dictionary, **({**options, "format": None} if args.words else options))
        dictionary.verify()
    elif dictionary:
        from leantok.words.mecab.loading import verify_dictionary

        verify_dictionary(dictionary)
    if model:
        from leantok.words.learned.model import SegmenterModel

        model = SegmenterModel.load(model)
        model.verify()
    return Segmenter(
        args.lang,
        engine=args.engine,
        dictionary=dictionary,
        words=[entry for path in args.words for entry in read_words(path, **options)],
        model=model,
        keep_whitespace=keep_whitespace,
        repair=args.repair,
    )


def _is_for_mecab(args: argparse.Namespace) -> bool:
    learned = args.model or args.engine == "learned"
    return os.path.isdir(args.dictionary) or (
        not learned and args.lang in LANGUAGES and bool(LANGUAGES[args.lang].package)
    )
