# Thai Character Clusters, by a transducer that tables/thai_clusters.py compiles from the rules. Each character costs
# one table look-up and no branch; the transducer reports a boundary at most LAG characters after passing it.

from libc.stdint cimport uint8_t, uint32_t

from leantok._native.text cimport char_t


cdef enum:
    LAG = 8
    THAI_BLOCK = 0x0E00
    END_OF_TEXT = 130   # in `classes`, after the Thai block, "any other character" and "|"


cdef struct ClusterScan:
    const uint8_t* classes
    const uint32_t* moves   # by state + class: the next state, and above bit 16 the boundaries now certain
    uint32_t state
    uint32_t boundaries     # bit i: a cluster ends i characters before `position`
    Py_ssize_t position     # characters read


cdef ClusterScan start_clusters(bint classic) noexcept nogil


cdef inline Py_ssize_t mark_clusters(
    ClusterScan* scan, const char_t* text, Py_ssize_t length, Py_ssize_t until, uint8_t* marks
) noexcept nogil:
    """Read on to `until`, and return how many `marks` are now set: 1 where a cluster ends, else 0.

    `marks` needs room for `min(until + 1, length) + 1`. Once all `length + 1` are set, the scan is over.
    """
    # The rules take a final newline for the end of the text.
    cdef Py_ssize_t i, stop = length - (length > 0 and text[length - 1] == 10)
    cdef const uint8_t* classes = scan.classes
    cdef const uint32_t* moves = scan.moves
    cdef uint32_t move, state = scan.state, boundaries = scan.boundaries
    until = min(until, stop)
    for i in range(scan.position, until):
        move = moves[state + classes[min(<uint32_t>text[i] - THAI_BLOCK, <uint32_t>128) + (text[i] == 124)]]
        state = move & 0xFFFF
        boundaries = boundaries << 1 | move >> 16
        if i + 1 >= LAG:
            marks[i + 1 - LAG] = boundaries >> LAG & 1
    scan.state, scan.boundaries, scan.position = state, boundaries, until
    if until < stop:
        return max(until + 1 - LAG, 0)
    boundaries |= moves[state + classes[END_OF_TEXT]] >> 17
    for i in range(max(stop + 1 - LAG, 0), stop + 1):
        marks[i] = boundaries >> (stop - i) & 1
    marks[length] = length > 0
    return length + 1
