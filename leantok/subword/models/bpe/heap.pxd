from libc.stdint cimport int32_t, uint32_t

from leantok._native.buffer cimport Buffer


cdef struct Merge:
    uint32_t rank  # NOTHING if the two don't merge
    uint32_t product


# What `left` and `right` make; they cover the first symbols from `start` up to `stop`.
ctypedef Merge (*Rule)(const void* context, uint32_t left, uint32_t right, int32_t start, int32_t stop) noexcept nogil


cdef struct Heap:  # starts zeroed; its owner calls release_heap
    Buffer window       # for the caller's symbols
    Buffer nodes
    Buffer queue        # a binary heap of Candidates
    uint32_t last_left  # the last merge that was made
    uint32_t last_right
    uint32_t last_rank


# Merges `symbols` in place, and returns how many are left.
cdef int32_t merge_by_heap(Heap* heap, uint32_t* symbols, int32_t count,
                           Rule rule, const void* context) except -1 nogil


cdef void release_heap(Heap* heap) noexcept nogil
