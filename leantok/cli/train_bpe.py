"""Train a byte-level BPE tokenizer on text files, or add tokens to an existing one."""

from __future__ import annotations

import argparse
import logging

from leantok.bpe.formats.files import check_suffix
from leantok.bpe.patterns import PATTERNS
from leantok.bpe.tokenizer import Tokenizer
from leantok.bpe.training.budget import ProcessLimit, parse_size
from leantok.bpe.training.chunker import DEFAULT_PATTERN
from leantok.bpe.training.train import train_bpe
from leantok.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_input_options(parser)
    add = parser.add_argument
    add("--vocab-size", type=options.positive_int, required=True, metavar="N", help="tokens in all, with special ones")
    add("-o", "--output", required=True, metavar="TOKENIZER", help="the file to write: .leantok, .json or .tiktoken")
    add("--pattern", metavar="P", help=f"{', '.join(PATTERNS)} or a regular expression (default: {DEFAULT_PATTERN})")
    add("--min-freq", type=options.positive_int, default=1, metavar="K", help="leave out chunks seen fewer times")
    add("--words", metavar="LANG", help="cut chunks between words too, while training: th, zh, ja, ko or auto")
    add("--special", nargs="+", action="extend", default=[], metavar="TOKEN", help="special tokens, for the last IDs")
    add("--base", metavar="TOKENIZER", help="add tokens to this byte-level tokenizer, with its pattern")
    add("--memory-limit", metavar="SIZE", help="the most memory for the whole process, such as 64MB or 1GiB")
    options.add_threads_option(parser)
    options.add_scheduler_option(parser)


def run(args: argparse.Namespace) -> None:
    check_suffix(args.output)
    texts = options.texts_from(args)
    options.check_output(args.output, texts.files)
    base = None
    if args.base is not None:
        base = Tokenizer.load(args.base, pattern=options.pattern_for(args.base, args.pattern))
    with options.executor_from(args) as executor:
        tokenizer = train_bpe(
            texts,
            args.vocab_size,
            pattern=DEFAULT_PATTERN if args.pattern is None else args.pattern,
            min_freq=args.min_freq,
            special_tokens=args.special,
            words=args.words,
            base=base,
            threads=args.threads,
            memory_limit=None if args.memory_limit is None else ProcessLimit(parse_size(args.memory_limit)),
            executor=executor,
        )
    tokenizer.save(args.output)
    logging.getLogger("leantok").info("wrote %s: %d tokens", args.output, tokenizer.vocab_size)
