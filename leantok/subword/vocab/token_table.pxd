from libc.stdint cimport uint32_t

from leantok._native.buffer cimport Buffer
from leantok.subword.vocab.tokens cimport Tokens


cdef class TokenTable:
    cdef readonly str alphabet
    cdef Buffer arrivals         # the tokens' bytes, in the order in which they were added
    cdef Buffer places           # for each ID, where its bytes are among those
    cdef bytearray kinds
    cdef Tokens tokens           # once sealed; it points into `sections`
    cdef readonly dict sections  # once sealed

    cpdef int add(self, bytes token, int kind, number) except -1
    cdef uint32_t find_spelt(self, spelling) except? 0
