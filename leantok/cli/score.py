"""Score a segmenter against gold data, and show its commonest errors.

A word is right when both of its ends match. Whitespace is left out.
"""

from __future__ import annotations

import argparse
import json

from leantok.cli.gold_files import add_gold_options, gold_from
from leantok.words.score import score
from leantok.words.segmenter import ENGINES, Segmenter


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_gold_options(parser)
    parser.add_argument("--lang", help="th, zh, ja, ko or auto (default: the model's language, or auto)")
    parser.add_argument("--engine", choices=ENGINES, help="the engine (default: the language's established one)")
    parser.add_argument("--model", metavar="FILE", help="a model from train-segmenter")
    parser.add_argument("--dictionary", metavar="PATH", help="a word list or a MeCab folder, in place of the default")
    parser.add_argument("--words", metavar="FILE", default=(), help="a list of words to add")
    parser.add_argument("--repair", action="store_true", help="mend the known faults of the established engines")
    parser.add_argument("--errors", type=int, default=10, metavar="N", help="errors to show (default: %(default)s)")
    parser.add_argument("--json", action="store_true", help="write one JSON object")


def run(args: argparse.Namespace) -> None:
    if args.errors < 0:
        raise ValueError(f"--errors must not be negative, but is {args.errors}")
    lang = args.lang or "auto"
    if args.model and not args.lang:
        from leantok.words.learned import SegmenterModel

        lang = SegmenterModel.load(args.model).lang
    segmenter = Segmenter(
        lang, engine=args.engine, dictionary=args.dictionary, words=args.words, model=args.model, repair=args.repair
    )
    result = score(segmenter.segment, gold_from(args))
    figures = {"precision": 100 * result.precision, "recall": 100 * result.recall, "f1": 100 * result.f1}
    errors = [{"count": n, "gold": gold, "found": found} for (gold, found), n in result.errors.most_common(args.errors)]
    if args.json:
        print(json.dumps({**figures, "words": result.expected, "errors": errors}, ensure_ascii=False))
        return
    print("precision {precision:.2f}  recall {recall:.2f}  F1 {f1:.2f}".format(**figures), f" words {result.expected}")
    if errors:
        print("\ncount  gold → found")
    for (gold, found), count in result.errors.most_common(args.errors):
        print(f"{count:5}  {'|'.join(gold)} → {'|'.join(found)}")
