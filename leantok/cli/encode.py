"""Encode text into a file of token IDs, with a manifest (.json) and an index of documents (.idx) beside it."""

from __future__ import annotations

import argparse
import logging

from leantok.bpe.tokenizer import Tokenizer
from leantok.cli import options
from leantok.corpus.sources import protect_inputs
from leantok.corpus.token_files import encode_files
from leantok.corpus.token_reader import file_names


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("tokenizer", metavar="TOKENIZER", help="a .leantok, tokenizer.json or .tiktoken file")
    options.add_input_options(parser, documents="file")
    parser.add_argument("-o", "--output", required=True, metavar="tokens.bin", help="the token file to write")
    separators = parser.add_mutually_exclusive_group()
    separators.add_argument("--separator", metavar="TOKEN", help="a token to write after each document")
    separators.add_argument("--separator-id", dest="separator", type=int, metavar="ID", help="the same, by its ID")
    options.add_pattern_option(parser)
    options.add_threads_option(parser)
    options.add_scheduler_option(parser)


def run(args: argparse.Namespace) -> None:
    protect_inputs([args.tokenizer], file_names(args.output))
    texts = options.texts_from(args)
    tok = Tokenizer.load(args.tokenizer, pattern=args.pattern)
    with options.executor_from(args) as executor:
        manifest = encode_files(
            tok, texts, args.output, separator=args.separator, threads=args.threads, executor=executor
        )
    summary = "{tokens:,} tokens ({dtype}) from {text_bytes:,} bytes; documents: {documents:,}".format(**manifest)
    logging.getLogger("leantok").info("%s: %s", args.output, summary)
