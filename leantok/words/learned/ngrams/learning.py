"""Learning a table of rows from sentences."""

from __future__ import annotations

import random
from collections.abc import Iterable, Sequence
from itertools import accumulate

import numpy as np

from leantok.words.learned.ngrams.engine import RowEngine
from leantok.words.learned.ngrams.perceptron import Perceptron
from leantok.words.learned.ngrams.table import ROW, WAYS, Array, Rows, keys_of, pack, ways_of
from leantok.words.lexicon.lexicon import Lexicon

UNIT = np.dtype({"names": ["offset", "verdict"], "formats": ["i4", "u1"], "offsets": [4, 15], "itemsize": 16})
CUT = 1  # a unit's verdict
BUCKET_SIZE = 8 * WAYS  # bytes
EPOCHS = 6
STEP = 2  # by which a weight moves
HANDICAP = 32  # by which a gold cut must win


class Examples:
    """Sentences as the perceptron takes them. `keys` are their distinct features; `rows` number them, from 1."""

    def __init__(self, sentences: Iterable[Sequence[str]], dictionary: Lexicon | None, buckets: int) -> None:
        reader = RowEngine(bytes(BUCKET_SIZE), dictionary)
        units, features, gold, starts = bytearray(), bytearray(), bytearray(), [0]
        for tokens in sentences:
            described, found = reader.describe("".join(tokens))
            ends = set(accumulate(map(len, tokens)))
            gold += bytes(verdict == CUT or at in ends for at, verdict in np.frombuffer(described, UNIT).tolist())
            units += described
            features += found
            starts.append(len(gold))
        self.units, self.gold = np.frombuffer(units, np.uint8), np.frombuffer(gold, np.uint8)
        self.starts = np.array(starts, np.int64)
        keys = keys_of(np.frombuffer(features, np.uint32), buckets)
        self.keys, rows, self.counts = np.unique(keys, return_inverse=True, return_counts=True)
        self.rows = (rows + 1).astype(np.int32).reshape(-1, reader.templates)

    def learn(self, chosen: Array, lessons: list[int]) -> Array:
        """The mean weights of each key. Only the keys numbered in `chosen` take part."""
        numbers = np.zeros(len(self.keys) + 1, np.int32)
        numbers[chosen + 1] = np.arange(1, len(chosen) + 1)
        current = np.zeros((len(chosen) + 1, ROW), np.int32)
        lags = np.zeros(current.shape, np.int64)
        perceptron = Perceptron(self.units, numbers[self.rows], self.gold, self.starts, current, lags)
        rng = random.Random(0)
        for _ in range(EPOCHS):
            order = sorted(lessons, key=lambda _: rng.random())  # only `random` is the same in every Python
            perceptron.learn(order, STEP, HANDICAP)
        means = np.zeros((len(self.keys), ROW), np.int32)
        means[chosen] = np.rint(current - lags / (perceptron.tick + 1))[1:]
        return means

    def by_worth(self, weights: Array) -> Array:
        """The numbers of the keys that have any weight: first those that have most, and are met most."""
        worth = np.square(weights, dtype=np.int64).sum(axis=1) * self.counts
        return np.argsort(-worth, kind="stable")[: np.count_nonzero(worth)]


def learn_table(
    sentences: Sequence[Sequence[str]], repeats: Sequence[int], dictionary: Lexicon | None, size: int
) -> bytes:
    """A table of at most `size` bytes. An epoch has each sentence as often as `repeats` says.

    It learns with every feature, keeps the worthiest in each bucket, and learns again with those alone.
    """
    buckets = size // BUCKET_SIZE
    examples = Examples(sentences, dictionary, buckets)
    lessons = np.repeat(np.arange(len(sentences)), repeats).tolist()
    ranked = examples.by_worth(examples.learn(np.arange(len(examples.keys)), lessons))
    kept = ranked[ways_of(examples.keys[ranked]) < WAYS]
    return pack(Rows(examples.keys[kept], examples.learn(kept, lessons)[kept]), buckets)
