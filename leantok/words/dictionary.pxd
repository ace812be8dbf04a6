from leantok.words.automaton cimport Automaton


cdef class Dictionary:
    cdef Automaton automaton    # points into `tables`
    cdef object tables
    cdef double* logarithms     # owns `automaton.log_frequencies`
    cdef Py_ssize_t count       # words
    cdef Py_ssize_t longest     # no word is longer
    cdef object total           # the sum of the frequencies as they were listed, repeated words too
