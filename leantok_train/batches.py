"""What a step trains on: the interface, and windows of a token file."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from numpy.typing import NDArray

from leantok_train.config import TrainConfig
from leantok_train.draws import integers

if TYPE_CHECKING:
    from leantok import Tokenizer
    from leantok.corpus.token_reader import TokenFile

MicroBatch = tuple[NDArray[np.int64], NDArray[np.int64]]  # IDs and the labels that follow them, both [rows, length]


class Batches(Protocol):
    """A source of batches. It has no state, so a step's batch is the same for every worker, resume and replay."""

    def batch(self, step: int) -> list[MicroBatch]:
        """The micro-batches of a step, counted from 0."""

    def held_out(self) -> list[MicroBatch]:
        """The micro-batches that measure the validation loss; there may be none."""

    def facts(self) -> dict[str, Any]:
        """Figures for the record. With `bytes_per_token` among them, the log has bits per byte."""


class TokenWindows:
    """Windows of `seq_len + 1` tokens at random offsets. The end of the tokens is held out."""

    def __init__(self, tokens: TokenFile, tokenizer: Tokenizer, config: TrainConfig) -> None:
        self.tokens, self.ids, self.tokenizer, self.config = tokens, tokens.ids, tokenizer, config
        held = min(int(len(tokens) * config.validation_fraction), len(tokens) - config.seq_len - 1)
        self.split = len(tokens) - held if held >= 2 else len(tokens)

    def batch(self, step: int) -> list[MicroBatch]:
        size, length = self.config.batch_size, self.config.seq_len
        offsets = integers(self.config.seed, "batches", size, start=step * size) % np.uint64(self.split - length)
        return self._windows(offsets.tolist(), length)

    def held_out(self) -> list[MicroBatch]:
        """Windows spread evenly over the held-out tokens, with no label in two of them."""
        labels = len(self.ids) - self.split - 1
        if labels < 1:
            return []
        length = min(self.config.seq_len, labels)
        count = min(labels // length, self.config.validation_batches * self.config.batch_size)
        return self._windows([self.split + i * labels // count for i in range(count)], length)

    def facts(self) -> dict[str, Any]:
        entropy = unigram_entropy(self.tokens, self.tokenizer.vocab_size)
        facts = {"tokens": len(self.ids), "held_out": len(self.ids) - self.split, "unigram_entropy": entropy}
        labels = [label for _, labels in self.held_out() for label in labels.ravel().tolist()]
        if labels:
            facts["bytes_per_token"] = len(self.tokenizer.decode_bytes(labels)) / len(labels)
        return facts

    def _windows(self, offsets: Sequence[int], length: int) -> list[MicroBatch]:
        windows = np.array([self.ids[offset : offset + length + 1] for offset in offsets], dtype=np.int64)
        size = self.config.micro_batch_size
        return [(windows[i : i + size, :-1], windows[i : i + size, 1:]) for i in range(0, len(windows), size)]


def unigram_entropy(tokens: TokenFile, vocab_size: int) -> float:
    """The loss, in nats, of the best model that ignores the context."""
    counts = np.zeros(vocab_size, dtype=np.int64)
    for block in tokens._blocks():
        counts += np.bincount(block, minlength=vocab_size)
    shares = counts[counts > 0] / len(tokens)
    return round(float((shares * np.log(1 / shares)).sum()), 6)  # the last digits depend on the maths library
