"""The best segmentation of scored gaps. It earns the score of each gap that it cuts, and of each word that it makes."""

from leantok.words.learned.gaps cimport CUT, JOINED

cdef int64_t NEVER = -(<int64_t>1 << 60)  # the score of what is forbidden; far from overflowing


cdef struct Choice:         # of where a word starts
    int64_t score
    Py_ssize_t start


cdef void search(Gaps gaps, int32_t long_word, Step* steps) noexcept nogil:
    """Viterbi: set each step's `best` and `start`, obeying the verdicts. `long_word` is the score past SCORED."""
    cdef Py_ssize_t i, length, start
    cdef Py_ssize_t floor = 0               # the last forced cut; no word starts before it
    cdef Choice far = Choice(NEVER, 0)      # the best start for a long word
    cdef Choice best
    steps[0].best = 0
    for i in range(1, gaps.count + 1):
        start = i - SCORED - 1
        if start >= floor:
            far = better(far, steps[start].best, start)
        if gaps.at[i].verdict == JOINED:
            steps[i].best = NEVER
            continue
        best = Choice(far.score + long_word, far.start)
        for length in range(1, min(i - floor, <Py_ssize_t>SCORED) + 1):
            best = better(best, steps[i - length].best + steps[i].words[length - 1], i - length)
        if gaps.at[i].verdict == CUT:
            floor = i
            far = Choice(NEVER, i)
        else:
            best.score += steps[i].cut
        steps[i].best = best.score
        steps[i].start = <int32_t>best.start


cdef inline Choice better(Choice old, int64_t score, Py_ssize_t start) noexcept nogil:
    """The old choice wins a tie. Each field is picked by itself, which compiles to moves and not to a branch."""
    return Choice(max(score, old.score), start if score > old.score else old.start)
