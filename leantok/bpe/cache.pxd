from libc.stdint cimport uint8_t, uint32_t, uint64_t

from leantok._native.buffer cimport Buffer
from leantok.bpe.lanes cimport Merger, Piece
from leantok.bpe.model cimport Model

cdef enum:
    WINDOW = 1024  # the most chunks in one call
    ID_BYTES = 16


cdef struct Key:
    uint64_t low   # a chunk of up to 15 bytes, padded with zeros,
    uint64_t high  # salted, then its length in four bits; in an entry, the top four count its IDs' pairs of bytes


cdef struct Entry:
    Key key
    uint8_t ids[ID_BYTES]


cdef struct Miss:
    uint32_t chunk
    uint32_t found_before  # bytes of `found` that come before its IDs


cdef struct Lookup:  # of a miss in the vocabulary
    uint64_t hashed
    uint32_t miss
    uint32_t guess  # the first ID that the index offers


cdef class ChunkCache:
    cdef const Model* model
    cdef int itemsize              # of an ID, in bytes
    cdef void* block               # the allocation behind `entries`
    cdef Entry* entries            # direct-mapped: a new chunk takes the place of the old
    cdef size_t capacity
    cdef size_t missed             # chunks, in all

    cdef Key keys[WINDOW]          # for each chunk of one call
    cdef Entry* places[WINDOW]
    cdef uint8_t found[(WINDOW + 1) * ID_BYTES]  # the IDs of the hits
    cdef Miss misses[WINDOW + 1]
    cdef Lookup lookups[WINDOW]
    cdef uint32_t tokens[WINDOW]   # for each miss, the one token that it is, or NOTHING
    cdef Piece pieces[WINDOW]      # the other misses
    cdef Buffer symbols            # theirs
    cdef Buffer filtered           # a chunk without the bytes that the vocabulary lacks
    cdef Merger merger

    cdef int open(self, const Model* model, int itemsize) except -1
    cdef void shrink(self, size_t limit) noexcept nogil
    cdef int encode(self, const uint8_t* text, Py_ssize_t size, Py_ssize_t start,
                    const Py_ssize_t* ends, Py_ssize_t count, Buffer* out) except -1 nogil
