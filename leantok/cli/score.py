"""Score a segmenter against gold data, and show its commonest errors.

A word is right when both of its ends match. Whitespace is left out.
"""

from __future__ import annotations

import argparse
import json

from leantok.cli.gold_files import add_gold_options, gold_from
from leantok.cli.segmenter_options import add_segmenter_options, segmenter_from
from leantok.words.learned.score import score


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_gold_options(parser)
    add_segmenter_options(parser)
    parser.add_argument("--errors", type=int, default=10, metavar="N", help="errors to show (default: %(default)s)")
    parser.add_argument("--json", action="store_true", help="write one JSON object")


def run(args: argparse.Namespace) -> None:
    if args.errors < 0:
        raise ValueError(f"--errors must not be negative, but is {args.errors}")
    result = score(segmenter_from(args).segment, gold_from(args))
    figures = {"precision": 100 * result.precision, "recall": 100 * result.recall, "f1": 100 * result.f1}
    commonest = result.errors.most_common(args.errors)
    if args.json:
        errors = [{"count": count, "gold": gold, "found": found} for (gold, found), count in commonest]
        print(json.dumps({**figures, "words": result.expected, "errors": errors}, ensure_ascii=False))
        return
    print("precision {precision:.2f}  recall {recall:.2f}  F1 {f1:.2f}".format(**figures), f" words {result.expected}")
    if commonest:
        print("\ncount  gold → found")
    for (gold, found), count in commonest:
        print(f"{count:5}  {'|'.join(gold)} → {'|'.join(found)}")
