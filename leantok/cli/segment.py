"""Cut text into words, a line of output for each line of input."""

from __future__ import annotations

import argparse
import json
import sys

from leantok.cli.options import add_input_options, texts_from
from leantok.corpus.sources import STANDARD_INPUT
from leantok.words.segmenter import ENGINES, Segmenter
from leantok.words.wordlist import load_entries

LINE_ENDS = "\r\n"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_options(parser, required=False)
    parser.add_argument("--lang", default="auto", help="th, zh, ja, ko, or auto for mixed text (default: auto)")
    parser.add_argument("--engine", choices=ENGINES, help="the engine (default: the language's established one)")
    parser.add_argument("--words", metavar="FILE", action="append", default=[], help="add this word list; repeatable")
    parser.add_argument("--format", choices=("words", "jieba"), help="how to read --words (default: as its lines show)")
    parser.add_argument("--dictionary", metavar="PATH", help="use this word list or MeCab folder, not the default")
    parser.add_argument("--model", metavar="FILE", help="use this model from train-segmenter")
    parser.add_argument("--repair", action="store_true", help="mend the known faults of the established engines")
    parser.add_argument("--no-whitespace", action="store_true", help="leave out the tokens that are whitespace")
    output = parser.add_mutually_exclusive_group()
    output.add_argument("--sep", default="|", metavar="S", help="what to write between tokens (default: |)")
    output.add_argument("--json", action="store_true", help="write each line's tokens as a JSON array")


def run(args: argparse.Namespace) -> None:
    segment = Segmenter(
        args.lang,
        engine=args.engine,
        dictionary=args.dictionary,
        words=[entry for path in args.words for entry in load_entries(path, args.format)],
        model=args.model,
        keep_whitespace=not args.no_whitespace,
        repair=args.repair,
    ).segment
    render = json.JSONEncoder(ensure_ascii=False).encode if args.json else args.sep.join
    interactive = STANDARD_INPUT in args.files  # whoever writes a line may be waiting for its answer
    output = sys.stdout.buffer
    for text in texts_from(args):
        output.write(f"{render(segment(text.rstrip(LINE_ENDS)))}\n".encode())
        if interactive:
            output.flush()
