from leantok.words.lexicon.automaton cimport Automaton

ctypedef void (*Tabulate)(void* table, const Automaton* automaton) noexcept nogil


cdef class Dictionary:
    cdef Automaton automaton    # points into `tables`
    cdef readonly object tables
    cdef double* logarithms     # owns `automaton.log_frequencies`
    cdef dict derived           # what `derived_table` has made, by name
    cdef Py_ssize_t count       # words
    cdef Py_ssize_t prefix_count  # different beginnings of words; it bounds a listing of a damaged file
    cdef Py_ssize_t longest     # no word is longer
    cdef object total           # the sum of the frequencies as they were listed, repeated words too

    cdef const void* derived_table(self, str name, size_t size, Tabulate fill) except NULL
