"""Write a run's model and tokenizer as a folder that transformers loads, or as a .gguf file for llama.cpp."""

from __future__ import annotations

import argparse

import leantok_train


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("run", metavar="RUN", help="the run's folder")
    parser.add_argument("-o", "--output", required=True, metavar="PATH", help="a folder, or a name that ends in .gguf")


def run(args: argparse.Namespace) -> None:
    """Export, and print the path."""
    print(leantok_train.export(args.run, args.output))
