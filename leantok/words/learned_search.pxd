# The best segmentation of scored gaps. It earns the score of each gap that it cuts, and of each word that it makes.

from libc.stdint cimport int32_t, int64_t, uint32_t

from leantok.words.learned_gaps cimport CUT, JOINED, Gaps


cdef enum:
    SCORED = 6              # clusters; all longer words share one score


cdef struct Step:           # one for each gap
    int64_t best            # the score of the best segmentation up to here
    int32_t start           # the gap at which its last word starts
    int32_t cut             # the score of a cut here
    int32_t words[SCORED]   # by length - 1, of the word that ends here
    uint32_t row            # for the scorer's own use


cdef inline void search(Gaps gaps, int32_t long_word, Step* steps) noexcept nogil:
    """Set each `best` and `start`, obeying the verdicts."""
    cdef int64_t never = -(<int64_t>1 << 60), score, best, far_best = never
    cdef Py_ssize_t i, length, start, far_start = 0  # `far_start` is the best start for a long word
    cdef Py_ssize_t floor = 0  # no word starts before it
    steps[0].best = 0
    for i in range(1, gaps.count + 1):
        if i - SCORED > floor:
            score = steps[i - SCORED - 1].best
            far_start, far_best = i - SCORED - 1 if score > far_best else far_start, max(score, far_best)
        if gaps.at[i].verdict == JOINED:
            steps[i].best = never
            continue
        start, best = far_start, far_best + long_word
        for length in range(1, min(i - floor, <Py_ssize_t>SCORED) + 1):
            score = steps[i - length].best + steps[i].words[length - 1]
            start, best = i - length if score > best else start, max(score, best)
        if gaps.at[i].verdict == CUT:
            floor, far_start, far_best = i, i, never
        else:
            best += steps[i].cut
        steps[i].best, steps[i].start = best, <int32_t>start
