"""What the commands that train have in common."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING, Any

from leantok_train.model.backend import BACKENDS
from leantok_train.model.config import PRESETS

if TYPE_CHECKING:
    from leantok_train.loop.training import Result

_SETTINGS = {
    "steps": (int, "N", "optimizer steps"),
    "seed": (int, "S", "decides the first weights and the batches (default: 0)"),
    "batch_size": (int, "N", "sequences in a step"),
    "seq_len": (int, "N", "tokens in a sequence"),
    "learning_rate": (float, "RATE", "the peak of the schedule"),
    "checkpoint_every": (int, "N", "steps between checkpoints"),
}


def add_training_arguments(parser: argparse.ArgumentParser) -> None:
    """Add `-o`, the most used settings, and the options that leave the settings alone."""
    from leantok.cli.options import add_threads_option, positive_int  # with every reader, which generate does without

    parser.add_argument("-o", "--output", required=True, metavar="RUN", help="the run's folder")
    group = parser.add_argument_group("training")
    group.add_argument("--config", metavar="FILE", help="a JSON object of settings: fields of the two configs")
    for name, (kind, metavar, summary) in _SETTINGS.items():
        group.add_argument(f"--{name.replace('_', '-')}", type=kind, metavar=metavar, help=summary)
    group.add_argument("--resume", action="store_true", help="go on from the last checkpoint, if there is one")
    group.add_argument("--stop-at", type=positive_int, metavar="STEP", help="stop early, with a checkpoint")
    group.add_argument("--portable", action="store_true", help="with torch: slower, but the same bits on any x86-64")
    add_backend_option(parser)
    add_device_option(parser)
    add_threads_option(parser)


def add_preset_option(parser: argparse.ArgumentParser) -> None:
    """Add `--preset`."""
    parser.add_argument("--preset", type=str.lower, choices=PRESETS, help="the model's size (default: 2m)")


def add_backend_option(parser: argparse.ArgumentParser) -> None:
    """Add `--backend`."""
    summary = "what computes (default: an existing run's own; else torch on a GPU, and native on a CPU)"
    parser.add_argument("--backend", type=str.lower, choices=BACKENDS, help=summary)


def add_device_option(parser: argparse.ArgumentParser, default: str | None = "cpu") -> None:
    """Add `--device`."""
    summary = f"cpu, cuda or cuda:N (default: {default or 'the recorded one'})"
    parser.add_argument("--device", default=default, metavar="D", help=summary)


def training_options(args: argparse.Namespace) -> dict[str, Any]:
    """The keyword arguments that `add_training_arguments` stands for, all but the folder."""
    names = (*_SETTINGS, "config", "resume", "stop_at", "portable", "backend", "device", "threads")
    return {name: getattr(args, name) for name in names}


def print_result(result: Result) -> None:
    """Print where a run stands; under torchrun, once."""
    from leantok_train.loop.workers import is_leader

    figures = {
        "training loss": result.loss,
        "validation loss": result.validation_loss,
        "unigram entropy": result.unigram_entropy,
        "bits per byte": result.bits_per_byte,
    }
    lines = {"step": f"{result.step} of {result.steps}"}
    lines |= {name: f"{value:.4f}" for name, value in figures.items() if value is not None}
    lines["weights sha256"] = result.sha256
    if is_leader():
        print("\n".join(f"{name:<16} {value}" for name, value in lines.items()))
