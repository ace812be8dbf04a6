from leantok._native.buffer cimport Buffer
from leantok.bpe.model cimport Tokens


cdef class TokenTable:
    cdef Buffer arrivals  # the tokens' bytes, in the order in which they were added
    cdef Buffer places    # for each ID, where its bytes are among those
    cdef bytearray kinds
    cdef Tokens tokens    # once sealed; it points into `sections`
    cdef dict sections

    cpdef int add(self, bytes token, int kind, number) except -1
