"""Random numbers that are a pure function of a seed, a stream's name and a position.

There is no state to save in a checkpoint or to share between workers. Everything comes from Philox's raw integers, and
none of it from a maths library.
"""

from __future__ import annotations

import hashlib
import math
from array import array

from leantok_train.model.philox import raw_integers, summed_parts

_PART = 2**16


def integers(seed: int, stream: str, count: int, start: int = 0) -> array[int]:
    """The 64-bit integers at positions `start` to `start + count` of a stream."""
    return array("Q", raw_integers(_key(seed, stream), start, count))


def bell_curve(seed: int, stream: str, count: int, std: float) -> memoryview:
    """Nearly normal values with mean 0: each is the sum of an integer's four 16-bit parts, centred and scaled."""
    values = summed_parts(_key(seed, stream), std / math.sqrt((_PART**2 - 1) / 3), count)
    return memoryview(values).cast("f")  # type: ignore[return-value]


def _key(seed: int, stream: str) -> bytes:
    return hashlib.sha256(f"{seed}:{stream}".encode()).digest()[:16]
