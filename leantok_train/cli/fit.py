"""Train a Llama on a token file. The same settings give the same weights on any number of threads or processes."""

from __future__ import annotations

import argparse

import leantok_train
from leantok_train.cli.options import add_preset_option, add_training_arguments, print_result, training_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("tokens", metavar="tokens.bin", help="what `leantok encode` wrote")
    parser.add_argument("--tokenizer", required=True, metavar="T", help="the tokenizer that made the tokens")
    add_preset_option(parser)
    add_training_arguments(parser)


def run(args: argparse.Namespace) -> None:
    """Train, and print the losses and the weights' hash."""
    options = training_options(args)
    print_result(leantok_train.fit(args.tokens, args.tokenizer, args.output, preset=args.preset, **options))
