"""Choosing the next token from its logits.

The answers are those of sorting the tokens, likeliest first and equal ones by index, and adding up their chances. But
sorting would cost more than a small model does, so `cut_at` selects. Chances are whole numbers, whose sum has no order.
"""

from libc.float cimport FLT_MAX
from libc.math cimport ceil, isfinite
from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memcpy

from leantok_train.model.native.bodies cimport chosen_bodies, floats_of

cdef double CERTAIN = 4294967295.0  # the likeliest token's mass

cdef struct Candidate:
    float logit
    uint32_t index
    uint32_t mass


def likeliest(logits):
    """The index of the first of the largest logits."""
    cdef Py_ssize_t count = len(logits), best = 0, i
    cdef const float* values = floats_of(logits, count, False)
    for i in range(count):
        if not isfinite(values[i]):
            raise ValueError(f"the model gave a logit of {values[i]}; its weights are damaged")
        if values[i] > values[best]:
            best = i
    return best


def drawn(logits, double temperature, Py_ssize_t top_k, double top_p, double draw):
    """The index at `draw`, from 0 to 1, among the `top_k` likeliest (0 for all) and the fewest that reach `top_p`."""
    cdef Py_ssize_t count = len(logits), i
    cdef const float* values = floats_of(logits, count, False)
    cdef float peak = values[<Py_ssize_t>likeliest(logits)]
    cdef bytearray room = bytearray(count * (sizeof(Candidate) + sizeof(float)))
    cdef Candidate* candidates = <Candidate*><char*>room
    cdef float* chances = <float*>(candidates + count)

    memcpy(chances, values, count * sizeof(float))
    chosen_bodies().exponentials(chances, count, peak, <float>min(1 / temperature, <double>FLT_MAX))
    for i in range(count):
        candidates[i] = Candidate(values[i], <uint32_t>i, 1)
    if 0 < top_k < count:
        count = cut_at(candidates, count, top_k)
    for i in range(count):
        candidates[i].mass = <uint32_t>(chances[candidates[i].index] * CERTAIN)
    if top_p < 1:
        count = cut_at(candidates, count, share_of(candidates, count, top_p))
    return candidates[cut_at(candidates, count, share_of(candidates, count, draw)) - 1].index


cdef uint64_t share_of(const Candidate* candidates, Py_ssize_t count, double share) noexcept nogil:
    cdef uint64_t total = 0
    cdef Py_ssize_t i
    for i in range(count):
        total += candidates[i].mass
    return min(total, <uint64_t>max(1.0, ceil(share * total)))


cdef Py_ssize_t cut_at(Candidate* candidates, Py_ssize_t count, uint64_t mass) noexcept nogil:
    """Quickselect: move the fewest likeliest that reach `mass` to the front, the least likely last, and count them."""
    cdef Py_ssize_t low = 0, high = count, place, i
    cdef uint64_t before
    cdef Candidate pivot, other
    cdef bint comes_first
    while True:
        pivot = candidates[(low + high) // 2]
        candidates[(low + high) // 2] = candidates[high - 1]
        place = low
        before = 0
        for i in range(low, high - 1):  # it swaps either way: a branch here would be guessed wrong half the time
            other = candidates[i]
            comes_first = (other.logit > pivot.logit) | ((other.logit == pivot.logit) & (other.index < pivot.index))
            candidates[i] = candidates[place]
            candidates[place] = other
            before += <uint64_t>other.mass * comes_first
            place += comes_first
        candidates[high - 1] = candidates[place]
        candidates[place] = pivot
        if mass <= before:
            high = place
        elif mass <= before + pivot.mass:
            return place + 1
        else:
            mass -= before + pivot.mass
            low = place + 1
