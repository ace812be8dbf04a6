"""Extract the prose of a MediaWiki dump's articles: no redirects, templates, tables, references or markup."""

from __future__ import annotations

import argparse
import logging
import multiprocessing
import os
import signal
import threading
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor
from contextlib import AbstractContextManager

from leantok._native.threads import thread_count
from leantok.cli import options
from leantok.corpus.wiki import clean_wiki


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("dump", metavar="DUMP", help="an XML export, also .bz2, .gz or .xz; or - for standard input")
    parser.add_argument(
        "-o",
        "--output",
        required=True,
        metavar="clean.jsonl",
        help=".jsonl has an article in each record; .txt has a blank line between articles",
    )
    parser.add_argument(
        "--workers", type=options.positive_int, metavar="N", help="processes that clean (default: one for each CPU)"
    )
    options.add_scheduler_option(parser)


def run(args: argparse.Namespace) -> None:
    workers = thread_count(args.workers)
    try:
        with _executor(args, workers) as executor:
            count = clean_wiki(args.dump, args.output, executor=executor, workers=workers)
    except BrokenExecutor:
        raise OSError("a worker process was killed, perhaps for lack of memory; try fewer --workers") from None
    logging.getLogger("leantok").info("%s: %s articles", args.output, f"{count:,}")


def _executor(args: argparse.Namespace, workers: int) -> AbstractContextManager[Executor | None]:
    if args.scheduler or workers == 1:
        return options.executor_from(args)
    return ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _follow_parent)


def _follow_parent() -> None:
    """In a worker: leave Ctrl-C to the parent, and do not outlive it if it is killed."""

    def exit_after(parent: multiprocessing.process.BaseProcess) -> None:
        parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=exit_after, args=(multiprocessing.parent_process(),), daemon=True).start()
