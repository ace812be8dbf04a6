"""One step of training, and the state that goes from each step to the next."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim.adamw import adamw

from leantok_train.batches import Batches, MicroBatch
from leantok_train.config import TrainConfig
from leantok_train.loss import IGNORED, active_rows, summed_loss
from leantok_train.model import Llama
from leantok_train.workers import Workers

Record = dict[str, Any]  # a line of the log

_MOMENTS = ("exp_avg", "exp_avg_sq")
_EPSILON = 1e-8


@dataclass(frozen=True)
class Job:
    """What a run's weights follow from. With `active_ids`, sorted, only those tokens occur and are predicted."""

    model: Llama
    config: TrainConfig
    batches: Batches
    active_ids: Sequence[int] | None = None


class Trainer:
    """AdamW over a job's batches. It takes over the job's model."""

    def __init__(self, job: Job, workers: Workers) -> None:
        self.config, self.batches, self.workers = job.config, job.batches, workers
        self.facts = dict(job.batches.facts())
        if job.active_ids is not None:
            self.facts["active_ids"] = list(job.active_ids)
        self.model = job.model.to(workers.device)
        self.active = None if job.active_ids is None else _ActiveRows(self.model, job.active_ids)
        self.parameters = dict(self.model.named_parameters())
        self.moments = {
            f"{moment}.{name}": torch.zeros_like(parameter)
            for name, parameter in self.parameters.items()
            for moment in _MOMENTS
        }
        self.steps_done = 0
        self._loss_like = torch.zeros((), dtype=torch.float32, device=workers.device)

    def step(self) -> Record:
        """Train on the next batch. At the steps that get a checkpoint, measure the held-out loss too."""
        batch, step = self.batches.batch(self.steps_done), self.steps_done + 1
        labels = max(1, _count_labels(batch))
        like = [self._loss_like, *self.parameters.values()]
        total, *gradients = self.workers.sum(self._loss_and_gradients, batch, like)
        loss = total.item() / labels
        norm = math.sqrt(math.fsum(self.workers.map(_squared_norm, gradients))) / labels
        _require_finite("loss", loss, step)
        _require_finite("gradient", norm, step)

        rate = self.config.learning_rate_at(step)
        divisor = labels * max(1.0, norm / self.config.max_grad_norm)  # the mean and the clipping, in one division
        self.workers.map(lambda pair: self._update(*pair, divisor, rate), zip(self.parameters, gradients, strict=True))
        self.steps_done = step
        del gradients
        record = {"step": step, "loss": loss, "learning_rate": float(f"{rate:.6g}"), "grad_norm": norm}
        return record | self._validate() if self.at_checkpoint else record

    @property
    def at_checkpoint(self) -> bool:
        """Whether the schedule has a checkpoint after the steps done."""
        return self.steps_done % self.config.checkpoint_every == 0 or self.steps_done == self.config.steps

    def weights(self) -> dict[str, Tensor]:
        """The model's weights, with every row of the vocabulary."""
        weights = {name: parameter.detach() for name, parameter in self.parameters.items()}
        return weights if self.active is None else self.active.widen(weights)

    def state(self) -> dict[str, dict[str, Tensor]]:
        """The weights and the optimizer's moments. With the step, they are all that the next step depends on."""
        for name, tensor in (self.parameters | self.moments).items():
            for extreme in tensor.detach().aminmax():
                _require_finite(f"extreme of {name}", extreme.item(), self.steps_done)
        return {"model": self.weights(), "optimizer": self.moments}

    @torch.no_grad()
    def restore(self, state: Mapping[str, Mapping[str, Tensor]], step: int) -> None:
        """Go on from the `state` that `step` steps gave."""
        tensors = {**state["model"], **state["optimizer"]}
        if _shapes(tensors) != _shapes(self.weights() | self.moments):
            raise ValueError(f"the checkpoint of step {step} holds the tensors of another model")
        if self.active is not None:
            tensors = self.active.narrow(tensors)
        for name, tensor in (self.parameters | self.moments).items():
            tensor.copy_(tensors[name])
        self.steps_done = step

    def _validate(self) -> Record:
        batch = self.batches.held_out()
        if not (labels := _count_labels(batch)):
            return {}
        (total,) = self.workers.sum(self._loss, batch, [self._loss_like])
        loss = total.item() / labels
        _require_finite("validation loss", loss, self.steps_done)
        if "bytes_per_token" not in self.facts:
            return {"validation_loss": loss}
        return {"validation_loss": loss, "bits_per_byte": loss / math.log(2) / self.facts["bytes_per_token"]}

    def _tensors(self, micro_batch: MicroBatch) -> list[Tensor]:
        tensors = [torch.tensor(array, device=self.workers.device) for array in micro_batch]
        return tensors if self.active is None else [active_rows(self.active.ids, tensor) for tensor in tensors]

    @torch.no_grad()
    def _loss(self, micro_batch: MicroBatch) -> list[Tensor]:
        ids, labels = self._tensors(micro_batch)
        return [summed_loss(self.model.hidden_states(ids), self.model.output_weight, labels)]

    def _loss_and_gradients(self, micro_batch: MicroBatch) -> list[Tensor]:
        ids, labels = self._tensors(micro_batch)
        # Left to autograd, the few rows that were looked up would cost a second matrix of the vocabulary's size.
        embedded = self.model.embed(ids).detach().requires_grad_()
        loss = summed_loss(self.model.transform(embedded), self.model.output_weight, labels)
        rows, *found = torch.autograd.grad(loss, [embedded, *self.parameters.values()], materialize_grads=True)
        gradients = {name: tensor.detach().contiguous() for name, tensor in zip(self.parameters, found, strict=True)}
        gradients["embed_tokens.weight"].index_add_(0, ids.flatten(), rows.flatten(0, 1))
        return [loss.detach(), *gradients.values()]

    def _update(self, name: str, gradient: Tensor, divisor: float, rate: float) -> None:
        parameter = self.parameters[name].detach()
        mean, mean_square = (self.moments[f"{moment}.{name}"] for moment in _MOMENTS)
        adamw(
            [parameter],
            [gradient],
            [mean],
            [mean_square],
            max_exp_avg_sqs=[],
            state_steps=[parameter.new_tensor(self.steps_done)],
            grad_scale=parameter.new_tensor(divisor),
            lr=rate,
            beta1=self.config.beta1,
            beta2=self.config.beta2,
            eps=_EPSILON,
            weight_decay=self.config.weight_decay if parameter.ndim > 1 else 0.0,
            fused=True,
            amsgrad=False,
            maximize=False,
        )


class _ActiveRows:
    """Shrinks a model to the active rows of its embeddings, so that no step pays for the others, which never change."""

    def __init__(self, model: Llama, active_ids: Sequence[int]) -> None:
        self.ids = torch.tensor(list(active_ids), dtype=torch.int64, device=model.output_weight.device)
        self.whole: dict[str, Tensor] = {}
        for name, layer in (("embed_tokens.weight", model.embed_tokens), ("lm_head.weight", model.lm_head)):
            if layer is not None:
                self.whole[name] = layer.weight.detach()
                layer.weight = nn.Parameter(self.whole[name][self.ids])
        model.config = replace(model.config, vocab_size=len(self.ids))

    def widen(self, tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
        return {**tensors, **{name: rows.index_copy_(0, self.ids, tensors[name]) for name, rows in self.whole.items()}}

    def narrow(self, tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
        return {**tensors, **{name: tensors[name][self.ids.cpu()] for name in self.whole}}


def _count_labels(batch: list[MicroBatch]) -> int:
    return sum(int((labels != IGNORED).sum()) for _, labels in batch)


def _squared_norm(tensor: Tensor) -> float:
    return torch.linalg.vector_norm(tensor, dim=-1).square().sum().item()  # by rows: one long float32 sum drifts


def _shapes(tensors: Mapping[str, Tensor]) -> dict[str, torch.Size]:
    return {name: tensor.shape for name, tensor in tensors.items()}


def _require_finite(what: str, value: float, step: int) -> None:
    if not math.isfinite(value):
        raise ValueError(
            f"the {what} is {value} at step {step}, so training stopped; earlier checkpoints are kept. "
            "Try a lower learning_rate"
        )
