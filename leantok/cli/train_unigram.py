"""Train a SentencePiece Unigram tokenizer on text files, or add pieces to an existing Unigram tokenizer."""

from __future__ import annotations

import argparse

from leantok.cli import training_options
from leantok.subword.steps.normalizers.standard_rules import RULES
from leantok.subword.tokenizer import Tokenizer
from leantok.subword.training.unigram.train import DEFAULT_NORMALIZATION, train_unigram


def add_arguments(parser: argparse.ArgumentParser) -> None:
    training_options.add_arguments(parser, ".model, .json or .leantok", 16)
    add = parser.add_argument
    add(
        "--character-coverage",
        type=float,
        default=0.9995,
        metavar="SHARE",
        help="the commonest characters that make up this share of the text get pieces (default: %(default)s)",
    )
    add(
        "--byte-fallback",
        action=argparse.BooleanOptionalAction,
        default=True,
        help="encode any other character as its bytes, and not as <unk> (default: on)",
    )
    add(
        "--normalization",
        choices=RULES,
        default=DEFAULT_NORMALIZATION,
        help="sentencepiece's rules; identity keeps the text as it is (default: %(default)s)",
    )


def run(args: argparse.Namespace) -> None:
    training_options.refuse_suffix(args.output, ".tiktoken", "ranks hold only byte-level BPE")
    training_options.train(
        args,
        "unigram",
        train_unigram,
        lambda path: Tokenizer.load(path, verify=True),
        character_coverage=args.character_coverage,
        byte_fallback=args.byte_fallback,
        normalization=args.normalization,
    )
