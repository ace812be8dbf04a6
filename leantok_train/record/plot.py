"""The loss curve."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from leantok._runtime.files import atomic_write


def plot_losses(log: Sequence[Mapping[str, Any]], unigram_entropy: float | None, path: Path) -> bool:
    """Draw the training and held-out losses, over the line that a model must beat to have learnt from context.

    Returns whether it did: it takes matplotlib, which training does not need.
    """
    if find_spec("matplotlib") is None:
        return False
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 4))
    axes = figure.subplots()
    for key, label, style in (("loss", "training", "-"), ("validation_loss", "held out", "o-")):
        if points := [(record["step"], record[key]) for record in log if key in record]:
            axes.plot(*zip(*points, strict=True), style, label=label, linewidth=1)
    if unigram_entropy is not None:
        axes.axhline(unigram_entropy, color="grey", linestyle="--", linewidth=1, label="unigram entropy")
    axes.set(xlabel="step", ylabel="loss (nats per token)")
    axes.legend(loc="upper right")
    with atomic_write(path) as file:
        figure.savefig(file, format="png", metadata={"Software": None})
    return True
