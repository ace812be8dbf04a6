"""The best segmentation of scored units: Viterbi over two states, a gap that is cut and one that is not."""

from libc.stdint cimport int64_t

from leantok.words.learned.ngrams.units cimport CUT, FREE

cdef int64_t FORBIDDEN = <int64_t>1 << 40  # more than any text's score


cdef void decode(const int32_t* scores, Units units, uint8_t* cuts) noexcept nogil:
    # `lead` is by how much the best path that cuts a gap beats the best that does not; nothing else matters later.
    # On the way forward, bit `c` of cuts[i] says whether gap i - 1 is cut, given that gap i is in state `c`.
    cdef int64_t as_single, lead = FORBIDDEN
    cdef Py_ssize_t i
    for i in range(1, units.count + 1):
        as_single = lead + scores[2 * i - 1]
        cuts[i] = (lead > 0) | (as_single > 0) << 1
        lead = max(as_single, 0) - max(lead, 0) + scores[2 * i]
        if units.at[i].verdict != FREE:
            lead = FORBIDDEN if units.at[i].verdict == CUT else -FORBIDDEN
    cdef uint8_t before, state = 1
    for i in range(units.count, 0, -1):
        before = cuts[i] >> state & 1
        cuts[i] = state
        state = before
    cuts[0] = 1
