"""Check every link of a run, and name the first broken one. The exit status is 0 if all hold, 1 if one is broken or
a replay does not match, and 3 if a replay differs in another environment, which proves nothing either way.
Without the original text, the run is "verified in part", with status 0; --sources makes that a failure.
"""

from __future__ import annotations

import argparse

from leantok.cli.options import add_threads_option
from leantok_train.cli.options import add_device_option
from leantok_train.jobs.verifying import verify
from leantok_train.record.verification import ELSEWHERE, Verdict


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("run", metavar="RUN", help="the run's folder")
    parser.add_argument(
        "--replay",
        nargs="?",
        type=_span,
        const=True,
        default=False,
        metavar="A:B",
        help="recompute the whole run, or from the checkpoint of step A to that of step B",
    )
    parser.add_argument("--sources", metavar="FOLDER", help="where the original text is now; it must then be found")
    add_device_option(parser, default=None)
    add_threads_option(parser)


def run(args: argparse.Namespace) -> int:
    """Verify, and print the verdict."""
    return report(verify(args.run, replay=args.replay, sources=args.sources, threads=args.threads, device=args.device))


def report(verdict: Verdict) -> int:
    """Print a verdict, and return its exit status."""
    heading = "verified in part" if verdict.unchecked else "verified" if verdict else verdict.status
    print(f"{heading}: {verdict.message}")
    return 0 if verdict else 3 if verdict.status == ELSEWHERE else 1


def _span(text: str) -> tuple[int | None, int | None]:
    first, colon, last = text.partition(":")
    if not colon or not all(step.isdecimal() for step in (first, last) if step):
        raise argparse.ArgumentTypeError(f"{text!r} is not two steps such as 100:200; RUN goes before --replay")
    return int(first) if first else None, int(last) if last else None
