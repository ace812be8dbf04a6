"""The torch back end behind the seam.

Version 2 of its arithmetic differs from 1 on CUDA alone, where each query head gets its own copy of keys and values.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from torch.optim.adamw import adamw

from leantok_train.model.backend import ADAM_EPSILON, BaseBackend, Learner, Load, MicroBatch, Predictor, Term, Update
from leantok_train.model.config import LlamaConfig, TrainConfig
from leantok_train.model.pytorch.environment import describe, exact_arithmetic, open_device, pin_instructions
from leantok_train.model.pytorch.llama import Attention, Cache, Llama
from leantok_train.model.pytorch.loss import summed_loss
from leantok_train.model.weights import EMBEDDINGS, MOMENTS, Tensor


class Backend(BaseBackend):
    """torch, with each operation held to one thread."""

    def __init__(self, name: str, arithmetic: int, device: str, portable: bool) -> None:
        super().__init__(name, arithmetic, device, portable)
        if portable:
            pin_instructions()
        self._device = open_device(device)
        self.most_threads = 1 if self._device.type == "cuda" else None

    @contextmanager
    def computing(self) -> Iterator[None]:
        try:
            with exact_arithmetic(self._device):
                yield
        except RuntimeError as error:  # on a CPU, a failed allocation has no class of its own
            if not (isinstance(error, torch.OutOfMemoryError) or "CPUAllocator" in str(error)):
                raise
            raise MemoryError("out of memory; choose a smaller model, micro_batch_size or number of threads") from error

    def start_thread(self) -> None:
        torch.set_num_threads(1)

    def environment(self) -> dict[str, str]:
        return describe(self._device)

    def packages(self) -> list[str]:
        return ["torch", "numpy"]

    def mean_of_rows(self, rows: Any) -> Any:
        return torch.from_numpy(rows).mean(dim=0).numpy()

    def learner(self, shape: LlamaConfig, config: TrainConfig, load: Load) -> Learner:
        return _Learner(self._placed(Llama(shape, seed=None)), config)

    def predictor(
        self, shape: LlamaConfig, weights: Mapping[str, Tensor], context: int, active_ids: Sequence[int]
    ) -> Predictor:
        return _Predictor(self._placed(llama_with(shape, weights)), active_ids)

    def _placed(self, model: Llama) -> Llama:
        for module in model.modules():
            if isinstance(module, Attention):
                module.copies_heads_on_cuda = self.settings["arithmetic"] != 1
        return model.to(self._device)


def llama_with(shape: LlamaConfig, weights: Mapping[str, Tensor]) -> Llama:
    """The module with a copy of these weights."""
    model = Llama(shape, seed=None)
    for name, parameter in model.named_parameters():
        _copy(weights[name], parameter)
    return model


class _Learner(Learner):
    """A term is the loss, then each weight's gradient."""

    def __init__(self, model: Llama, config: TrainConfig) -> None:
        self._model, self._config, self._device = model, config, model.output_weight.device
        self._weights = dict(model.named_parameters())
        self._places = {name: place for place, name in enumerate(self._weights, 1)}
        self._state: dict[str, torch.Tensor] = {name: weight.detach() for name, weight in self._weights.items()}
        for name, weight in self._weights.items():
            self._state |= {f"{moment}.{name}": torch.zeros_like(weight) for moment in MOMENTS}

    def read(self, name: str) -> Tensor:
        return self._state[name].cpu().numpy().data

    def write(self, name: str, tensor: Tensor) -> None:
        _copy(tensor, self._state[name])

    @torch.no_grad()
    def loss(self, micro_batch: MicroBatch) -> Term:
        ids, labels = self._tensors(micro_batch)
        return [summed_loss(self._model.hidden_states(ids), self._model.output_weight, labels)]

    def gradients(self, micro_batch: MicroBatch) -> Term:
        ids, labels = self._tensors(micro_batch)
        # Left to autograd, the few rows that were looked up would cost a second matrix of the vocabulary's size.
        embedded = self._model.embed(ids).detach().requires_grad_()
        loss = summed_loss(self._model.transform(embedded), self._model.output_weight, labels)
        rows, *found = torch.autograd.grad(loss, [embedded, *self._weights.values()], materialize_grads=True)
        term = [tensor.detach().contiguous() for tensor in (loss, *found)]
        term[self._places[EMBEDDINGS]].index_add_(0, ids.flatten(), rows.flatten(0, 1))
        return term

    def blank(self, with_gradients: bool) -> Term:
        loss = torch.zeros((), dtype=torch.float32, device=self._device)
        return [loss, *map(torch.empty_like, self._weights.values())] if with_gradients else [loss]

    def add(self, total: Term, term: Term) -> None:
        for left, right in zip(total, term, strict=True):
            left.add_(right)

    def release(self, term: Term) -> None:
        """torch frees it by itself."""

    def loss_in(self, term: Term) -> float:
        return term[0].item()

    def squared_norm(self, term: Term, name: str) -> float:
        by_rows = torch.linalg.vector_norm(term[self._places[name]], dim=-1)  # one long float32 sum drifts
        return by_rows.square().sum().item()

    def update(self, term: Term, update: Update, name: str) -> None:
        weight = self._state[name]
        mean, mean_square = (self._state[f"{moment}.{name}"] for moment in MOMENTS)
        adamw(
            [weight],
            [term[self._places[name]]],
            [mean],
            [mean_square],
            max_exp_avg_sqs=[],
            state_steps=[weight.new_tensor(update.step - 1)],
            grad_scale=weight.new_tensor(update.divisor),
            lr=update.rate,
            beta1=self._config.beta1,
            beta2=self._config.beta2,
            eps=ADAM_EPSILON,
            weight_decay=self._config.weight_decay if weight.ndim > 1 else 0.0,
            fused=True,
            amsgrad=False,
            maximize=False,
        )

    def _tensors(self, micro_batch: MicroBatch) -> list[torch.Tensor]:
        return [torch.tensor(np.asarray(side), device=self._device) for side in micro_batch]


class _Predictor(Predictor):
    def __init__(self, model: Llama, active_ids: Sequence[int]) -> None:
        self._model, self._device = model, model.output_weight.device
        self._output = model.output_weight.detach()[list(active_ids)]
        self._cache: Cache = {}

    def logits_after(self, ids: Sequence[int]) -> Tensor:
        with exact_arithmetic(self._device), torch.no_grad():  # left again at once: the caller's code runs next
            hidden = self._model.hidden_states(torch.tensor([ids], device=self._device), self._cache)
            return (self._output @ hidden[0, -1]).float().cpu().numpy().data

    def forget(self) -> None:
        self._cache = {}


def _copy(source: Tensor, target: torch.Tensor) -> None:
    target.detach().copy_(torch.from_numpy(np.require(source, requirements="W")))  # torch has no read-only tensors
