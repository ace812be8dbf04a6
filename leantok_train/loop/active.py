"""Training on the active rows of the embeddings alone, so that no step pays for the others, which never change."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from leantok_train.model.backend import IGNORED, MicroBatch
from leantok_train.model.weights import TABLES, Tensor


class ActiveRows:
    """Translates between a model and the same model with only the rows of `ids`, which are sorted."""

    def __init__(self, ids: Sequence[int]) -> None:
        self._ids = np.array(ids, dtype=np.int64)
        self._whole: dict[str, np.ndarray] = {}

    def narrow(self, name: str, weight: Tensor) -> Tensor:
        """The small model's weight. The whole one is kept, for `widen`."""
        if name not in TABLES:
            return weight
        self._whole.setdefault(name, np.require(weight, requirements="W"))
        return np.asarray(weight)[self._ids].data

    def widen(self, name: str, weight: Tensor) -> Tensor:
        """The whole model's weight."""
        if name not in TABLES:
            return weight
        self._whole[name][self._ids] = weight
        return self._whole[name].data

    def renumber(self, micro_batch: MicroBatch) -> MicroBatch:
        """The micro-batch in the small model's IDs."""
        ids, labels = (self._rows(np.asarray(side)) for side in micro_batch)
        return ids, labels

    def _rows(self, ids: np.ndarray) -> np.ndarray:
        rows = np.searchsorted(self._ids, ids).clip(max=len(self._ids) - 1)
        inactive = ids[(self._ids[rows] != ids) & (ids != IGNORED)]
        if len(inactive):
            raise ValueError(f"ID {inactive[0]} is not in the active vocabulary")
        return np.where(ids == IGNORED, IGNORED, rows).astype(np.int64)
