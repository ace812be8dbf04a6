# A binary heap of ranks in a Buffer, with the best on top.

from leantok._native.buffer cimport Buffer, append
from leantok.bpe.training.pairs cimport Rank, ahead


cdef inline void sink(Rank* heap, size_t size, size_t i) noexcept nogil:
    cdef Rank moved = heap[i]
    cdef size_t child = 2 * i + 1
    while child < size:
        child += child + 1 < size and ahead(heap[child + 1], heap[child])
        if not ahead(heap[child], moved):
            break
        heap[i] = heap[child]
        i, child = child, 2 * child + 1
    heap[i] = moved


cdef inline int push(Buffer* queue, Rank rank) except -1 nogil:
    cdef size_t i = queue.size // sizeof(Rank)
    append(queue, &rank, sizeof(Rank))
    cdef Rank* heap = <Rank*>queue.data
    while i and ahead(rank, heap[(i - 1) // 2]):
        heap[i] = heap[(i - 1) // 2]
        i = (i - 1) // 2
    heap[i] = rank
    return 0


cdef inline Rank pop(Buffer* queue) noexcept nogil:
    cdef Rank* heap = <Rank*>queue.data
    cdef Rank best = heap[0]
    queue.size -= sizeof(Rank)
    heap[0] = heap[queue.size // sizeof(Rank)]
    sink(heap, queue.size // sizeof(Rank), 0)
    return best
