"""Conversations from a JSON file, as token IDs, and the batches that are cut from them."""

from __future__ import annotations

import os
from array import array
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from leantok.chat.encoding import ChatEncoder
from leantok.corpus.readers.json_records import json_records
from leantok.corpus.readers.sources import Source
from leantok_train.jobs.conversations import read_conversation
from leantok_train.model.backend import IGNORED, MicroBatch
from leantok_train.model.config import TrainConfig
from leantok_train.model.draws import integers


class Examples:
    """The encoded conversations of a file, end to end in one array, each cut to `seq_len + 1` tokens.

    One whose targets all lie past that is left out, and counted in `dropped`; `shortened` counts those that lose some.
    """

    def __init__(self, path: str | os.PathLike[str], tokenizer: Any, seq_len: int) -> None:
        encoder = ChatEncoder(tokenizer)
        ids, is_target = array("I"), bytearray()
        self.bounds = array("q", [0])
        self.modes: Counter[str] = Counter()
        self.dropped = self.shortened = 0

        source = Source.of(os.fspath(path), "json")
        for tokens, mask, mode in json_records(source, lambda record: _encode(encoder, record)):
            kept = bytes(mask[: seq_len + 1]).rstrip(b"\0")
            if not kept:
                self.dropped += 1
                continue
            self.shortened += any(mask[seq_len + 1 :])
            self.modes[mode] += 1
            ids.extend(tokens[: len(kept)])
            is_target += kept
            self.bounds.append(len(ids))
        self.ids = np.frombuffer(ids, dtype=np.uint32)
        self.is_target = np.frombuffer(is_target, dtype=np.bool_)

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def length(self, index: int) -> int:
        """The number of inputs of an example, which is one less than its tokens."""
        return self.bounds[index + 1] - self.bounds[index] - 1

    def micro_batch(self, indices: Sequence[int]) -> MicroBatch:
        """These examples, padded on the right to the longest."""
        shape = len(indices), max(map(self.length, indices))
        # No label follows the padding, so any active ID serves: this one is <|im_start|>.
        inputs, labels = np.full(shape, self.ids[0], dtype=np.int64), np.full(shape, IGNORED, dtype=np.int64)
        for row, index in enumerate(indices):
            start, stop = self.bounds[index], self.bounds[index + 1]
            inputs[row, : stop - start - 1] = self.ids[start : stop - 1]
            np.copyto(
                labels[row, : stop - start - 1], self.ids[start + 1 : stop], where=self.is_target[start + 1 : stop]
            )
        return inputs, labels


def _encode(encoder: ChatEncoder, record: dict[str, Any]) -> tuple[list[int], list[int], str]:
    """The IDs, loss mask and mode of a record."""
    messages, mode = read_conversation(record)
    try:
        ids, mask = encoder.encode(messages, mode)
    except TypeError as error:
        raise ValueError(str(error)) from None
    if not any(mask):
        raise ValueError("the conversation has no assistant message to learn from")
    return ids, mask, mode


class ExampleBatches:
    """Every example once per epoch, in an order drawn for that epoch. The last ones of the file are held out."""

    def __init__(self, examples: Examples, config: TrainConfig) -> None:
        self._examples, self._config = examples, config
        self.longest = max(map(examples.length, range(len(examples))))
        self._count = len(examples) - int(len(examples) * config.validation_fraction)
        self._latest_order: tuple[int, NDArray[np.intp]] | None = None

    def batch(self, step: int) -> list[MicroBatch]:
        """The micro-batches of a step, counted from 0."""
        size = self._config.batch_size
        places = (divmod(position, self._count) for position in range(step * size, (step + 1) * size))
        return self._micro_batches([int(self._order(epoch)[place]) for epoch, place in places])

    def held_out(self) -> list[MicroBatch]:
        """The micro-batches that measure the validation loss."""
        most = self._config.validation_batches * self._config.batch_size
        return self._micro_batches(range(self._count, len(self._examples))[:most])

    def facts(self) -> dict[str, Any]:
        """Figures for the record."""
        examples = self._examples
        return {
            "examples": len(examples),
            "held_out": len(examples) - self._count,
            "dropped": examples.dropped,
            "shortened": examples.shortened,
            "tokens": len(examples.ids),
            "target_tokens": int(examples.is_target.sum()),
        }

    def _order(self, epoch: int) -> NDArray[np.intp]:
        if self._latest_order is None or self._latest_order[0] != epoch:
            keys = integers(self._config.seed, "examples", self._count, start=epoch * self._count)
            self._latest_order = epoch, np.asarray(keys).argsort(kind="stable")
        return self._latest_order[1]

    def _micro_batches(self, indices: Sequence[int]) -> list[MicroBatch]:
        by_length = sorted(indices, key=self._examples.length, reverse=True)  # like lengths need little padding
        size = self._config.micro_batch_size
        return [self._examples.micro_batch(by_length[i : i + size]) for i in range(0, len(by_length), size)]
