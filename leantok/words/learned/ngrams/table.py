"""Packing the entries of a table of rows. `rows.pyx` reads them in place."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

ROW, WAYS = 7, 4
CHECK_BITS, WEIGHT_BITS = 15, 7
LARGEST = (1 << WEIGHT_BITS - 1) - 1
SHIFTS = WEIGHT_BITS * np.arange(ROW)
CHECK_SHIFT = WEIGHT_BITS * ROW

Array = NDArray[Any]


class Rows(NamedTuple):
    """A key is all that a table knows of a feature: its bucket, and then its check."""

    keys: Array
    weights: Array  # ROW for each key


def keys_of(features: Array, buckets: int) -> Array:
    return features.astype(np.int64) * buckets >> 32 - CHECK_BITS


def ways_of(keys: Array) -> Array:
    """For each key, how many before it have the same bucket."""
    order = np.argsort(keys >> CHECK_BITS, kind="stable")
    buckets = keys[order] >> CHECK_BITS
    ways = np.empty_like(order)
    ways[order] = np.arange(len(keys)) - np.searchsorted(buckets, buckets)
    return ways


def pack(rows: Rows, buckets: int) -> bytes:
    """A table of `rows`, of which no bucket has more than WAYS. It keeps their order inside each bucket."""
    fields = rows.weights.clip(-LARGEST, LARGEST).astype(np.int64) & (1 << WEIGHT_BITS) - 1
    packed = np.bitwise_or.reduce(fields << SHIFTS, axis=1) | rows.keys << CHECK_SHIFT  # the bucket is shifted out
    entries = np.zeros((buckets, WAYS), "<i8")
    homes, ways = rows.keys >> CHECK_BITS, ways_of(rows.keys)
    entries[homes[ways == 0]] = packed[ways == 0, None]  # a spare way left at 0 would hide an entry whose check is 0
    entries[homes, ways] = packed
    return entries.tobytes()
