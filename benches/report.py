"""Measurements as Markdown: a table of each case for the terminal, and a row of each for docs/benchmarks.md."""

from __future__ import annotations

import re
from collections.abc import Mapping

from benches.harness import ROOT, Case, Measurement, Side

PAGE = ROOT / "docs" / "benchmarks.md"
HEADER = ["| Case | Ours | Beside it: its time and its memory, as multiples of ours |", "|---|---|---|"]
AGREEMENTS = {"same": " =", "DIFFERENT": " **≠**"}


def figure(value: float) -> str:
    """Three significant digits, without an exponent."""
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}" if value >= 0.001 else f"{value:.5f}"


def agreement(side: Side, case: Case, results: Mapping[str, Measurement]) -> str:
    """How the side's outputs compare with those of the first side."""
    ours, theirs = results[case.sides[0].name].digest, results[side.name].digest
    if side is case.sides[0] or None in (ours, theirs):
        return ""
    return "same" if ours == theirs else "DIFFERENT" if side.compared else "its own"


def table(case: Case, results: Mapping[str, Measurement]) -> str:
    ours = results[case.sides[0].name]
    rows = []
    for side in case.sides:
        result = results[side.name]
        row = {"": side.name + (" (one run)" if result.runs == 1 else ""), "seconds": figure(result.seconds)}
        if case.size:
            row[f"{case.unit}/s"] = figure(case.size / (1e6 if case.unit == "MB" else 1) / result.seconds)
        row["peak MiB"] = figure(result.peak / 2**20)
        if result is not ours:
            row["time ÷ ours"] = figure(result.seconds / ours.seconds)
            row["peak ÷ ours"] = figure(result.peak / ours.peak) if ours.peak else ""
            row["output"] = agreement(side, case, results)
        rows.append(row | {name: figure(v) if isinstance(v, float) else str(v) for name, v in result.figures.items()})
    columns = list(dict.fromkeys(name for row in rows for name, cell in row.items() if cell))
    lines = [
        columns,
        ["---"] + ["--:"] * (len(columns) - 1),
        *([row.get(name, "") for name in columns] for row in rows),
    ]
    heading = f"**{case.title}**" + (f". Target: {case.target}." if case.target else "")
    return heading + "\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)


def multiple(theirs: float, ours: float) -> str:
    return f"{figure(theirs / ours)}×" if ours else "–"


def notes(result: Measurement) -> str:
    said = [f"{name} {figure(value) if isinstance(value, float) else value}" for name, value in result.figures.items()]
    return f" ({', '.join(said)})" if said else ""


def label(side: Side, result: Measurement) -> str:
    return side.name + ("¹" if result.runs == 1 else "")


def row(case: Case, results: Mapping[str, Measurement]) -> str:
    first, *others = case.sides
    ours = results[first.name]
    speed = f"{figure(ours.seconds)} s"
    if case.size:
        speed = f"{figure(case.size / (1e6 if case.unit == 'MB' else 1) / ours.seconds)} {case.unit}/s"
    name = re.sub(r"^leantok(, |$|(?=¹))", "", label(first, ours))
    own = f"{name} {speed}, {figure(ours.peak / 2**20)} MiB{notes(ours)}".lstrip()
    beside = []
    for side in others:
        result = results[side.name]
        ratios = f"{multiple(result.seconds, ours.seconds)}, {multiple(result.peak, ours.peak)}"
        mark = AGREEMENTS.get(agreement(side, case, results), "")
        beside.append(f"{label(side, result)}: {ratios}{mark}{notes(result)}")
    return f"| {case.title} | {own} | {'<br>'.join(beside)} |"


def record(suite: str, rows: list[str], *, keep_others: bool) -> None:
    """Put `rows` between the page's `<!-- suite -->` and `<!-- end -->` marks, each in the place of its case's."""
    page = PAGE.read_text(encoding="utf-8")
    block = re.search(f"(?s)<!-- {suite} -->\n(.*?)<!-- end -->", page)
    if not block:
        raise ValueError(f"{PAGE} has no <!-- {suite} --> mark")
    old = block[1].splitlines()[len(HEADER) :] if keep_others else []
    by_title = {line.split(" | ")[0]: line for line in [*old, *rows]}
    lines = "".join(f"{line}\n" for line in [*HEADER, *by_title.values()])
    PAGE.write_text(page[: block.start(1)] + lines + page[block.end(1) :], encoding="utf-8")
