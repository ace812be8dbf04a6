"""BPE training as the text grows, with and without a memory limit."""

import os
import random
import re
from pathlib import Path

from benches.harness import Case, Side
from benches.suites.training import TWO_THREADS, VOCAB_SIZE, ours, rustbpe
from leantok.subword.steps.splitters.patterns import PATTERNS

GROWTH_MEGABYTES = (40, 100, 200, 400)
GROWTH_LIMIT = "64MB"


def ever_new(path, size, folder):
    """A file of `size` bytes whose chunks keep being new: the text of `path` in pieces, shuffled again and again."""
    target = folder / f"training-new-{os.path.getsize(path)}-{size}.txt"
    if not target.exists():
        pieces = [piece.encode() for piece in re.findall(r"(?s).{1,12}", Path(path).read_text(encoding="utf-8"))]
        rng = random.Random(0)
        with open(target.with_suffix(".part"), "wb") as file:
            while file.tell() < size:
                rng.shuffle(pieces)
                file.write(b"".join(pieces)[: size - file.tell()].decode(errors="ignore").encode() + b"\n")
        target.with_suffix(".part").rename(target)
    return str(target)


def growth_cases(path, folder):
    for megabytes in GROWTH_MEGABYTES:
        size = os.path.getsize(path) * megabytes // GROWTH_MEGABYTES[0]
        job = (ever_new(path, size, folder), VOCAB_SIZE)
        sides = [
            Side("leantok", ours, (*job, {"pattern": "marks"}), repeats=1),
            Side(
                f"leantok, {GROWTH_LIMIT} limit",
                ours,
                (*job, {"pattern": "marks", "memory_limit": GROWTH_LIMIT}),
                repeats=1,
            ),
        ]
        if megabytes == GROWTH_MEGABYTES[0]:  # it would need some 10 GiB for the largest
            sides.append(Side("rustbpe", rustbpe, (*job, PATTERNS["marks"]), repeats=1, env=TWO_THREADS))
        yield Case(f"Growth: {size / 1e6:.0f} MB of new Thai chunks, `marks`", sides, size=size)


def cases(corpora):
    for path in corpora.each("th"):
        yield from growth_cases(path, corpora.scratch)


def plot(results, folder):
    from matplotlib.figure import Figure

    lines = {}
    for title, sides in results.items():
        if match := re.match(r"Growth: (\d+) MB", title):
            for name, result in sides.items():
                lines.setdefault(name, []).append((int(match[1]), result.seconds, result.peak / 2**20))
    figure = Figure(figsize=(9, 3.4), layout="constrained")
    for axes, column, label in zip(figure.subplots(1, 2), (1, 2), ("seconds", "peak MiB"), strict=True):
        for name, points in lines.items():
            axes.plot([point[0] for point in points], [point[column] for point in points], "o-", label=name)
        axes.set(xlabel="MB of text whose chunks keep being new", ylabel=label, xlim=(0, None), ylim=(0, None))
        axes.grid(alpha=0.3)
    axes.legend()
    folder.mkdir(exist_ok=True)
    figure.savefig(folder / "training-growth.png", dpi=110)
