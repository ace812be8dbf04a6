"""Measure leantok beside its peers, and print a table for each case."""

import argparse
import importlib
import pkgutil
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from benches import headline, report, suites
from benches.harness import ROOT, Corpora, measure


def main() -> int:
    names = [module.name for module in pkgutil.iter_modules(suites.__path__) if not module.name.startswith("_")]
    parser = argparse.ArgumentParser(prog="python -m benches", description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"any of {', '.join(names)} (default: all)")
    parser.add_argument("-k", default="", metavar="REGEX", help="only the cases with this in their title")
    parser.add_argument("--repeats", type=int, default=3, help="runs of each side (default: 3)")
    parser.add_argument("--data", type=Path, default=ROOT.parent / "shared" / "data", help="the folder of corpora")
    parser.add_argument("--text", action="append", default=[], metavar="LANG=FILE", help="use your own UTF-8 text")
    parser.add_argument("--record", action="store_true", help="rewrite the tables and plots of docs/benchmarks.md")
    args = parser.parse_args()
    own = {lang: Path(path) for lang, _, path in (text.partition("=") for text in args.text)}
    if unknown := set(args.suites) - set(names):
        parser.error(f"no such suite: {', '.join(unknown)}")
    if args.record and own:
        parser.error("--record takes the standard corpora: leave out --text")
    if not all(path.is_file() for path in own.values()) or not (own or args.data.is_dir()):
        parser.error("no text to measure on: give --text th=FILE (or zh, ja, ko, en), or --data")
    corpora = Corpora(args.data.resolve(), ROOT / "build" / "bench", own)
    corpora.scratch.mkdir(parents=True, exist_ok=True)

    faults = [fault for name in args.suites or names for fault in run_suite(name, corpora, args)]
    if args.record:
        headline.draw()
    print(*faults, sep="\n", end="\n" * bool(faults), file=sys.stderr)
    return bool(faults)


def run_suite(name: str, corpora: Corpora, args: argparse.Namespace) -> Iterator[str]:
    """Measure a suite's cases, and yield what went wrong."""
    suite = importlib.import_module(f"benches.suites.{name}")
    rows, results = [], {}
    for case in suite.cases(corpora):
        if not re.search(args.k, case.title, re.IGNORECASE):
            continue
        try:
            results[case.title] = measured = measure(case, args.repeats)
        except RuntimeError as error:
            yield f"{case.title}: {error}"
            continue
        print(report.table(case, measured), flush=True)
        if any(report.agreement(side, case, measured) == "DIFFERENT" for side in case.sides):
            yield f"{case.title}: the outputs differ"
        rows.append(report.row(case, measured))
        if args.record:
            report.record(name, rows, keep_others=bool(args.k))
    if args.record and not args.k and hasattr(suite, "plot"):
        suite.plot(results, report.PAGE.parent / "plots")


sys.exit(main())
