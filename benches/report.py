"""Measurements as Markdown tables, and their place in docs/benchmarks.md."""

from __future__ import annotations

import re
from collections.abc import Mapping

from benches.harness import ROOT, Case, Measurement, Side

PAGE = ROOT / "docs" / "benchmarks.md"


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


def record(suite: str, tables: list[str]) -> None:
    """Put `tables` between the page's `<!-- suite -->` and `<!-- end -->` marks."""
    mark = f"<!-- {suite} -->\n"
    page, found = re.subn(
        f"(?s){mark}.*?(?=<!-- end -->)", lambda _: mark + "\n".join(tables), PAGE.read_text(encoding="utf-8")
    )
    if not found:
        raise ValueError(f"{PAGE} has no {mark.strip()} mark")
    PAGE.write_text(page, encoding="utf-8")
