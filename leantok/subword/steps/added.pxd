from libc.stdint cimport uint8_t, uint32_t

from leantok._native.bitset cimport BYTE_PAIRS_SIZE

cdef enum:
    FEW = 4


cdef struct Spelling:
    const uint8_t* text
    Py_ssize_t size
    uint32_t token
    bint lstrip
    bint rstrip
    bint single_word


cdef struct Match:  # starts zeroed; each search goes on from the last
    Py_ssize_t start   # with the white space that the token takes
    Py_ssize_t stop
    Py_ssize_t resume  # the end of the spelling itself
    uint32_t token


cdef class Matcher:
    cdef list texts            # keeps the spellings alive
    cdef Spelling* spellings   # sorted
    cdef Py_ssize_t count
    cdef uint8_t pairs[BYTE_PAIRS_SIZE]  # a bit for each two bytes that a spelling may begin with
    cdef int first_count  # of the different bytes that spellings begin with
    cdef uint8_t first_bytes[FEW]  # those, over and over, if there are no more
    cdef bint spaces_are_marks

    cdef bint find(self, const uint8_t* text, Py_ssize_t size, Match* match) noexcept nogil
