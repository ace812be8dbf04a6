from leantok.words.automaton cimport Automaton

cdef extern from "Python.h":
    Py_buffer* PyMemoryView_GET_BUFFER(object view)


cdef class Dictionary:
    cdef Automaton automaton    # points into `_tables`
    cdef readonly object _tables
    cdef double* logarithms     # owns `automaton.log_frequencies`
    cdef void* thai_openings    # owned; NULL until newmm first uses the dictionary
    cdef Py_ssize_t count       # words
    cdef Py_ssize_t prefix_count  # different beginnings of words; it bounds a listing of a damaged file
    cdef Py_ssize_t longest     # no word is longer
    cdef object total           # the sum of the frequencies as they were listed, repeated words too


cdef inline const void* address(object section) noexcept:
    """Where a memoryview of a section begins."""
    return PyMemoryView_GET_BUFFER(section).buf
