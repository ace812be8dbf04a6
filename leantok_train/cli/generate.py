"""Stream text from a run's model: the prompt and what follows it or, with --chat, the answer to it."""

from __future__ import annotations

import argparse

import leantok_train
from leantok_train.cli.options import add_backend_option, add_device_option


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("run", metavar="RUN", help="the run's folder")
    parser.add_argument("--prompt", default="", metavar="TEXT", help="the text to go on from")
    parser.add_argument("--max-tokens", type=int, default=200, metavar="N", help="default: %(default)s")
    parser.add_argument("--temperature", type=float, metavar="T", help="0 is greedy (default: 0.8; with --chat, 0)")
    parser.add_argument("--top-k", type=int, metavar="K", help="draw from the K likeliest tokens")
    parser.add_argument("--top-p", type=float, default=1.0, metavar="P", help="draw from the fewest that reach P")
    parser.add_argument("--seed", type=int, default=0, metavar="S", help="default: %(default)s")
    parser.add_argument("--chat", action="store_true", help="answer the prompt, with a model that sft made")
    parser.add_argument("--system", default="", metavar="TEXT", help="the system text of the chat")
    parser.add_argument("--mode", help="thinking, non_thinking or max_thinking")
    add_backend_option(parser)
    add_device_option(parser)


def run(args: argparse.Namespace) -> None:
    """Print each piece as it is drawn."""
    pieces = leantok_train.generate(**vars(args))
    print("" if args.chat else args.prompt, end="")
    for piece in pieces:
        print(piece, end="", flush=True)
    print()
