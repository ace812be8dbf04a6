# A set of small numbers: number `i` is bit `i % 8` of byte `i // 8`.

from libc.stdint cimport uint8_t

cdef enum:
    BYTE_PAIRS_SIZE = 1 << 13  # bytes of a set that has a bit for each pair of bytes


cdef inline bint has_bit(const uint8_t* bits, size_t i) noexcept nogil:
    return bits[i >> 3] >> (i & 7) & 1


cdef inline void set_bit(uint8_t* bits, size_t i) noexcept nogil:
    bits[i >> 3] |= 1 << (i & 7)


cdef inline size_t byte_pair(uint8_t first, uint8_t second) noexcept nogil:
    return first << 8 | second
