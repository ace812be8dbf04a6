"""Encode text into a file of token IDs, with a manifest (.json) and an index of documents (.idx) beside it."""

from __future__ import annotations

import argparse
import logging

from leantok.cli import options
from leantok.corpus.readers.sources import protect_inputs
from leantok.corpus.token_files.layouts import LAYOUTS, validation_name
from leantok.corpus.token_files.writing import encode_files, output_names
from leantok.subword.tokenizer import Tokenizer


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("tokenizer", metavar="TOKENIZER", help=options.TOKENIZER_HELP)
    options.add_input_options(parser, documents="file")
    parser.add_argument("-o", "--output", required=True, metavar="tokens.bin", help="the token file to write")
    separators = parser.add_mutually_exclusive_group()
    separators.add_argument("--separator", metavar="TOKEN", help="a token to write after each document")
    separators.add_argument("--separator-id", dest="separator", type=int, metavar="ID", help="the same, by its ID")
    parser.add_argument("--layout", choices=LAYOUTS, default="flat", help="megatron writes Megatron-LM's .bin and .idx")
    parser.add_argument(
        "--validation",
        type=float,
        default=0.0,
        metavar="SHARE",
        help="hold out this share of documents in NAME.val.bin",
    )
    options.add_pattern_option(parser)
    options.add_threads_option(parser)
    options.add_scheduler_option(parser)


def run(args: argparse.Namespace) -> None:
    names = output_names(args.output, args.layout, args.validation)
    protect_inputs([args.tokenizer], names)
    texts = options.texts_from(args)
    tok = Tokenizer.load(args.tokenizer, pattern=args.pattern, verify=True)
    settings = {name: getattr(args, name) for name in ("separator", "layout", "validation", "threads")}
    with options.executor_from(args) as executor:
        manifest = encode_files(tok, texts, args.output, executor=executor, **settings)
    log = logging.getLogger("leantok").info
    summary = "{tokens:,} tokens ({dtype}) from {text_bytes:,} bytes; documents: {documents:,}"
    log("%s: %s", names[0], summary.format(**manifest))
    if held_out := manifest["validation"]:
        log("%s: %s", validation_name(names[0]), "{tokens:,} tokens; documents: {documents:,}".format(**held_out))
