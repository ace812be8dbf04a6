# For the compilers, which build a section in a bytearray.

from libc.stdint cimport uint32_t


cdef inline uint32_t* words(bytearray section) noexcept:
    return <uint32_t*><char*>section


cdef inline bytearray new_words(size_t count):
    """A section of `count` zeros."""
    return bytearray(count * sizeof(uint32_t))


cdef inline size_t table_size(size_t count) noexcept:
    """The least power of two that holds `count`, and at least 8."""
    cdef size_t size = 8
    while size < count:
        size *= 2
    return size
