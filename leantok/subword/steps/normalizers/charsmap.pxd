cimport cython
from libc.stdint cimport uint8_t, uint32_t


cdef struct Rule:  # one that matches at some place
    Py_ssize_t size  # of the text that it replaces; 0 if no rule matches
    const uint8_t* replacement
    Py_ssize_t replacement_size


@cython.final
cdef class CharsMap:
    cdef object owner                 # a memoryview of the table
    cdef const uint8_t* units         # a double array of 32-bit units, not always aligned
    cdef size_t unit_count
    cdef const uint8_t* replacements  # valid UTF-8, with a zero after each
    cdef size_t replacements_size
    cdef uint8_t openers[0x10000 >> 3]  # a bit for each code point below U+10000 that some rule begins with
    cdef bint keeps_ascii               # no rule begins with printable ASCII, unless another kind of byte follows

    # The offset of the first character from `start` on at which a rule matches, or `stop`. A rule may go on to `size`.
    cdef Py_ssize_t next_match(self, const uint8_t* text, Py_ssize_t start, Py_ssize_t stop,
                               Py_ssize_t size) noexcept nogil
    # The shortest or the longest rule that `text` begins with.
    cdef Rule match(self, const uint8_t* text, Py_ssize_t size, bint longest) noexcept nogil
