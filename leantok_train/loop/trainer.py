"""One step of training, and the state that goes from each step to the next."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from leantok_train.loop.batches import Batches, flat
from leantok_train.loop.workers import Workers
from leantok_train.model.backend import IGNORED, Load, MicroBatch, Update
from leantok_train.model.config import LlamaConfig, TrainConfig
from leantok_train.model.native.bodies import squared_norm
from leantok_train.model.weights import MOMENTS, Tensor, weight_shapes
from leantok_train.record.tensors import TensorFile

Record = dict[str, Any]  # a line of the log

_NATS_PER_BIT = 0.6931471805599453


@dataclass(frozen=True)
class Job:
    """What a run's weights follow from. With `active_ids`, sorted, only those tokens occur and are predicted."""

    shape: LlamaConfig
    first_weight: Callable[[str], Tensor]  # by name
    config: TrainConfig
    batches: Batches
    active_ids: Sequence[int] | None = None


class Trainer:
    """AdamW over a job's batches, on the workers' back end."""

    def __init__(self, job: Job, workers: Workers) -> None:
        self.config, self.batches, self.workers = job.config, job.batches, workers
        self.facts = dict(job.batches.facts())
        self._whole_shapes = weight_shapes(job.shape)
        self._active, shape = None, job.shape
        if job.active_ids is not None:
            from leantok_train.loop.active import ActiveRows  # with NumPy

            self.facts["active_ids"] = list(job.active_ids)
            self._active, shape = ActiveRows(job.active_ids), replace(shape, vocab_size=len(job.active_ids))
        self.shapes = weight_shapes(shape)
        self._moment_shapes = {f"{moment}.{name}": self.shapes[name] for name in self.shapes for moment in MOMENTS}

        micro_batches = len(job.batches.batch(0))
        load = Load(job.batches.longest, min(workers.threads, micro_batches), min(workers.ahead + 1, micro_batches))
        self.learner = workers.backend.learner(shape, job.config, load)
        for name in self.shapes:
            self._write_weight(name, job.first_weight(name))
        self.steps_done = 0

    def step(self) -> Record:
        """Train on the next batch. At the steps that get a checkpoint, measure the held-out loss too."""
        batch, step = self.batches.batch(self.steps_done), self.steps_done + 1
        labels = max(1, _count_labels(batch))
        total = self.workers.sum(self.learner, self._renumbered(batch), with_gradients=True)
        loss = self.learner.loss_in(total) / labels
        norm = math.sqrt(math.fsum(self.workers.each(partial(self.learner.squared_norm, total), self.shapes))) / labels
        _require_finite("loss", loss, step)
        _require_finite("gradient", norm, step)

        rate = self.workers.backend.learning_rate(self.config, step)
        update = Update(step, rate, divisor=labels * max(1.0, norm / self.config.max_grad_norm))
        self.workers.each(partial(self.learner.update, total, update), self.shapes)
        self.learner.release(total)
        del total
        self.steps_done = step
        record = {"step": step, "loss": loss, "learning_rate": float(f"{rate:.6g}"), "grad_norm": norm}
        return record | self._validate() if self.at_checkpoint else record

    @property
    def at_checkpoint(self) -> bool:
        """Whether the schedule has a checkpoint after the steps done."""
        return self.steps_done % self.config.checkpoint_every == 0 or self.steps_done == self.config.steps

    def state(self) -> dict[str, dict[str, Tensor]]:
        """The weights and the optimizer's moments. With the step, they are all that the next step depends on."""
        weights = {name: self.learner.read(name) for name in self.shapes}
        moments = {name: self.learner.read(name) for name in self._moment_shapes}
        for name, tensor in (weights | moments).items():
            _require_finite(f"norm of {name}", squared_norm(tensor), self.steps_done)
        if self._active is not None:
            weights = {name: self._active.widen(name, weight) for name, weight in weights.items()}
        return {"model": weights, "optimizer": moments}

    def restore(self, state: Mapping[str, TensorFile], step: int) -> None:
        """Go on from the `state` that `step` steps gave."""
        if (state["model"].shapes, state["optimizer"].shapes) != (self._whole_shapes, self._moment_shapes):
            raise ValueError(f"the checkpoint of step {step} holds the tensors of another model")
        for name, weight in state["model"].items():
            self._write_weight(name, weight)
        for name, moment in state["optimizer"].items():
            self.learner.write(name, moment)
        self.steps_done = step

    def _write_weight(self, name: str, weight: Tensor) -> None:
        self.learner.write(name, weight if self._active is None else self._active.narrow(name, weight))

    def _renumbered(self, batch: list[MicroBatch]) -> list[MicroBatch]:
        return batch if self._active is None else list(map(self._active.renumber, batch))

    def _validate(self) -> Record:
        batch = self.batches.held_out()
        if not (labels := _count_labels(batch)):
            return {}
        total = self.workers.sum(self.learner, self._renumbered(batch), with_gradients=False)
        loss = self.learner.loss_in(total) / labels
        _require_finite("validation loss", loss, self.steps_done)
        if "bytes_per_token" not in self.facts:
            return {"validation_loss": loss}
        return {"validation_loss": loss, "bits_per_byte": loss / _NATS_PER_BIT / self.facts["bytes_per_token"]}


def _count_labels(batch: list[MicroBatch]) -> int:
    return sum(label != IGNORED for _, labels in batch for label in flat(labels))


def _require_finite(what: str, value: float, step: int) -> None:
    if not math.isfinite(value):
        raise ValueError(
            f"the {what} is {value} at step {step}, so training stopped; earlier checkpoints are kept. "
            "Try a lower learning_rate"
        )
