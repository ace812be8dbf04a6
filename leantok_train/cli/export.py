"""Write a run's model and tokenizer as a folder that AutoModelForCausalLM and AutoTokenizer load."""

from __future__ import annotations

import argparse

import leantok_train


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("run", metavar="RUN", help="the run's folder")
    parser.add_argument("-o", "--output", required=True, metavar="FOLDER", help="the folder to write")


def run(args: argparse.Namespace) -> None:
    """Export, and print the folder's path."""
    print(leantok_train.export(args.run, args.output))
