"""Random numbers that are a pure function of a seed, a stream's name and a position.

There is no state to save in a checkpoint or to share between workers. Everything comes from Philox's raw integers,
which NumPy promises never to change, and none of it from a maths library.
"""

from __future__ import annotations

import hashlib
import math

import numpy as np
from numpy.typing import NDArray

_PER_COUNTER = 4  # Philox gives four integers for each value of its counter
_LANE = 2**16


def integers(seed: int, stream: str, count: int, start: int = 0) -> NDArray[np.uint64]:
    """The 64-bit integers at positions `start` to `start + count` of a stream."""
    key = int.from_bytes(hashlib.sha256(f"{seed}:{stream}".encode()).digest()[:16], "little")
    counter, skip = divmod(start, _PER_COUNTER)
    return np.random.Philox(key=key, counter=counter).random_raw(skip + count)[skip:]


def bell_curve(seed: int, stream: str, count: int, std: float) -> NDArray[np.float32]:
    """Nearly normal values with mean 0: each is the sum of an integer's four 16-bit lanes, centred and scaled."""
    lanes = integers(seed, stream, count).view(np.uint16)
    sums = lanes[0::4].astype(np.float32)  # exact: float32 holds 24 bits
    for lane in (1, 2, 3):
        sums += lanes[lane::4]
    sums -= np.float32(2 * (_LANE - 1))
    sums *= np.float32(std / math.sqrt((_LANE**2 - 1) / 3))
    return sums
