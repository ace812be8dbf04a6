"""Training on the native kernels: the arena's layout, and each thread's turn at the passes."""

from __future__ import annotations

import math
from array import array
from queue import SimpleQueue

from leantok_train.model.backend import ADAM_EPSILON, Learner, Load, MicroBatch, Term, Update
from leantok_train.model.config import LlamaConfig, TrainConfig
from leantok_train.model.native import arena, bodies, elementary
from leantok_train.model.native.passes import Passes
from leantok_train.model.weights import MOMENTS, Tensor, shaped, weight_shapes


class NativeLearner(Learner):
    """A term is the loss, then all the gradients in one array, laid out as the weights are."""

    def __init__(self, shape: LlamaConfig, config: TrainConfig, load: Load) -> None:
        self._config, self._shapes = config, weight_shapes(shape)
        self._places, count = {}, 0
        for name, dimensions in self._shapes.items():
            self._places[name] = slice(count, count + math.prod(dimensions))
            count = self._places[name].stop
        groups = [
            dict.fromkeys(["weights", *MOMENTS], count),
            {f"gradients {number}": count for number in range(load.terms)},
            *[Passes.sizes(shape, load.length)] * load.threads,
        ]
        (self._state, gradients, *rooms), self.memory = arena.allocate(groups)
        self._spare_gradients = list(gradients.values())
        self._idle: SimpleQueue[Passes] = SimpleQueue()
        for room in rooms:
            self._idle.put(Passes(shape, load.length, self._state["weights"], room))

    def read(self, name: str) -> Tensor:
        moment, _, weight = name.partition(".")
        whole, name = (self._state[moment], weight) if moment in MOMENTS else (self._state["weights"], name)
        return shaped(whole[self._places[name]], self._shapes[name])

    def write(self, name: str, tensor: Tensor) -> None:
        self.read(name).cast("B")[:] = tensor.cast("B")

    def loss(self, micro_batch: MicroBatch) -> Term:
        return [self._run(micro_batch, None)]

    def gradients(self, micro_batch: MicroBatch) -> Term:
        gradients = self._spare_gradients.pop()
        return [self._run(micro_batch, gradients), gradients]

    def blank(self, with_gradients: bool) -> Term:
        return [_scalar(0), self._spare_gradients.pop()] if with_gradients else [_scalar(0)]

    def add(self, total: Term, term: Term) -> None:
        for left, right in zip(total, term, strict=True):
            bodies.add(left, right)

    def release(self, term: Term) -> None:
        self._spare_gradients.extend(term[1:])

    def loss_in(self, term: Term) -> float:
        return term[0][0]

    def squared_norm(self, term: Term, name: str) -> float:
        return bodies.squared_norm(term[1][self._places[name]])

    def update(self, term: Term, update: Update, name: str) -> None:
        beta1, beta2 = self._config.beta1, self._config.beta2
        decay = self._config.weight_decay if len(self._shapes[name]) > 1 else 0
        step = {
            "gradient_scale": 1 / update.divisor,
            "kept": 1 - update.rate * decay,
            "beta1": beta1,
            "beta2": beta2,
            "one_less_beta1": 1 - beta1,
            "one_less_beta2": 1 - beta2,
            "step_size": update.rate / (1 - elementary.power(beta1, update.step)),
            "root_scale": 1 / math.sqrt(1 - elementary.power(beta2, update.step)),
            "epsilon": ADAM_EPSILON,
        }
        weight, mean, square, gradient = (whole[self._places[name]] for whole in (*self._state.values(), term[1]))
        bodies.adamw(weight, mean, square, gradient, step)

    def _run(self, micro_batch: MicroBatch, gradients: Tensor | None) -> Tensor:
        passes = self._idle.get()
        try:
            return _scalar(passes.run(*micro_batch, gradients))
        finally:
            self._idle.put(passes)


def _scalar(value: float) -> Tensor:
    return memoryview(array("f", [value]))
