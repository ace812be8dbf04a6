"""Train a byte-level BPE tokenizer on text files, or add tokens to an existing BPE tokenizer."""

from __future__ import annotations

import argparse

from leantok.cli import options, training_options
from leantok.subword.steps.splitters.patterns import PATTERNS
from leantok.subword.tokenizer import Tokenizer
from leantok.subword.training.bpe.train import train_bpe
from leantok.subword.training.counting.chunker import DEFAULT_PATTERN


def add_arguments(parser: argparse.ArgumentParser) -> None:
    training_options.add_arguments(parser, ".leantok, .json or .tiktoken", None)
    add = parser.add_argument
    add("--pattern", metavar="P", help=f"{', '.join(PATTERNS)} or a regular expression (default: {DEFAULT_PATTERN})")
    add("--min-freq", type=options.positive_int, default=1, metavar="K", help="leave out chunks seen fewer times")


def run(args: argparse.Namespace) -> None:
    def load_base(path: str) -> Tokenizer:
        return Tokenizer.load(path, pattern=options.pattern_for(path, args.pattern), verify=True)

    if args.base is None:
        training_options.refuse_suffix(args.output, ".model", "a SentencePiece model cannot hold byte-level BPE")
    pattern = DEFAULT_PATTERN if args.pattern is None else args.pattern
    training_options.train(args, "bpe", train_bpe, load_base, pattern=pattern, min_freq=args.min_freq)
