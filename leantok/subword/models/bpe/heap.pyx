"""BPE by its definition, in O(n log n): merge the pair of lowest rank, the leftmost of equals, until none is left.

It compiles vocabularies, encodes by score, and takes the rare stretches that the lanes cannot.
"""

from libc.stdint cimport uint64_t

from leantok._native.buffer cimport release, reserve
from leantok._native.heap cimport heap_pop, heap_push
from leantok.subword.vocab.tokens cimport NOTHING


cdef struct Node:
    uint32_t symbol
    int32_t previous  # -1 before the first
    int32_t next      # the number of symbols after the last
    Merge merge       # with the next


ctypedef uint64_t Candidate  # a rank in the high half and a position in the low, so that the smallest merges next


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
    cdef Candidate candidate = (<uint64_t>nodes[at].merge.rank << 32) | <uint32_t>at
    heap_push(<uint64_t*>heap.queue.data, waiting, candidate)
    return waiting + 1


cdef inline void join_nodes(Heap* heap, int32_t at, int32_t count) noexcept nogil:
    cdef Node* nodes = <Node*>heap.nodes.data
    cdef Node* left = nodes + at
    cdef Node* right = nodes + left.next
    heap.last_left = left.symbol
    heap.last_right = right.symbol
    heap.last_rank = left.merge.rank
    right.merge.rank = NOTHING
    left.symbol = left.merge.product
    left.next = right.next
    if left.next < count:
        nodes[left.next].previous = at


cdef int32_t merge_by_heap(Heap* heap, uint32_t* symbols, int32_t count,
                           Rule rule, const void* context) except -1 nogil:
    reserve(&heap.nodes, count * sizeof(Node))
    reserve(&heap.queue, 2 * <size_t>count * sizeof(Candidate))
    cdef Node* nodes = <Node*>heap.nodes.data
    cdef size_t waiting = 0
    cdef int32_t at, left_over = 0
    cdef Candidate best
    for at in range(count):
        nodes[at].symbol = symbols[at]
        nodes[at].previous = at - 1
        nodes[at].next = at + 1
    for at in range(count):
        waiting = rank_pair(heap, waiting, at, count, rule, context)
    while waiting:
        best = heap_pop(<uint64_t*>heap.queue.data, waiting)
        waiting -= 1
        at = <uint32_t>best
        if nodes[at].merge.rank != best >> 32:  # one of the two has merged since
            continue
        join_nodes(heap, at, count)
        waiting = rank_pair(heap, waiting, at, count, rule, context)
        if nodes[at].previous >= 0:
            waiting = rank_pair(heap, waiting, nodes[at].previous, count, rule, context)
    at = 0
    while at < count:
        symbols[left_over] = nodes[at].symbol
        left_over += 1
        at = nodes[at].next
    return left_over


cdef void release_heap(Heap* heap) noexcept nogil:
    release(&heap.window)
    release(&heap.nodes)
    release(&heap.queue)
