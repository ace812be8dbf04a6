"""Options that several commands share."""

from __future__ import annotations

import argparse
import errno
import os
from contextlib import contextmanager

from leantok._runtime.extras import require
from leantok.corpus.readers.formats import FORMATS
from leantok.corpus.readers.reader import DOCUMENTS
from leantok.corpus.readers.sources import STANDARD_INPUT, protect_inputs
from leantok.corpus.readers.texts import read_texts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from concurrent.futures import Executor
    from typing import Any

    from leantok.corpus.readers.texts import Texts

TOKENIZER_HELP = "a .leantok file, a tokenizer.json or its folder, or any other file that Tokenizer.load opens"
INPUT_HELP = "text, JSONL, JSON, CSV or TSV, also as .gz, .bz2, .xz or .zst; Parquet or Arrow"


class _NotedChoice(argparse.Action):
    """Stores the value, and notes that the user gave it, as `args.NAME_given`."""

    def __call__(self, parser: object, args: argparse.Namespace, value: object, option: object = None) -> None:
        vars(args).update({self.dest: value, f"{self.dest}_given": True})


def positive_int(value: str) -> int:
    """An argument type: a whole number from 1."""
    if not value.isdecimal() or int(value) < 1:
        raise argparse.ArgumentTypeError(f"{value!r} is not a whole number above 0")
    return int(value)


def add_input_options(parser: argparse.ArgumentParser, documents: str = "line", required: bool = True) -> None:
    """Add the input files, as `args.files`, and how to read them. Unless `required`, the default is standard input."""
    parser.add_argument(
        "files",
        metavar="FILE",
        nargs="+" if required else "*",
        default=[STANDARD_INPUT],
        help=f"{INPUT_HELP}; a folder of them; or - for standard input",
    )
    add_reading_options(parser, documents)


def add_reading_options(parser: argparse.ArgumentParser, documents: str = "line") -> None:
    """Add how to read `args.files`, for a command that names its files itself."""
    group = parser.add_argument_group("reading")
    group.add_argument(
        "--documents",
        action=_NotedChoice,
        choices=DOCUMENTS,
        default=documents,
        help="what a document is in plain text (default: %(default)s)",
    )
    group.add_argument("--field", metavar="NAME", help="the field or column that holds the text (default: text)")
    group.add_argument("--skip-missing", action="store_true", help="leave out, and count, the records with no text")
    group.add_argument("--encoding", default="utf-8-sig", help="the encoding of the input (default: UTF-8)")
    group.add_argument("--input-format", choices=FORMATS, help="the format of the input (default: by each suffix)")


def reading_from(args: argparse.Namespace) -> dict[str, Any]:
    """The arguments of `read_texts` that the reading options stand for."""
    return {
        "documents": args.documents,
        "field": args.field,
        "encoding": args.encoding,
        "format": args.input_format,
        "missing": "skip" if args.skip_missing else "error",
    }


def texts_from(args: argparse.Namespace, files: list[str] | None = None) -> Texts:
    """The documents of `files`, or of all the input files, read as the options say."""
    texts = read_texts(files or args.files, **reading_from(args))
    if hasattr(args, "documents_given"):
        texts.warn_if_unused("documents", args.documents)
    return texts


def add_threads_option(parser: argparse.ArgumentParser) -> None:
    """Add `--threads`."""
    parser.add_argument("--threads", type=positive_int, metavar="N", help="threads to use (default: one for each CPU)")


def add_scheduler_option(parser: argparse.ArgumentParser) -> None:
    """Add `--scheduler`."""
    parser.add_argument(
        "--scheduler", metavar="ADDRESS", help="work on this Dask cluster, whose workers must see the same files"
    )


@contextmanager
def executor_from(args: argparse.Namespace) -> Iterator[Executor | None]:
    """The executor of the Dask cluster at `--scheduler`, or None without that option."""
    if args.scheduler is None:
        yield None
        return
    with require("distributed", "dask").Client(args.scheduler, set_as_default=False) as client:
        yield client.get_executor(pure=False)


def add_pattern_option(parser: argparse.ArgumentParser) -> None:
    """Add `--pattern`, for loading a tokenizer whose file does not name one."""
    parser.add_argument("--pattern", help="the split pattern of a .tiktoken file: a name or a regular expression")


def pattern_for(path: str, pattern: str | None) -> str | None:
    """`--pattern` for the tokenizer at `path`, where the option also serves other ends: only ranks need it."""
    return None if os.path.isdir(path) or path.lower().endswith((".json", ".leantok")) else pattern


def check_output(path: str, inputs: Iterable[str]) -> None:
    """Refuse, before the work and not after it, an output that cannot be written or is one of `inputs`."""
    protect_inputs(inputs, [path])
    if not os.path.isdir(folder := os.path.dirname(path) or "."):
        raise FileNotFoundError(errno.ENOENT, "no such folder for the output", folder)
    is_stream = os.path.exists(path) and not os.path.isfile(path)  # such as /dev/stdout
    if os.path.isdir(path) or not (is_stream or os.access(os.path.dirname(os.path.realpath(path)), os.W_OK)):
        raise PermissionError(errno.EACCES, "cannot write the output here", path)
