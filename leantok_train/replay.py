"""Recomputing a run. Hashes show that files are the recorded ones; only this shows that they follow from the text."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

import torch

from leantok._native.progress import progress_bar
from leantok.corpus.manifest import DamagedFileError
from leantok_train import environment
from leantok_train.chain import Chain, File, Link, differences, versions
from leantok_train.checkpoints import read_checkpoint
from leantok_train.stages import STAGES, Resources
from leantok_train.trainer import Trainer
from leantok_train.training import build_trainer
from leantok_train.verification import ELSEWHERE, HOLDS, MISMATCH, Verdict
from leantok_train.workers import Workers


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
    if plan.settings.get("portable"):
        environment.pin_instructions()

    redone = []
    for link in chain.links if span is True else ():
        if link.kind in STAGES and all(file in found for file in link.inputs.values()):
            if difference := _redo_stage(link, found, threads):
                return _differs(link, difference, differences(link.versions, versions(link.kind)))
            redone.append(link.kind)

    links = [link for step, link in saved.items() if first < step <= last]
    if device is None:
        device = (
            "cuda" if links[0].facts["environment"].get("device") == "cuda" and torch.cuda.is_available() else "cpu"
        )
    with Workers(threads, device, alone=True) as workers:
        trainer = build_trainer(chain, plan.kind, plan.inputs, plan.settings, workers)
        if changed := differences(plan.facts, trainer.facts):
            return _differs(plan, "; ".join(changed), differences(plan.versions, versions(plan.kind)))
        if first:
            trainer.restore(read_checkpoint(chain, saved[first]), first)
        for link in links:
            if difference := _redo_steps(chain, link, trainer):
                here = environment.describe(workers.device)
                return _differs(link, difference, differences(link.facts["environment"], here))
    return Verdict(HOLDS, f"replayed, bit for bit: {', '.join([*redone, f'steps {first} to {last}'])}")


def _differs(link: Link, difference: str, changes: list[str]) -> Verdict:
    if changes:
        return Verdict(ELSEWHERE, f"{link.path.name} cannot be confirmed here, where {'; '.join(changes)}")
    return Verdict(MISMATCH, f"{link.path.name}: {difference}")


def _redo_stage(link: Link, found: Mapping[File, Path], threads: int | None) -> str | None:
    """The first way in which a stage's recorded outputs are not what it makes now."""
    with TemporaryDirectory() as scratch:
        inputs = {role: found[file] for role, file in link.inputs.items()}
        outputs = {role: Path(scratch, Path(file.path).name) for role, file in link.outputs.items()}
        STAGES[link.kind](inputs, outputs, link.settings, Resources(threads))
        for role, file in link.outputs.items():
            try:
                file.digest.check(outputs[role])
            except DamagedFileError as error:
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
            if not _same_bits(tensors.get(name), saved[role].get(name)):
                return f"{name} in {link.outputs[role].path} is not what training gives"
    return None


def _same_bits(ours: torch.Tensor | None, theirs: torch.Tensor | None) -> bool:
    if ours is None or theirs is None or ours.dtype != theirs.dtype:
        return False
    return torch.equal(ours.cpu().view(torch.int32), theirs.view(torch.int32))
