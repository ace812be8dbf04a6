"""Our side of each case beside the same case in another checkout, to see what a change has cost.

    git worktree add ../before REVISION && (cd ../before && python setup.py build_ext --inplace)
    python -m benches.against ../before words encoding -k Thai

Each checkout runs its own benchmarks on files that it wrote itself. Cases are paired by their titles, and take turns.
"""

import argparse
import importlib
import json
import os
import re
import statistics
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path

from benches.harness import ROOT, Corpora, bare_interpreter, run_once
from benches.report import figure

COLUMNS = ["Case", "Before, s", "Time ÷ before", "Quartiles", "Before, MiB", "Memory ÷ before", "Output"]


def serve(suite: str, data: str) -> None:
    """In a checkout's own process: list the suite's titles, then run our side of each one that is asked for."""
    corpora = Corpora(Path(data), ROOT / "build" / "bench")
    corpora.scratch.mkdir(parents=True, exist_ok=True)
    with redirect_stdout(sys.stderr):
        cases = importlib.import_module(f"benches.suites.{suite}").cases(corpora)
        sides = {case.title: case.sides[0] for case in cases}
    print(json.dumps(list(sides)), flush=True)
    for line in sys.stdin:
        run = run_once(sides[json.loads(line)])
        print(json.dumps(run | {"peak": run["peak"] - (run["floor"] or bare_interpreter())}), flush=True)


class Checkout:
    def __init__(self, server: subprocess.Popen) -> None:
        self.server = server
        self.titles = self._answer()

    def run(self, title: str) -> dict:
        print(json.dumps(title), file=self.server.stdin, flush=True)
        return self._answer()

    def _answer(self):
        if not (line := self.server.stdout.readline()):
            sys.exit("a checkout's benchmark failed: see above")
        return json.loads(line)


@contextmanager
def opened(folder: Path, suite: str, data: Path) -> Iterator[Checkout]:
    code = f"import runpy; runpy.run_path({__file__!r})['serve']({suite!r}, {str(data)!r})"
    environment = os.environ | {"PYTHONPATH": str(folder)}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", code], cwd=folder, env=environment, **pipes) as server:
        yield Checkout(server)


def compare(title: str, before: Checkout, now: Checkout, repeats: int) -> list[str]:
    """A row of COLUMNS. The time is the median of each turn's ratio, and the checkouts go first by turns."""
    runs = {before: [], now: []}
    for turn in range(repeats):
        for checkout in (before, now) if turn % 2 else (now, before):
            runs[checkout].append(checkout.run(title))
    ratios = [new["seconds"] / old["seconds"] for old, new in zip(runs[before], runs[now], strict=True)]
    low, middle, high = statistics.quantiles(ratios, method="inclusive")
    old_peak, new_peak = (statistics.median(run["peak"] for run in runs[checkout]) for checkout in (before, now))
    digests = {runs[checkout][0]["digest"] for checkout in runs}
    return [
        title,
        figure(statistics.median(run["seconds"] for run in runs[before])),
        f"{middle:.2f}",
        f"{low:.2f} to {high:.2f}",
        figure(old_peak / 2**20),
        f"{new_peak / old_peak:.2f}",
        "" if None in digests else "same" if len(digests) == 1 else "DIFFERENT",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benches.against", description=__doc__.splitlines()[0])
    parser.add_argument("before", type=Path, help="another checkout, built in place")
    parser.add_argument("suites", nargs="+", metavar="SUITE", help="suites that both checkouts have")
    parser.add_argument("-k", default="", metavar="REGEX", help="only the cases with this in their title")
    parser.add_argument("--repeats", type=int, default=9, help="runs in each checkout (default: 9)")
    parser.add_argument("--data", type=Path, default=ROOT.parent / "shared" / "data", help="the folder of corpora")
    args = parser.parse_args()
    if args.repeats < 2:
        parser.error("--repeats must be at least 2")
    if not (args.before / "benches").is_dir():
        parser.error(f"{args.before} is not a checkout")
    print("|", " | ".join(COLUMNS), "|\n" + "|---" * len(COLUMNS) + "|")
    data = args.data.resolve()
    for suite in args.suites:
        with opened(args.before.resolve(), suite, data) as before, opened(ROOT, suite, data) as now:
            for title in now.titles:
                if title in before.titles and re.search(args.k, title, re.IGNORECASE):
                    print("|", " | ".join(compare(title, before, now, args.repeats)), "|", flush=True)


if __name__ == "__main__":
    main()
