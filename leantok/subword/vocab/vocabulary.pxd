from cpython.object cimport PyObject
from libc.stdint cimport uint8_t, uint16_t, uint32_t

from leantok.subword.vocab.tokens cimport Tokens

ctypedef fused id_t:  # IDs are kept in 16 bits where they fit
    uint16_t
    uint32_t

cdef enum:
    SHARED_INTEGERS = 1 << 16


cdef struct Integers:  # the ints of IDs that have been returned, by their low 16 bits, so that a list allocates few
    PyObject* objects[SHARED_INTEGERS]
    uint8_t high_halves[SHARED_INTEGERS]  # an ID has 21 bits


cdef class Vocabulary:
    cdef Tokens tokens
    cdef readonly str alphabet
    cdef readonly object tables  # a mapped Tables, or a compiler's dict
    cdef readonly dict sections  # name: memoryview, for those that the tokens and their model use
    cdef Integers* integers      # NULL until a list is asked for

    cdef const void* section(self, str name, size_t itemsize, size_t* count) except? NULL
    cdef int require(self, bint condition, str what) except -1
    cdef list to_list(self, const void* ids, Py_ssize_t count, int itemsize)


cdef inline bint is_power_of_two(size_t count) noexcept:
    return 0 < count <= 1 << 30 and count & (count - 1) == 0
