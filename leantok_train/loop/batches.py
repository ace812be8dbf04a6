"""What a step trains on: the interface, and windows of a token file."""

from __future__ import annotations

import math
from array import array
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Protocol

from leantok_train.loop.tally import tally
from leantok_train.model.backend import MicroBatch
from leantok_train.model.config import TrainConfig
from leantok_train.model.draws import integers
from leantok_train.model.native.elementary import log

if TYPE_CHECKING:
    from leantok import Tokenizer
    from leantok.corpus.token_files.reading import TokenFile

_TYPE_CODES = {"uint16": "H", "uint32": "I"}
_BLOCK_BYTES = 1 << 17


class Batches(Protocol):
    """A source of batches. It has no state, so a step's batch is the same for every worker, resume and replay."""

    longest: int  # the most tokens in a sequence

    def batch(self, step: int) -> list[MicroBatch]:
        """The micro-batches of a step, counted from 0."""

    def held_out(self) -> list[MicroBatch]:
        """The micro-batches that measure the validation loss; there may be none."""

    def facts(self) -> dict[str, Any]:
        """Figures for the record. With `bytes_per_token` among them, the log has bits per byte."""


class TokenWindows:
    """Windows of `seq_len + 1` tokens at random offsets. The end of the tokens is held out.

    The file is read, not mapped, so that none of it stays in the process's memory.
    """

    def __init__(self, tokens: TokenFile, tokenizer: Tokenizer, config: TrainConfig) -> None:
        self.tokens, self.tokenizer, self.config, self.longest = tokens, tokenizer, config, config.seq_len
        held = min(int(len(tokens) * config.validation_fraction), len(tokens) - config.seq_len - 1)
        self.split = len(tokens) - held if held >= 2 else len(tokens)

    def batch(self, step: int) -> list[MicroBatch]:
        size, length = self.config.batch_size, self.config.seq_len
        draws = integers(self.config.seed, "batches", size, start=step * size)
        return self._windows([draw % (self.split - length) for draw in draws], length)

    def held_out(self) -> list[MicroBatch]:
        """Windows spread evenly over the held-out tokens, with no label in two of them."""
        labels = len(self.tokens) - self.split - 1
        if labels < 1:
            return []
        length = min(self.config.seq_len, labels)
        count = min(labels // length, self.config.validation_batches * self.config.batch_size)
        return self._windows([self.split + i * labels // count for i in range(count)], length)

    def facts(self) -> dict[str, Any]:
        entropy = unigram_entropy(self.tokens, self.tokenizer.vocab_size)
        facts = {"tokens": len(self.tokens), "held_out": len(self.tokens) - self.split, "unigram_entropy": entropy}
        if labels := [label for _, labels in self.held_out() for label in flat(labels)]:
            facts["bytes_per_token"] = len(self.tokenizer.decode_bytes(labels)) / len(labels)
        return facts

    def _windows(self, offsets: Sequence[int], length: int) -> list[MicroBatch]:
        windows = [array(_TYPE_CODES[self.tokens.dtype]) for _ in offsets]
        with open(self.tokens.path, "rb") as file:
            for offset, window in zip(offsets, windows, strict=True):
                file.seek(offset * window.itemsize)
                window.frombytes(file.read((length + 1) * window.itemsize))
                if len(window) <= length:
                    raise ValueError(f"{self.tokens.path} was cut short while it was being trained on")
        size = self.config.micro_batch_size
        groups = (windows[i : i + size] for i in range(0, len(windows), size))
        return [(_matrix([row[:-1] for row in rows]), _matrix([row[1:] for row in rows])) for rows in groups]


def flat(side: Any) -> Sequence[int]:
    """The IDs or the labels of a micro-batch, row after row."""
    return memoryview(side).cast("B").cast("q")


def count_ids(tokens: TokenFile, vocab_size: int) -> Sequence[int]:
    """How often each ID occurs. One that is past the vocabulary is a ValueError."""
    code = _TYPE_CODES[tokens.dtype]
    counts, id_bytes, done = bytearray(vocab_size * array("Q").itemsize), array(code).itemsize, 0
    with open(tokens.path, "rb") as file:
        while block := file.read(_BLOCK_BYTES):
            if (counted := tally(block, id_bytes, counts)) < len(block) // id_bytes:
                place, token = f"{tokens.path}, token {done + counted:,}", array(code, block)[counted]
                raise ValueError(f"{place}: ID {token} is past the vocabulary of {vocab_size:,} tokens")
            done += counted
    return memoryview(counts).cast("Q")


def unigram_entropy(tokens: TokenFile, vocab_size: int) -> float:
    """The loss, in nats, of the best model that ignores the context."""
    shares = (count / len(tokens) for count in count_ids(tokens, vocab_size) if count)
    return round(math.fsum(share * log(1 / share) for share in shares), 6)


def _matrix(rows: Sequence[Sequence[int]]) -> memoryview:
    ids = array("q", [token for row in rows for token in row])
    return memoryview(ids).cast("B").cast("q", (len(rows), len(rows[0])))
