"""Extract the prose of a MediaWiki dump's articles: no redirects, infoboxes, tables, references or markup."""

from __future__ import annotations

import argparse
import logging
import multiprocessing
import os
import signal
import sys
import threading
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor
from contextlib import AbstractContextManager

from leantok._runtime.threads import thread_count
from leantok.cli import options
from leantok.corpus.wiki.articles import clean_wiki

MOST_ON_WINDOWS = 61  # processes in a pool


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("dump", metavar="DUMP", help="an XML export, plain or compressed; or - for standard input")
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
    parser.add_argument("--templates", metavar="FILE.json", help='more inline templates, such as {"nowrap": "{1}"}')
    options.add_scheduler_option(parser)


def run(args: argparse.Namespace) -> None:
    workers = thread_count(args.workers)
    if sys.platform == "win32" and not args.scheduler and workers > MOST_ON_WINDOWS:
        logging.getLogger("leantok").info("using %d workers, the most that Windows can wait for", MOST_ON_WINDOWS)
        workers = MOST_ON_WINDOWS
    try:
        with _executor(args, workers) as executor:
            count = clean_wiki(args.dump, args.output, executor=executor, workers=workers, templates=args.templates)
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
