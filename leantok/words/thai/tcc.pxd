# Thai Character Clusters, by a transducer that tables/thai_clusters.py compiles from the rules. Each character costs
# one table look-up and no branch; the transducer reports a boundary at most LAG characters after passing it.

from libc.stdint cimport uint8_t, uint16_t, uint32_t

from leantok._native.text cimport char_t


cdef enum:
    LAG = 8
    OTHER = 0x0E80      # in `classes`, which goes by code point: any character past the Thai block
    END_OF_TEXT = 0x0E81


cdef struct ClusterScan:
    const uint8_t* classes
    const uint16_t* targets  # by state + class: the next state
    const uint8_t* found    # likewise: the boundaries that are now certain, counted as in `boundaries`
    size_t state
    uint32_t boundaries     # bit i: a cluster ends i characters before `position`
    Py_ssize_t position     # characters read


cdef ClusterScan start_clusters(bint classic) noexcept nogil


cdef Py_ssize_t mark_clusters(
    ClusterScan* scan, const char_t* text, Py_ssize_t length, Py_ssize_t until, uint8_t* marks
) noexcept nogil
