"""What `train-bpe` and `train-unigram` share."""

from __future__ import annotations

import argparse
import logging
import os

from leantok.cli import options
from leantok.subword.formats.files import check_suffix
from leantok.subword.tokenizer import Tokenizer
from leantok.subword.training.arguments import MAX_VOCAB_SIZE
from leantok.subword.training.budget import MIB, OVERHEAD, ProcessLimit, parse_size, tokenizer_memory
from leantok.subword.training.counting.counter import MAX_WEIGHT, Mixture

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

    from leantok.corpus.readers.texts import Texts

DASK_CLIENT = 56 * MIB  # its modules and its connection


def add_arguments(parser: argparse.ArgumentParser, suffixes: str, max_token_length: int | None) -> None:
    options.add_input_options(parser)
    add = parser.add_argument
    add("--vocab-size", type=options.positive_int, required=True, metavar="N", help="tokens in all, with special ones")
    add("-o", "--output", required=True, metavar="TOKENIZER", help=f"the file to write: {suffixes}")
    add("--special", nargs="+", action="extend", default=[], metavar="TOKEN", help="special tokens")
    add("--words", metavar="LANG", help="cut chunks between words too, while training: th, zh, ja, ko or auto")
    add(
        "--weight",
        type=_path_and_weight,
        action="append",
        default=[],
        metavar="PATH=N",
        help="count this input, or the inputs in this folder, N times; may be repeated",
    )
    add(
        "--max-token-length",
        type=options.positive_int,
        default=max_token_length,
        metavar="N",
        help=f"the most characters in a token (default: {max_token_length or 'any number'})",
    )
    add("--base", metavar="TOKENIZER", help="add tokens to this tokenizer")
    add("--scripts", nargs="+", action="extend", metavar="S", help="with --base: tokens for these only, as thai han")
    add("--memory-limit", metavar="SIZE", help="the most memory for the whole process, such as 64MB or 1GiB")
    options.add_threads_option(parser)
    options.add_scheduler_option(parser)


def train(
    args: argparse.Namespace,
    model: str,
    trainer: Callable[..., Tokenizer],
    base: Callable[[str], Tokenizer],
    **settings: Any,
) -> None:
    """Train that kind of `model` with `settings` and the shared options, and save it. `base` loads `--base`."""
    check_suffix(args.output)
    texts = options.texts_from(args)
    options.check_output(args.output, texts.files)
    corpus = _weighted(args, texts) if args.weight else texts
    limit = None if args.memory_limit is None else ProcessLimit(parse_size(args.memory_limit))
    if limit is not None and args.base is not None:  # to load it takes less than to finish the larger one
        limit.require(OVERHEAD + tokenizer_memory(model, min(args.vocab_size, MAX_VOCAB_SIZE)), "the base")
    before = None if args.base is None else base(args.base)
    if limit is not None and args.scheduler is not None:
        limit.require(DASK_CLIENT, "Dask's client")
    with options.executor_from(args) as executor:
        tokenizer = trainer(
            corpus,
            args.vocab_size,
            special_tokens=args.special,
            words=args.words,
            base=before,
            scripts=args.scripts,
            max_token_length=args.max_token_length,
            threads=args.threads,
            memory_limit=limit,
            executor=executor,
            **settings,
        )
    tokenizer.save(args.output)
    logging.getLogger("leantok").info("wrote %s: %d tokens", args.output, tokenizer.vocab_size)
    if before is not None:
        from leantok.cli.extension_report import report

        report(before, tokenizer, texts, args.threads, limit)


def refuse_suffix(output: str, suffix: str, reason: str) -> None:
    """Refuse, before the work and not after it, a format that cannot hold the result."""
    if check_suffix(output) == suffix:
        raise ValueError(f"{output}: {reason}; save it as .json or .leantok")


def _path_and_weight(value: str) -> tuple[str, int]:
    path, _, number = value.rpartition("=")
    if not path or not number.isdecimal() or not 1 <= int(number) <= MAX_WEIGHT:
        raise argparse.ArgumentTypeError(
            f"{value!r} is not PATH=N, with a whole number from 1 to {MAX_WEIGHT:,}; "
            "to weigh one input down, weigh the others up"
        )
    return path, int(number)


def _weighted(args: argparse.Namespace, texts: Texts) -> Iterable[str]:
    """`texts` with their weights. A file takes that of the nearest path above it."""
    weights: dict[str, int] = {}
    for path, weight in sorted(args.weight, key=lambda item: len(os.path.abspath(item[0]))):
        if sum(os.path.abspath(path) == os.path.abspath(other) for other, _ in args.weight) > 1:
            raise ValueError(f"--weight is given twice for {path}")
        covered = [file for file in texts.files if _is_within(file, path)]
        if not covered:
            raise ValueError(f"--weight {path}={weight} names none of the inputs; give {path} as an input too")
        weights.update(dict.fromkeys(covered, weight))
    groups: dict[int, list[str]] = {}
    for file in texts.files:
        groups.setdefault(weights.get(file, 1), []).append(file)
    return Mixture([(options.texts_from(args, files), weight) for weight, files in groups.items()], texts.name)


def _is_within(file: str, path: str) -> bool:
    """Whether `path` is `file` or a folder above it, with links followed or not."""
    return any(
        os.path.join(resolve(file), "").startswith(os.path.join(resolve(path), ""))
        for resolve in (os.path.abspath, os.path.realpath)
    )
