"""Time and peak resident memory, ours beside the peers', each side in a fresh process.

A side is a function `f(clock, *args)` that stands alone: only its source reaches the new process, so it does its own
imports. It times a block with `with clock:` (see `side.Clock`), and returns an iterable of its outputs, or None. The
iterable is read after the measurement, so a generator costs it nothing. Sides must give the same outputs.

    def ours(clock, path):
        import leantok
        cut = leantok.Segmenter("th").segment
        with clock:
            for line in open(path, encoding="utf-8"):
                cut(line)
        return map(cut, open(path, encoding="utf-8"))

    def cases(corpora):
        for path in corpora.each("th"):
            sides = [Side("leantok", ours, (path,)), Side("nlpo3", nlpo3, (path,), compared=False)]
            yield Case("Thai words", sides, size=os.path.getsize(path), target="8× nlpo3")
"""

from __future__ import annotations

import functools
import inspect
import json
import lzma
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parent.parent


@dataclass(frozen=True)
class Side:
    name: str
    function: Callable[..., Any]
    args: tuple[Any, ...] = ()  # literals only; the working folder is a temporary one
    compared: bool = True  # False for a peer that is known to give other answers
    repeats: int | None = None  # fewer runs, for a slow peer that no target names
    env: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Case:
    title: str
    sides: Sequence[Side]  # ours first: the ratios are taken against it
    size: int | None = None  # bytes of input (or a count of `unit`s), for a rate
    target: str = ""
    unit: str = "MB"


@dataclass(frozen=True)
class Measurement:
    seconds: float
    peak: float  # bytes above a bare interpreter
    runs: int
    digest: str | None
    figures: dict[str, Any]


@dataclass(frozen=True)
class Corpora:
    """Where the input is. `scratch` is kept between runs, for decompressed text and other inputs that a suite makes."""

    data: Path  # laid out as ../shared/data
    scratch: Path
    own: Mapping[str, Path] = field(default_factory=dict)  # the user's text, by language, in place of `data`'s

    def each(self, *langs: str) -> Iterator[str]:
        """The path of the plain text of each of these languages that there is a corpus for."""
        return (path for lang in langs if (path := self.get(lang)))

    def get(self, lang: str) -> str | None:
        if self.own:
            return str(self.own[lang].resolve()) if lang in self.own else None
        packed, plain = self.data / "corpus" / f"{lang}.txt.xz", self.scratch / f"{lang}.txt"
        if not packed.exists():
            return None
        if not plain.exists():
            with lzma.open(packed) as source, open(plain.with_suffix(".part"), "wb") as target:
                shutil.copyfileobj(source, target)
            plain.with_suffix(".part").rename(plain)
        return str(plain)


def run_once(side: Side) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        result = Path(folder, "result.json")
        arguments = [inspect.getsource(side.function), side.function.__name__, repr(side.args), str(result)]
        process = subprocess.run(
            [sys.executable, "-c", (ROOT / "benches" / "side.py").read_text(), *arguments],
            cwd=folder,
            env={**os.environ, **side.env},
            capture_output=True,
            text=True,
        )
        if process.returncode:
            raise RuntimeError(f"{side.name} failed with status {process.returncode}:\n{process.stderr[-2000:]}")
        return json.loads(result.read_text())


def nothing(clock):
    with clock:
        pass


@functools.cache
def bare_interpreter() -> float:
    return statistics.median(run_once(Side("bare", nothing))["peak"] for _ in range(5))


def measure(case: Case, repeats: int = 3) -> dict[str, Measurement]:
    """The median of each side's runs. The sides take turns, so that a drift in the machine's speed meets them all."""
    runs: dict[str, list[dict[str, Any]]] = {side.name: [] for side in case.sides}
    for turn in range(repeats):
        for side in case.sides:
            if turn < (side.repeats or repeats):
                runs[side.name].append(run_once(side))
    return {
        name: Measurement(
            seconds=statistics.median(run["seconds"] for run in results),
            peak=statistics.median(max(run["peak"] - (run["floor"] or bare_interpreter()), 0) for run in results),
            runs=len(results),
            digest=results[0]["digest"],
            figures=results[0]["figures"],
        )
        for name, results in runs.items()
    }
