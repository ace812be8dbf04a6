"""Counting the IDs of a token file."""

from libc.stdint cimport uint16_t, uint32_t, uint64_t


def tally(bytes ids not None, Py_ssize_t id_bytes, bytearray counts not None):
    """Add `ids`, of 2 or 4 bytes each, to their 64-bit `counts`, up to the first that has none. Returns how many."""
    cdef const char* data = ids
    cdef uint64_t* totals = <uint64_t*><char*>counts
    cdef size_t known = len(counts) // sizeof(uint64_t), token
    cdef Py_ssize_t count = len(ids) // (2 if id_bytes == 2 else 4), i
    for i in range(count):
        token = (<const uint16_t*>data)[i] if id_bytes == 2 else (<const uint32_t*>data)[i]
        if token >= known:
            return i
        totals[token] += 1
    return count
