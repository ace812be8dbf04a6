from cpython.object cimport PyObject
from libc.stdint cimport uint16_t, uint32_t

from leantok.bpe.model cimport Model

ctypedef fused id_t:  # IDs are kept in 16 bits where they fit
    uint16_t
    uint32_t


cdef class Vocabulary:
    cdef Model model
    cdef object tables           # a mapped Tables, or the compiler's dict
    cdef readonly dict sections  # name: memoryview
    cdef PyObject** integers     # the int of each ID that has been returned, so that a list allocates none

    cdef const void* section(self, str name, size_t itemsize, size_t* count) except? NULL
    cdef int require(self, bint condition, str what) except -1
    cdef list to_list(self, const void* ids, Py_ssize_t count, int itemsize)
