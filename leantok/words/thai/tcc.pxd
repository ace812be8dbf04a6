# Thai Character Clusters, by a transducer that tables/thai_clusters.py compiles from the rules. Each character costs
# one table look-up and no branch; the transducer reports a boundary at most LAG characters after passing it.

from libc.stdint cimport uint8_t, uint16_t, uint32_t

from leantok._native.text cimport char_t


cdef enum:
    LAG = 8
    THAI_BLOCK = 0x0E00
    OTHER = 128         # in `classes`, after the Thai block: any other character, and then "|"
    END_OF_TEXT = 130


cdef struct ClusterScan:
    const uint8_t* classes
    const uint16_t* targets  # by state + class: the next state
    const uint8_t* found    # likewise: the boundaries that are now certain, counted as in `boundaries`
    size_t state
    uint32_t boundaries     # bit i: a cluster ends i characters before `position`
    Py_ssize_t position     # characters read


cdef ClusterScan start_clusters(bint classic) noexcept nogil


cdef inline void read_character(ClusterScan* scan, uint32_t character) noexcept nogil:
    cdef size_t kind = scan.classes[min(character - THAI_BLOCK, <uint32_t>OTHER) + (character == c'|')]
    scan.boundaries = scan.boundaries << 1 | scan.found[scan.state + kind]
    scan.state = (scan.targets + kind)[scan.state]  # the next character waits for this one load alone


cdef inline Py_ssize_t mark_clusters(
    ClusterScan* scan, const char_t* text, Py_ssize_t length, Py_ssize_t until, uint8_t* marks
) noexcept nogil:
    """Read on to `until`, and return how many `marks` are now set: 1 where a cluster ends, else 0.

    `marks` needs room for `min(until + 1, length) + 1`. Once all `length + 1` are set, the scan is over.
    """
    # The rules take a final newline for the end of the text.
    cdef Py_ssize_t i, stop = length - (length > 0 and text[length - 1] == 10)
    cdef ClusterScan local = scan[0]  # a store to `marks` cannot change it, so it stays in registers
    until = min(until, stop)
    for i in range(local.position, min(until, <Py_ssize_t>LAG - 1)):
        read_character(&local, text[i])
    for i in range(max(local.position, <Py_ssize_t>LAG - 1), until):
        read_character(&local, text[i])
        marks[i + 1 - LAG] = local.boundaries >> LAG & 1
    local.position = until
    scan[0] = local
    if until < stop:
        return max(until + 1 - LAG, 0)
    cdef uint32_t boundaries = local.boundaries | local.found[local.state + local.classes[END_OF_TEXT]] >> 1
    for i in range(max(stop + 1 - LAG, 0), stop + 1):
        marks[i] = boundaries >> (stop - i) & 1
    marks[length] = length > 0
    return length + 1
