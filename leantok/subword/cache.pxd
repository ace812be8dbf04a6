from libc.stdint cimport uint8_t, uint32_t, uint64_t

from leantok._native.buffer cimport Buffer
from leantok.subword.models.model cimport MAX_CHUNKS, Chunk, Model, Scratch

cdef enum:
    ID_BYTES = 16  # the room for IDs in an entry


cdef struct Key:  # a chunk of up to 15 bytes, padded with zeros
    uint64_t low   # its first eight bytes
    uint64_t high  # the next seven, salted; then four bits of length; then, in an entry, four for the size of its IDs


cdef struct Entry:
    Key key
    uint8_t ids[ID_BYTES]


cdef struct Miss:
    uint32_t chunk
    uint32_t found_before  # bytes of `found` that come before its IDs


cdef struct Window:  # up to MAX_CHUNKS chunks of a text, in order; none is empty
    const uint8_t* text
    Py_ssize_t size
    const Py_ssize_t* starts
    const Py_ssize_t* ends
    Py_ssize_t count


cdef class ChunkCache:
    cdef Model model
    cdef Scratch scratch  # the model's
    cdef int itemsize     # of an ID, in bytes
    cdef void* block      # the allocation behind `entries`
    cdef Entry* entries   # each chunk has one place; the one that it displaces moves next door
    cdef size_t capacity
    cdef size_t missed    # chunks, in all

    cdef Key keys[MAX_CHUNKS]       # for each chunk of one window
    cdef Entry* places[MAX_CHUNKS]
    cdef uint8_t found[(MAX_CHUNKS + 1) * ID_BYTES]  # the IDs of the hits
    cdef Miss misses[MAX_CHUNKS + 1]
    cdef Chunk chunks[MAX_CHUNKS]   # for each miss
    cdef Buffer ids                 # theirs

    cdef void shrink(self, size_t limit) noexcept nogil
    cdef int encode(self, const Window* window, Buffer* out) except -1 nogil
