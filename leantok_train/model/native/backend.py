"""The native back end behind the seam. Every number in it comes from + - * /, square roots and our own series."""

from __future__ import annotations

import warnings
from collections.abc import Mapping, Sequence
from typing import Any

from leantok._native.simd import levels
from leantok_train.model.backend import BaseBackend, Learner, Load, Predictor
from leantok_train.model.config import LlamaConfig, TrainConfig, scheduled_rate
from leantok_train.model.native import elementary
from leantok_train.model.native.bodies import StandardRounding
from leantok_train.model.native.decoder import Decoder
from leantok_train.model.weights import Tensor


class Backend(BaseBackend):
    """Its bits depend on the settings alone, so it is always portable, and has no environment."""

    def __init__(self, name: str, arithmetic: int, device: str, portable: bool) -> None:
        if device.partition(":")[0] != "cpu":
            raise ValueError(f"the native back end has no device {device!r}; a GPU needs --backend torch")
        super().__init__(name, arithmetic, device, portable=True)

    def computing(self) -> StandardRounding:
        return StandardRounding()

    def learning_rate(self, config: TrainConfig, step: int) -> float:
        return scheduled_rate(config, step, elementary.cos)

    def environment(self) -> dict[str, str]:
        return {}

    def packages(self) -> list[str]:
        return []

    def mean_of_rows(self, rows: Any) -> Any:
        return rows.sum(axis=0, dtype="float64") / len(rows)  # NumPy adds whole rows, one by one

    def learner(self, shape: LlamaConfig, config: TrainConfig, load: Load) -> Learner:
        from leantok_train.model.native.learner import NativeLearner  # with kernels that sampling does without

        if levels.available() == ["portable"]:
            message = "there are no vector bodies for this processor or compiler; --backend torch will be much faster"
            warnings.warn(message, stacklevel=2)
        return NativeLearner(shape, config, load)

    def predictor(
        self, shape: LlamaConfig, weights: Mapping[str, Tensor], context: int, active_ids: Sequence[int]
    ) -> Predictor:
        return _Predictor(Decoder(shape, weights, context, active_ids))


class _Predictor(Predictor):
    def __init__(self, decoder: Decoder) -> None:
        self._decoder = decoder

    def logits_after(self, ids: Sequence[int]) -> Tensor:
        return self._decoder.logits_after(ids)

    def forget(self) -> None:
        self._decoder.forget()
