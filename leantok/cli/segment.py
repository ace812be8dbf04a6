"""Cut text into words, a line of output for each line of input."""

from __future__ import annotations

import argparse
import json
import sys

from leantok._native.batch import to_utf8
from leantok.cli.options import add_input_options, texts_from
from leantok.cli.segmenter_options import add_segmenter_options, segmenter_from
from leantok.corpus.sources import STANDARD_INPUT

LINE_ENDS = "\r\n"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_options(parser, required=False)
    add_segmenter_options(parser)
    parser.add_argument("--no-whitespace", action="store_true", help="leave out the tokens that are whitespace")
    output = parser.add_mutually_exclusive_group()
    output.add_argument("--sep", default="|", metavar="S", help="what to write between tokens (default: |)")
    output.add_argument("--json", action="store_true", help="write each line's tokens as a JSON array")


def run(args: argparse.Namespace) -> None:
    segment = segmenter_from(args, keep_whitespace=not args.no_whitespace).segment
    render = json.JSONEncoder(ensure_ascii=False).encode if args.json else args.sep.join
    interactive = STANDARD_INPUT in args.files  # whoever writes a line may be waiting for its answer
    output = sys.stdout.buffer
    for text in texts_from(args):
        output.write(to_utf8(f"{render(segment(text.rstrip(LINE_ENDS)))}\n"))
        if interactive:
            output.flush()
