"""The `leantok` command. Each subcommand is a module with `add_arguments(parser)` and `run(args)`."""

from __future__ import annotations

import argparse
import importlib
import logging
import os
import signal
import sys
import warnings
from collections.abc import Mapping, Sequence

from leantok import __version__

COMMANDS = {
    "segment": "cut text into words",
    "train-bpe": "train a byte-level BPE tokenizer",
    "encode": "turn text files into a token file",
    "decode": "turn a token file back into text",
    "wiki": "extract clean text from a MediaWiki dump",
    "compare": "compare tokenizers on your text",
    "dict": "compile a word list",
    "train-segmenter": "learn a word segmenter from gold data",
    "score": "score a word segmenter against gold data",
}


class Parser(argparse.ArgumentParser):
    """Reports a mistake in one line, without the usage text."""

    def error(self, message: str):  # type: ignore[no-untyped-def]  # NoReturn would cost the import of typing
        self.exit(2, f"{self.prog}: error: {message} (see {self.prog} --help)\n")


def dispatch(program: str, package: str, commands: Mapping[str, str], argv: Sequence[str] | None = None) -> int:
    """Run the subcommand that `argv` names, importing its module from `package` alone, and return the exit status.

    `commands` maps each name to its summary. A module's `run` returns a status, or None for success.
    """
    argv = sys.argv[1:] if argv is None else argv
    parser = Parser(prog=program)
    parser.add_argument("--version", action="version", version=f"{program} {__version__}")
    subparsers = parser.add_subparsers(metavar="COMMAND", required=True)
    choices = {name: subparsers.add_parser(name, help=summary) for name, summary in commands.items()}
    loggers = [logging.getLogger(name) for name in ("leantok", "leantok_train")]
    levels = [logger.level for logger in loggers]
    handler = logging.StreamHandler()
    try:
        if not argv or argv[0] not in choices:
            parser.parse_args(argv or ["--help"])  # help, the version or a mistake: each exits
        module = importlib.import_module(f"{package}.{argv[0].replace('-', '_')}")
        command = choices[argv[0]]
        command.description = module.__doc__
        module.add_arguments(command)
        args = command.parse_intermixed_args(argv[1:])
        for logger in loggers:
            logger.addHandler(handler)
            logger.setLevel(logging.INFO)
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: print(f"{program}: warning: {message}", file=sys.stderr)
            status = module.run(args)
        sys.stdout.flush()
        return status or 0
    except BrokenPipeError:  # as in `leantok segment big.txt | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        print(f"{program}: interrupted", file=sys.stderr)
        return 130
    except (ValueError, OSError, ImportError, MemoryError, ArithmeticError) as error:
        print(f"{program}: error: {describe(error)}", file=sys.stderr)
        return 1
    finally:
        for logger, level in zip(loggers, levels, strict=True):
            logger.removeHandler(handler)
            logger.setLevel(level)


def describe(error: Exception) -> str:
    """The cause of `error`, in one line."""
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return " ".join(str(error).splitlines()) or ("out of memory" if isinstance(error, MemoryError) else repr(error))


def prepare_process() -> None:
    """Write UTF-8 whatever the locale, and let `kill` unwind as Ctrl-C does, so that temporary files are removed."""
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))


def main(argv: Sequence[str] | None = None) -> int:
    """Run `leantok` on `argv`, or as the process's own command."""
    if argv is None:
        prepare_process()
    return dispatch("leantok", __name__, COMMANDS, argv)
