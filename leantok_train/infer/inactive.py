"""Weights for programs that know nothing of the active vocabulary."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from leantok_train.model.config import LlamaConfig
from leantok_train.model.growth import mean_of_table
from leantok_train.model.weights import EMBEDDINGS, OUTPUT, Tensor
from leantok_train.record.checkpoints import Run


def inactive_ids(run: Run) -> list[int]:
    """The rows that training left out of the softmax, whose logits mean nothing, and those that no token has."""
    return sorted(set(range(run.shape.vocab_size)).difference(run.active_ids))


def exported_weights(run: Run) -> tuple[LlamaConfig, dict[str, Tensor]]:
    """The run's shape and weights, changed so that no inactive token can have the largest logit.

    A Llama has no output bias that could rule a token out. But an output row that is the mean of the active rows gives
    the mean of their logits, whatever the input. A prompt may still hold an inactive token, so tied tables are parted.
    """
    shape, weights, inactive = run.shape, dict(run.weights), inactive_ids(run)
    if not inactive:
        return shape, weights
    output = np.array(weights[EMBEDDINGS if shape.tie_word_embeddings else OUTPUT])
    output[inactive] = mean_of_table(output[list(run.active_ids)])
    if inactive[0] < run.tokenizer.vocab_size:
        shape = replace(shape, tie_word_embeddings=False)
    return shape, weights | {EMBEDDINGS if shape.tie_word_embeddings else OUTPUT: output.data}
