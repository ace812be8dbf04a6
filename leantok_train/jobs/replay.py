"""Recomputing a run. Hashes show that files are the recorded ones; only this shows that they follow from the text."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from leantok._runtime.progress import progress_bar
from leantok.corpus.manifest import DamagedFileError
from leantok_train.jobs import pretraining, sft_run
from leantok_train.jobs.stages import STAGES, Resources
from leantok_train.loop.trainer import Trainer
from leantok_train.loop.training import build_trainer, same_tokenizer
from leantok_train.loop.workers import Workers
from leantok_train.model.backend import BaseBackend, open_backend
from leantok_train.record.chain import Chain, File, Link, differences, versions
from leantok_train.record.checkpoints import read_checkpoint
from leantok_train.record.verification import ELSEWHERE, HOLDS, MISMATCH, Verdict

_JOB_BUILDERS = {"fit": pretraining.build_job, "sft": sft_run.build_job}


def replay(
    chain: Chain,
    span: bool | tuple[int | None, int | None],
    found: Mapping[File, Path],
    threads: int | None,
    device: str | None,
) -> Verdict:
    """Recompute a chain whose hashes hold: all of it, or the steps of `span`. `found` has its files' paths."""
    plan, saved = chain.plan, {link.facts["step"]: link for link in chain.checkpoints}
    if plan is None or not saved:
        raise ValueError(f"{chain.folder} has no checkpoint to replay")
    first, last = (None, None) if isinstance(span, bool) else span
    first, last = first or 0, max(saved) if last is None else last
    if first not in (0, *saved) or last not in saved or first >= last:
        steps = ", ".join(map(str, (0, *saved)))
        raise ValueError(f"cannot replay {first}:{last}; choose an earlier and a later step from {steps}")
    links = [link for step, link in saved.items() if first < step <= last]
    backend = _backend_for(plan, links[0], device)

    redone = []
    for link in chain.links if span is True else ():
        if link.kind in STAGES and all(file in found for file in link.inputs.values()):
            if difference := _redo_stage(link, found, threads):
                return _differs(link, difference, differences(link.versions, versions(STAGES[link.kind].packages)))
            redone.append(link.kind)

    with Workers(backend, threads, alone=True) as workers:
        trainer = build_trainer(chain, _JOB_BUILDERS[plan.kind], plan.inputs, plan.settings, workers)
        here = backend.environment()  # where it is empty, nothing can excuse other bits
        if changed := differences(plan.facts, trainer.facts):
            excuses = differences(plan.versions, versions(backend.packages())) if here else []
            return _differs(plan, "; ".join(changed), excuses)
        if first:
            trainer.restore(read_checkpoint(chain, saved[first]), first)
        for link in links:
            if difference := _redo_steps(chain, link, trainer):
                return _differs(link, difference, differences(link.facts["environment"], here) if here else [])
    return Verdict(HOLDS, f"replayed, bit for bit: {', '.join([*redone, f'steps {first} to {last}'])}")


def _backend_for(plan: Link, checkpoint: Link, device: str | None) -> BaseBackend:
    """The run's own, by default on its own device if this machine has one."""
    portable = bool(plan.settings.get("portable"))
    if device is None and checkpoint.facts["environment"].get("device") == "cuda":
        with suppress(ValueError):
            return open_backend(None, "cuda", portable, plan.settings)
    return open_backend(None, device or "cpu", portable, plan.settings)


def _differs(link: Link, difference: str, changes: list[str]) -> Verdict:
    if changes:
        return Verdict(ELSEWHERE, f"{link.path.name} cannot be confirmed here, where {'; '.join(changes)}")
    return Verdict(MISMATCH, f"{link.path.name}: {difference}")


def _redo_stage(link: Link, found: Mapping[File, Path], threads: int | None) -> str | None:
    """The first way in which a stage's recorded outputs are not what it makes now."""
    with TemporaryDirectory() as scratch:
        inputs = {role: found[file] for role, file in link.inputs.items()}
        outputs = {role: Path(scratch, Path(file.path).name) for role, file in link.outputs.items()}
        STAGES[link.kind].make(inputs, outputs, link.settings, Resources(threads))
        for role, file in link.outputs.items():
            try:
                file.digest.check(outputs[role])
            except DamagedFileError as error:
                if not (role == "tokenizer" and same_tokenizer(found[file], outputs[role])):
                    return f"{file.path} is not what its inputs give, from chunk {error.chunk}"
    return None


def _redo_steps(chain: Chain, link: Link, trainer: Trainer) -> str | None:
    """The first way in which a checkpoint is not what training up to it gives now."""
    with progress_bar("replaying", link.facts["step"], "step", trainer.steps_done) as advance:
        for recorded in link.facts["log"]:
            if changed := differences(recorded, trainer.step()):
                return f"at step {trainer.steps_done}, {'; '.join(changed)}"
            advance(1)
    saved = read_checkpoint(chain, link)
    for role, tensors in trainer.state().items():
        for name in sorted({*tensors, *saved[role]}):
            ours, theirs = tensors.get(name), saved[role].get(name)
            if ours is None or theirs is None or ours.shape != theirs.shape or ours.tobytes() != theirs.tobytes():
                return f"{name} in {link.outputs[role].path} is not what training gives"
    return None
