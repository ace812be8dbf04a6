# BPE by its definition, in O(n log n): merge the pair of lowest rank, the leftmost of equals, until none is left.
# It compiles vocabularies and takes the rare stretches that the lanes cannot.

from libc.stdint cimport int32_t, uint32_t, uint64_t

from leantok._native.buffer cimport Buffer, release, reserve
from leantok.bpe.model cimport NOTHING


cdef struct Merge:
    uint32_t rank  # NOTHING if the two don't merge
    uint32_t product


cdef struct Node:
    uint32_t symbol
    int32_t previous  # -1 before the first
    int32_t next      # the number of symbols after the last
    Merge merge       # with the next


# What `left` and `right` make; they cover the first symbols from `start` up to `stop`.
ctypedef Merge (*Rule)(const void* context, uint32_t left, uint32_t right, int32_t start, int32_t stop) noexcept nogil


cdef struct Heap:  # starts zeroed; its owner calls release_heap
    Buffer window       # for the caller's symbols
    Buffer nodes
    Buffer queue        # a binary heap of rank << 32 | position
    uint32_t last_left  # the last merge that was made
    uint32_t last_right
    uint32_t last_rank


cdef inline void release_heap(Heap* heap) noexcept nogil:
    release(&heap.window)
    release(&heap.nodes)
    release(&heap.queue)


cdef inline void push(uint64_t* queue, size_t size, uint64_t item) noexcept nogil:
    while size and queue[(size - 1) >> 1] > item:
        queue[size] = queue[(size - 1) >> 1]
        size = (size - 1) >> 1
    queue[size] = item


cdef inline uint64_t pop(uint64_t* queue, size_t size) noexcept nogil:
    cdef uint64_t top = queue[0]
    cdef size_t hole = 0, child = 1
    size -= 1
    while child < size:
        child += queue[child + 1] < queue[child]
        if child == size:
            break
        queue[hole] = queue[child]
        hole, child = child, 2 * child + 1
    push(queue, hole, queue[size])
    return top


cdef inline size_t rank_pair(Heap* heap, size_t waiting, int32_t at, int32_t count,
                             Rule rule, const void* context) noexcept nogil:
    """Look at the pair that begins `at` a node, queue it if it merges, and return the queue's new length."""
    cdef Node* nodes = <Node*>heap.nodes.data
    cdef int32_t right = nodes[at].next
    nodes[at].merge.rank = NOTHING
    if right < count:
        nodes[at].merge = rule(context, nodes[at].symbol, nodes[right].symbol, at, nodes[right].next)
    if nodes[at].merge.rank == NOTHING:
        return waiting
    push(<uint64_t*>heap.queue.data, waiting, <uint64_t>nodes[at].merge.rank << 32 | <uint32_t>at)
    return waiting + 1


cdef inline int32_t merge_by_heap(Heap* heap, uint32_t* symbols, int32_t count,
                                  Rule rule, const void* context) except -1 nogil:
    """Merge `symbols` in place, and return how many are left."""
    reserve(&heap.nodes, count * sizeof(Node))
    reserve(&heap.queue, 2 * <size_t>count * sizeof(uint64_t))
    cdef Node* nodes = <Node*>heap.nodes.data
    cdef size_t waiting = 0
    cdef int32_t at, right, left_over = 0
    cdef uint64_t top
    for at in range(count):
        nodes[at].symbol, nodes[at].previous, nodes[at].next = symbols[at], at - 1, at + 1
    for at in range(count):
        waiting = rank_pair(heap, waiting, at, count, rule, context)
    while waiting:
        top = pop(<uint64_t*>heap.queue.data, waiting)
        waiting -= 1
        at = <uint32_t>top
        if nodes[at].merge.rank != top >> 32:  # one of the two has merged since
            continue
        right = nodes[at].next
        heap.last_left, heap.last_right, heap.last_rank = nodes[at].symbol, nodes[right].symbol, top >> 32
        nodes[right].merge.rank = NOTHING
        nodes[at].symbol, nodes[at].next = nodes[at].merge.product, nodes[right].next
        if nodes[at].next < count:
            nodes[nodes[at].next].previous = at
        waiting = rank_pair(heap, waiting, at, count, rule, context)
        if nodes[at].previous >= 0:
            waiting = rank_pair(heap, waiting, nodes[at].previous, count, rule, context)
    at = 0
    while at < count:
        symbols[left_over] = nodes[at].symbol
        left_over += 1
        at = nodes[at].next
    return left_over
