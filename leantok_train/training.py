"""A run from its plan to its final weights: start or resume it, step, and record each checkpoint."""

from __future__ import annotations

import json
import logging
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import leantok
from leantok._native.files import atomic_write
from leantok._native.progress import progress_bar
from leantok.corpus.manifest import digest_file
from leantok_train import environment
from leantok_train.chain import LOG, WEIGHTS, Chain, File, Link, StrPath, copy_file, differences, log_line
from leantok_train.checkpoints import read_checkpoint, save_checkpoint
from leantok_train.locking import sole_writer
from leantok_train.plot import plot_losses
from leantok_train.trainer import Job, Record, Trainer
from leantok_train.workers import Workers

log = logging.getLogger("leantok_train")

# For each kind of plan, the module whose `build_job(inputs, settings)` makes its Job.
_JOB_MODULES = {"fit": "leantok_train.pretraining", "sft": "leantok_train.sft_run"}


@dataclass(frozen=True)
class Result:
    """Where a run stands. Losses are in nats per token; those that need held-out text are None without it."""

    folder: Path
    step: int
    steps: int
    loss: float
    validation_loss: float | None
    bits_per_byte: float | None
    unigram_entropy: float | None
    sha256: str  # of the weights' file
    head: str  # the last link's hash


@contextmanager
def working_in(out: StrPath, threads: int | None, device: str, portable: bool) -> Iterator[Workers]:
    """Workers whose leader has the folder `out` to itself."""
    if portable:
        environment.pin_instructions()
    with Workers(threads, device) as workers, sole_writer(out) if workers.leads else nullcontext():
        yield workers


def train(
    out: StrPath,
    kind: str,
    sources: Mapping[str, StrPath | leantok.Tokenizer],
    settings: Mapping[str, Any],
    workers: Workers,
    *,
    resume: bool,
    stop_at: int | None,
) -> Result:
    """Train the plan of this `kind` in the folder `out`. `sources` are its inputs, by role."""
    if stop_at is not None and stop_at < 1:
        raise ValueError(f"stop_at must be positive, not {stop_at}")
    settings = json.loads(json.dumps(settings))  # as a replay will read them
    steps = settings["train"]["steps"]
    last = min(stop_at or steps, steps)
    if workers.leads:
        _prepare(Chain(out), kind, sources, settings, resume)
    chain = workers.after_leader(lambda: Chain(out))
    if chain.step < last:
        _advance(chain, kind, settings, workers, last)
    if workers.leads and not chain.finished and chain.step == steps:
        _finish(chain)
    return workers.after_leader(lambda: _result(Chain(out)))


def build_trainer(
    chain: Chain, kind: str, inputs: Mapping[str, File], settings: dict[str, Any], workers: Workers
) -> Trainer:
    """A trainer at step 0. Training, resuming and replaying all begin here, from what the chain records."""
    paths = {role: chain.checked(file) for role, file in inputs.items()}
    job: Job = import_module(_JOB_MODULES[kind]).build_job(paths, settings)
    return Trainer(job, workers)


def _prepare(
    chain: Chain, kind: str, sources: Mapping[str, StrPath | leantok.Tokenizer], settings: dict[str, Any], resume: bool
) -> None:
    """Leave a chain that ends in the sources, in the plan, or in the last link that training can go on from."""
    if not resume and (chain.checkpoints or chain.damage or chain.has_weights):
        raise FileExistsError(f"{chain.folder} already holds a model; pass --resume, or choose another folder")
    if chain.damage and not chain.plan:
        raise ValueError(f"cannot resume: {chain.damage}")
    if chain.plan and not resume:  # an attempt that failed before its first checkpoint
        chain.truncate(len(chain.links) - 1)
    with TemporaryDirectory() as scratch:
        paths = {role: _as_file(source, Path(scratch)) for role, source in sources.items()}
        if chain.plan:
            _require_same(chain.plan, kind, paths, settings)
            _drop_damaged(chain)
        else:
            _adopt(chain, paths, Path(scratch))
    for folder in (".", "chain", "inputs", "checkpoints/*"):  # a run that was killed leaves its temporary files
        for path in chain.folder.glob(f"{folder}/.*.partial"):
            path.unlink()


def _as_file(source: StrPath | leantok.Tokenizer, scratch: Path) -> Path:
    if isinstance(source, leantok.Tokenizer):
        source.save(scratch / "tokenizer.leantok")
        return scratch / "tokenizer.leantok"
    return Path(source)


def _require_same(plan: Link, kind: str, paths: Mapping[str, Path], settings: dict[str, Any]) -> None:
    if plan.kind != kind:
        raise ValueError(f"cannot resume: the run was made by {plan.kind}, not by {kind}")
    for role, path in paths.items():
        if role not in plan.inputs or digest_file(path) != plan.inputs[role].digest:
            raise ValueError(f"cannot resume: {path} is not the {role} file that the run began with")
    if changed := differences(plan.settings, settings):
        raise ValueError(f"cannot resume with another config: {'; '.join(changed)}")


def _drop_damaged(chain: Chain) -> None:
    """Fall back to the last link that holds. What follows it will be computed again, to the same bits."""
    count = len(chain.links)
    while not chain.holds(chain.links[count - 1]):
        count -= 1
    if chain.damage or count < len(chain.links):
        warnings.warn(f"the run is damaged after {chain.links[count - 1].path}; going on from there", stacklevel=2)
        chain.truncate(count)


def _adopt(chain: Chain, paths: Mapping[str, Path], scratch: Path) -> None:
    """Copy the sources into the run, so that it can be moved and replayed alone, unless its own stages made them."""
    files = {role: chain.record(path) for role, path in paths.items()}
    if chain.links and chain.links[-1].kind == "tokens" and files == chain.links[-1].handed_on:
        return
    chain.truncate(0)
    copies = {role: copy_file(path, chain.folder / "inputs" / f"{role}{path.suffix}") for role, path in paths.items()}
    chain.append("copy", {role: file for role, file in files.items() if paths[role].parent != scratch}, copies, {})


def _advance(chain: Chain, kind: str, settings: dict[str, Any], workers: Workers, last: int) -> None:
    """Train from the last checkpoint to step `last`."""
    inputs = chain.plan.inputs if chain.plan else chain.links[-1].handed_on
    trainer = build_trainer(chain, kind, inputs, settings, workers)
    if chain.checkpoints:
        _resume(chain, trainer)
    if not workers.leads:
        while trainer.steps_done < last:
            trainer.step()
        return
    plan = chain.plan or chain.append(kind, inputs, {}, settings, trainer.facts)
    size = sum(parameter.numel() for parameter in trainer.parameters.values())
    log.info("training %s parameters from step %d to %d", f"{size:,}", trainer.steps_done, last)
    _write_log(chain)  # without the steps that an interruption lost
    while trainer.steps_done < last:
        records = _steps_to_checkpoint(trainer, last, chain.folder / LOG)
        save_checkpoint(chain, plan, trainer, records)
        losses = (f"{name} {value:.3f}" for name, value in records[-1].items() if name.endswith("loss"))
        log.info("step %d: %s", trainer.steps_done, ", ".join(losses).replace("_", " "))


def _steps_to_checkpoint(trainer: Trainer, last: int, log_path: Path) -> list[Record]:
    records = []
    with progress_bar("training", last, "step", trainer.steps_done) as advance, open(log_path, "ab", 0) as log_file:
        while True:
            records.append(trainer.step())
            log_file.write(log_line(records[-1]))
            advance(1)
            if trainer.at_checkpoint or trainer.steps_done == last:
                return records


def _resume(chain: Chain, trainer: Trainer) -> None:
    latest = chain.checkpoints[-1]
    trainer.restore(read_checkpoint(chain, latest), latest.facts["step"])
    if changed := differences(latest.facts["environment"], environment.describe(trainer.workers.device)):
        message = f"resuming in another environment ({'; '.join(changed)}): the bits may differ from an unbroken run's"
        warnings.warn(message, stacklevel=2)


def _write_log(chain: Chain) -> Path:
    with atomic_write(chain.folder / LOG) as file:
        file.writelines(map(log_line, chain.log))
    return chain.folder / LOG


def _finish(chain: Chain) -> None:
    weights = chain.checkpoints[-1].outputs["model"]
    outputs = {
        "log": _write_log(chain),
        "plot": plot_losses(chain.log, _entropy(chain), chain.folder / "loss.png"),
        "model": copy_file(chain.locate(weights), chain.folder / WEIGHTS),
    }
    chain.append("model", {"model": weights}, outputs, {})


def _entropy(chain: Chain) -> float | None:
    return chain.plan.facts.get("unigram_entropy") if chain.plan else None


def _result(chain: Chain) -> Result:
    latest = chain.checkpoints[-1]
    record = latest.facts["log"][-1]
    return Result(
        folder=chain.folder,
        step=record["step"],
        steps=latest.settings["train"]["steps"],
        loss=record["loss"],
        validation_loss=record.get("validation_loss"),
        bits_per_byte=record.get("bits_per_byte"),
        unigram_entropy=_entropy(chain),
        sha256=latest.outputs["model"].digest.sha256,
        head=chain.links[-1].sha256,
    )
