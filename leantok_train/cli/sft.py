"""Fine-tune a run's model on conversations. The result is a new run, which `verify --replay` checks."""

from __future__ import annotations

import argparse

import leantok_train
from leantok.chat.scripts import ASCII, RANGES
from leantok_train.cli.options import add_training_arguments, print_result, training_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("run", metavar="BASE", help="the folder of the run to start from")
    summary = "JSONL or one JSON array: of messages, Alpaca or ShareGPT records, or system, user and assistant"
    parser.add_argument("data", metavar="DATA", help=summary)
    parser.add_argument(
        "--scripts",
        nargs="+",
        type=str.lower,
        metavar="SCRIPT",
        help=f"what the model may write, beside the data's own tokens: {', '.join([ASCII, *RANGES])}, "
        "a range such as U+0E80-0EFF, or all (default: ascii, devanagari and those in the data)",
    )
    add_training_arguments(parser)


def run(args: argparse.Namespace) -> None:
    """Train, and print the loss and the weights' hash."""
    print_result(leantok_train.sft(args.run, args.data, args.output, scripts=args.scripts, **training_options(args)))
