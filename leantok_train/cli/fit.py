"""Train a Llama on a token file. The same settings give the same weights on any number of threads or processes."""

from __future__ import annotations

import argparse

import leantok_train
from leantok_train.cli.options import add_preset_option, add_training_arguments, print_result, training_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("tokens", metavar="tokens.bin", help="what `leantok encode` wrote")
    parser.add_argument("--tokenizer", required=True, metavar="T", help="the tokenizer that made the tokens")
    parser.add_argument("--init", metavar="RUN_OR_FOLDER", help="start from a run, or from a transformers Llama")
    summary = "how the rows of tokens that are new to that model start (default: recipe)"
    parser.add_argument("--new-rows", choices=("recipe", "random"), help=summary)
    add_preset_option(parser)
    add_training_arguments(parser)


def run(args: argparse.Namespace) -> None:
    """Train, and print the losses and the weights' hash."""
    options = training_options(args) | {"preset": args.preset, "init": args.init, "new_rows": args.new_rows}
    print_result(leantok_train.fit(args.tokens, args.tokenizer, args.output, **options))
