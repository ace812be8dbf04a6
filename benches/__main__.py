"""Measure leantok beside its peers, and print a table for each case."""

import argparse
import importlib
import pkgutil
import sys
from pathlib import Path

from benches import headline, report, suites
from benches.harness import ROOT, Corpora, measure


def main() -> int:
    names = [module.name for module in pkgutil.iter_modules(suites.__path__) if not module.name.startswith("_")]
    parser = argparse.ArgumentParser(prog="python -m benches", description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"any of {', '.join(names)} (default: all)")
    parser.add_argument("-k", default="", metavar="TEXT", help="only the cases with this in their title")
    parser.add_argument("--repeats", type=int, default=3, help="runs of each side (default: 3)")
    parser.add_argument("--data", type=Path, default=ROOT.parent / "shared" / "data", help="the folder of corpora")
    parser.add_argument("--text", action="append", default=[], metavar="LANG=FILE", help="use your own UTF-8 text")
    parser.add_argument("--record", action="store_true", help="rewrite the tables and plots of docs/benchmarks.md")
    args = parser.parse_args()
    own = {lang: Path(path) for lang, _, path in (text.partition("=") for text in args.text)}
    if unknown := set(args.suites) - set(names):
        parser.error(f"no such suite: {', '.join(unknown)}")
    if args.record and (own or args.k):
        parser.error("--record takes whole suites on the standard corpora: leave out --text and -k")
    if not all(path.is_file() for path in own.values()) or not (own or args.data.is_dir()):
        parser.error("no text to measure on: give --text th=FILE (or zh, ja, ko, en), or --data")
    corpora = Corpora(args.data.resolve(), ROOT / "build" / "bench", own)
    corpora.scratch.mkdir(parents=True, exist_ok=True)

    differing = []
    for name in args.suites or names:
        suite = importlib.import_module(f"benches.suites.{name}")
        tables, results = [], {}
        for case in suite.cases(corpora):
            if args.k.lower() in case.title.lower():
                results[case.title] = measured = measure(case, args.repeats)
                tables.append(report.table(case, measured))
                print(tables[-1], flush=True)
                if any(report.agreement(side, case, measured) == "DIFFERENT" for side in case.sides):
                    differing.append(case.title)
        if args.record:
            report.record(name, tables)
            if hasattr(suite, "plot"):
                suite.plot(results, report.PAGE.parent / "plots")
    if args.record:
        headline.draw()
    if differing:
        print("The outputs differ in:", "; ".join(differing), file=sys.stderr)
    return bool(differing)


sys.exit(main())
