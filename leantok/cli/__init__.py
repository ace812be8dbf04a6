"""The `leantok` command. Each subcommand is a module with `add_arguments(parser)` and `run(args)`."""

from __future__ import annotations

import argparse
import errno
import importlib
import logging
import os
import signal
import stat
import sys
import warnings
from collections.abc import Mapping, Sequence

from leantok import __version__
from leantok._runtime.wildcards import expand_wildcards

COMMANDS = {
    "segment": "cut text into words",
    "train-bpe": "train a byte-level BPE tokenizer",
    "train-unigram": "train a SentencePiece Unigram tokenizer",
    "encode": "turn text files into a token file",
    "decode": "turn a token file back into text",
    "wiki": "extract clean text from a MediaWiki dump",
    "compare": "compare tokenizers on your text",
    "dict": "compile a word list",
    "train-segmenter": "learn a word segmenter from gold data",
    "score": "score a word segmenter against gold data",
}

PATH_LISTS = {"files", "gold", "tokenizers"}  # the arguments in which wildcards are expanded

# Control codes, the marks that reorder a line, and the bytes of a file's name that are not UTF-8.
_UNPRINTABLE = [
    *range(0x20),
    *range(0x7F, 0xA0),
    *range(0x202A, 0x202F),
    *range(0x2066, 0x206A),
    *range(0xDC80, 0xDD00),
]
_ESCAPES = {code: ascii(chr(code))[1:-1] for code in _UNPRINTABLE if chr(code) not in "\t\n"}


def printable(text: object) -> str:
    """`text`, with whatever a terminal would obey written out as an escape."""
    return str(text).translate(_ESCAPES)


class _PrintableFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return printable(super().format(record))


class Parser(argparse.ArgumentParser):
    """Reports a mistake in one line, without the usage text."""

    def error(self, message: str):  # type: ignore[no-untyped-def]  # NoReturn would cost the import of typing
        self.exit(2, f"{self.prog}: error: {printable(message)} (see {self.prog} --help)\n")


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
    handler.setFormatter(_PrintableFormatter())
    try:
        if not argv or argv[0] not in choices:
            parser.parse_args(argv or ["--help"])  # help, the version or a mistake: each exits
        module = importlib.import_module(f"{package}.{argv[0].replace('-', '_')}")
        command = choices[argv[0]]
        command.description = module.__doc__
        module.add_arguments(command)
        args = command.parse_intermixed_args(argv[1:])
        for name in PATH_LISTS & vars(args).keys():
            setattr(args, name, expand_wildcards(getattr(args, name) or []))
        for logger in loggers:
            logger.addHandler(handler)
            logger.setLevel(logging.INFO)
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: _say(f"{program}: warning: {message}")
            status = module.run(args)
        sys.stdout.flush()
        return status or 0
    except KeyboardInterrupt:
        _report(f"{program}: interrupted")
        return 130
    except (ValueError, OSError, ImportError, MemoryError, ArithmeticError) as error:
        if _is_closed_pipe(error):  # as in `leantok segment big.txt | head`
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 141
        _report(f"{program}: error: {describe(error)}")
        return 1
    finally:
        for logger, level in zip(loggers, levels, strict=True):
            logger.removeHandler(handler)
            logger.setLevel(level)


def _is_closed_pipe(error: Exception) -> bool:
    """Windows reports a write to one as an invalid argument."""
    if sys.platform == "win32" and isinstance(error, OSError) and error.errno == errno.EINVAL and not error.filename:
        return stat.S_ISFIFO(os.fstat(sys.stdout.fileno()).st_mode)
    return isinstance(error, BrokenPipeError)


def _say(message: str) -> None:
    print(printable(message), file=sys.stderr)


def _report(message: str) -> None:
    """Say why the command stops, after the traceback if `LEANTOK_TRACEBACK` asks for that."""
    if os.environ.get("LEANTOK_TRACEBACK", "0") not in ("", "0"):
        import traceback

        _say(traceback.format_exc().rstrip())
    _say(message)


def describe(error: Exception) -> str:
    """The cause of `error`, in one line."""
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}".replace("\n", "\\n") if error.filename else error.strerror
    return " ".join(str(error).splitlines()) or ("out of memory" if isinstance(error, MemoryError) else repr(error))


def prepare_process() -> None:
    """Write UTF-8 whatever the locale, and let `kill` and a hang-up unwind as Ctrl-C does, removing temporary files."""
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    sys.stderr.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    for name in ("SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)  # Windows has no SIGHUP
        if number and signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, lambda number, _: sys.exit(128 + number))


def main(argv: Sequence[str] | None = None) -> int:
    """Run `leantok` on `argv`, or as the process's own command."""
    if argv is None:
        prepare_process()
    return dispatch("leantok", __name__, COMMANDS, argv)
