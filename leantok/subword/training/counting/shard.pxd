# One part of a ChunkTable: a hash table of chunks and counts over one growing arena. It is the hash table for keys
# that are strings of bytes; `bpe/pairs.pxd` has the one for numbers.

from cpython.pythread cimport PyThread_type_lock
from libc.stdint cimport uint8_t, uint32_t, uint64_t

from leantok._native.buffer cimport Buffer

cdef enum:
    COUNT_SIZE = 3  # bytes of an entry before its size
    SLOT_SIZE = 5   # a tag and an offset


cdef struct Shard:
    PyThread_type_lock lock  # only ever awaited without the GIL, which its holder needs to raise an error
    Buffer entries           # each a count, a varint size and the chunk; only the counts ever change
    Buffer large_counts      # of 64 bits: an entry whose count would not fit has an index into these
    uint32_t* offsets        # open addressing: where each slot's entry is
    uint8_t* tags            # 0 for a free slot, else seven bits of the hash; in the allocation of `offsets`
    size_t slots
    size_t chunks


cdef struct Waiting:  # a chunk that is not empty, on its way to its shard
    const uint8_t* chunk
    uint64_t count
    uint32_t size
    uint32_t hash


# The caller of each holds the shard's lock.
cdef int add_waiting(Shard* shard, const Waiting* waiting, int length) except -1 nogil
cdef uint64_t count_of(const Shard* shard, const Waiting* wanted) noexcept nogil
cdef Py_ssize_t copy_entry(const Shard* shard, size_t offset, Buffer* block) except -1 nogil
cdef int sort_entries(const Shard* shard, Buffer* order) except -1 nogil
cdef void drop_index(Shard* shard) noexcept nogil
cdef void drop_entries(Shard* shard) noexcept nogil
