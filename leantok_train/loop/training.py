"""A run from its plan to its final weights: start or resume it, step, and record each checkpoint."""

from __future__ import annotations

import json
import logging
import math
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import leantok
from leantok._runtime.files import atomic_write
from leantok._runtime.progress import progress_bar
from leantok.corpus.manifest import digest_file
from leantok_train.loop.trainer import Job, Record, Trainer
from leantok_train.loop.workers import Workers
from leantok_train.model.backend import UNRECORDED, BaseBackend
from leantok_train.record.chain import LOG, WEIGHTS, Chain, File, Link, StrPath, differences, log_line
from leantok_train.record.checkpoints import read_checkpoint, save_checkpoint
from leantok_train.record.locking import sole_writer
from leantok_train.record.plot import plot_losses
from leantok_train.record.replacement import copy_file, settle

log = logging.getLogger("leantok_train")

JobBuilder = Callable[[Mapping[str, Path], Mapping[str, Any], BaseBackend], Job]  # from a plan's inputs and settings


class Plan(NamedTuple):
    """What is to be trained, before it is recorded."""

    kind: str
    sources: Mapping[str, StrPath | leantok.Tokenizer]  # its inputs, by role
    settings: Mapping[str, Any]  # all but the back end's
    build_job: JobBuilder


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
def working_in(out: StrPath, backend: BaseBackend, threads: int | None) -> Iterator[Workers]:
    """Workers whose leader has the folder `out` to itself."""
    with Workers(backend, threads) as workers, ExitStack() as stack:
        if workers.leads:
            stack.enter_context(sole_writer(out))
            settle(out)
        yield workers


def check_stop(stop_at: int | None) -> None:
    """Refuse a step at which no run can stop."""
    if stop_at is not None and stop_at < 1:
        raise ValueError(f"stop_at must be positive, not {stop_at}")


def train(out: StrPath, plan: Plan, workers: Workers, *, resume: bool, stop_at: int | None) -> Result:
    """Carry out `plan` in the folder `out`."""
    check_stop(stop_at)
    settings = json.loads(json.dumps({**plan.settings, **workers.backend.settings}))  # as a replay will read them
    plan, steps = plan._replace(settings=settings), settings["train"]["steps"]
    last = min(stop_at or steps, steps)
    if workers.leads:
        _prepare(Chain(out), plan, resume)
    chain = workers.after_leader(lambda: Chain(out))
    if chain.step < last:
        _advance(chain, plan, workers, last)
    if workers.leads and not chain.finished and chain.step == steps:
        _finish(chain)  # the trainer's memory is free by now
    return workers.after_leader(lambda: result_of(Chain(out)))


def build_trainer(
    chain: Chain, build_job: JobBuilder, inputs: Mapping[str, File], settings: Mapping[str, Any], workers: Workers
) -> Trainer:
    """A trainer at step 0. Training, resuming and replaying all begin here, from what the chain records."""
    paths = {role: chain.checked(file) for role, file in inputs.items()}
    return Trainer(build_job(paths, settings, workers.backend), workers)


def same_tokenizer(one: Path, other: Path) -> bool:
    """Whether two files hold one tokenizer. Its bytes depend on the version of leantok that saved it."""
    try:
        return leantok.Tokenizer.load(one).digest() == leantok.Tokenizer.load(other).digest()
    except ValueError:
        return False


def _prepare(chain: Chain, plan: Plan, resume: bool) -> None:
    """Leave a chain that ends in the sources, in the plan, or in the last link that training can go on from."""
    if not resume and (chain.checkpoints or chain.damage or chain.has_weights):
        raise FileExistsError(f"{chain.folder} already holds a model; pass --resume, or choose another folder")
    if chain.damage and not chain.plan:
        raise ValueError(f"cannot resume: {chain.damage}")
    if chain.has_weights and not chain.plan:
        raise FileExistsError(f"{chain.folder} holds a model, but no run to resume; choose another folder")
    if chain.plan and not resume:  # an attempt that failed before its first checkpoint
        chain.truncate(len(chain.links) - 1)
    with TemporaryDirectory() as scratch:
        paths = {role: _as_file(source, Path(scratch)) for role, source in plan.sources.items()}
        if chain.plan:
            _require_same(chain, chain.plan, plan, paths)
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


def _require_same(chain: Chain, recorded: Link, plan: Plan, paths: Mapping[str, Path]) -> None:
    if recorded.kind != plan.kind:
        raise ValueError(f"cannot resume: the run was made by {recorded.kind}, not by {plan.kind}")
    for role, path in paths.items():
        file = recorded.inputs.get(role)
        if file and digest_file(path) == file.digest:
            continue
        if not (file and role == "tokenizer" and same_tokenizer(path, chain.checked(file))):
            raise ValueError(f"cannot resume: {path} is not the {role} file that the run began with")
    if changed := differences(UNRECORDED | recorded.settings, plan.settings):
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


def _advance(chain: Chain, plan: Plan, workers: Workers, last: int) -> None:
    """Train from the last checkpoint to step `last`."""
    inputs = chain.plan.inputs if chain.plan else chain.links[-1].handed_on
    trainer = build_trainer(chain, plan.build_job, inputs, plan.settings, workers)
    if chain.checkpoints:
        _resume(chain, trainer)
    if not workers.leads:
        while trainer.steps_done < last:
            trainer.step()
        return
    link = chain.plan or chain.append(plan.kind, inputs, {}, plan.settings, trainer.facts, workers.backend.packages())
    size, memory = sum(map(math.prod, trainer.shapes.values())), trainer.learner.memory
    how = f"with the {plan.settings['backend']} back end" + (f", in {memory / 2**20:,.1f} MiB" if memory else "")
    log.info("training %s parameters from step %d to %d, %s", f"{size:,}", trainer.steps_done, last, how)
    _write_log(chain)  # without the steps that an interruption lost
    while trainer.steps_done < last:
        records = _steps_to_checkpoint(trainer, last, chain.folder / LOG)
        save_checkpoint(chain, link, trainer.state(), records, workers.backend)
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
    if changed := differences(latest.facts["environment"], trainer.workers.backend.environment()):
        message = f"resuming in another environment ({'; '.join(changed)}): the bits may differ from an unbroken run's"
        warnings.warn(message, stacklevel=2)


def _write_log(chain: Chain) -> Path:
    with atomic_write(chain.folder / LOG) as file:
        file.writelines(map(log_line, chain.log))
    return chain.folder / LOG


def _finish(chain: Chain) -> None:
    weights = chain.checkpoints[-1].outputs["model"]
    outputs = {"log": _write_log(chain)}
    if plot_losses(chain.log, _entropy(chain), chain.folder / "loss.png"):
        outputs["plot"] = chain.folder / "loss.png"
    outputs["model"] = copy_file(chain.locate(weights), chain.folder / WEIGHTS)
    chain.append("model", {"model": weights}, outputs, {})


def _entropy(chain: Chain) -> float | None:
    return chain.plan.facts.get("unigram_entropy") if chain.plan else None


def result_of(chain: Chain) -> Result:
    """Where a run that has a checkpoint stands."""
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
