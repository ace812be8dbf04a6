"""Go from text or MediaWiki dumps to a verified model: clean, train a tokenizer, encode, train and verify.
Run again, it skips the links that hold, and redoes a stage whose input or settings changed, with all that follows it.
A finished model stays until its replacement is finished.
"""

from __future__ import annotations

import argparse

import leantok_train
from leantok.cli.options import (
    INPUT_HELP,
    add_reading_options,
    add_scheduler_option,
    executor_from,
    positive_int,
    reading_from,
)
from leantok_train.cli.options import add_preset_option, add_training_arguments, print_result, training_options
from leantok_train.cli.verify import report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    summary = f"{INPUT_HELP}; a MediaWiki dump; or a folder of them"
    parser.add_argument("files", metavar="FILE", nargs="+", help=summary)
    add_reading_options(parser)
    parser.set_defaults(documents=None)  # each stage's own: lines for the tokenizer, whole files for the tokens
    group = parser.add_argument_group("tokenizer")
    group.add_argument("--vocab-size", type=int, metavar="N", help="default: 4096, or less for a small corpus")
    group.add_argument("--pattern", default="gpt4", metavar="P", help="the split pattern (default: %(default)s)")
    group.add_argument("--min-freq", type=positive_int, default=1, metavar="K", help="leave out rarer chunks")
    group.add_argument("--words", metavar="L", help="learn no token across this language's word boundaries")
    group.add_argument("--special", nargs="+", default=(), metavar="TOKEN", help="besides <|endoftext|>")
    group.add_argument("--memory-limit", metavar="SIZE", help="what training the tokenizer may add, such as 64MB")
    add_scheduler_option(parser)
    add_preset_option(parser)
    add_training_arguments(parser)


def run(args: argparse.Namespace) -> int:
    """Make the run, print its figures, and verify it."""
    options = training_options(args) | {name: value for name, value in reading_from(args).items() if value is not None}
    del options["resume"]  # it always does
    with executor_from(args) as executor:
        result = leantok_train.run(
            args.files,
            args.output,
            vocab_size=args.vocab_size,
            pattern=args.pattern,
            min_freq=args.min_freq,
            words=args.words,
            special_tokens=args.special,
            memory_limit=args.memory_limit,
            executor=executor,
            preset=args.preset,
            **options,
        )
    print_result(result)
    from leantok_train.loop.workers import is_leader

    return report(leantok_train.verify(result.folder)) if is_leader() else 0
