# The one binary heap, in an array that the caller owns and counts. It is inline because a kernel gets its own copy
# for its kind of item, with the comparison compiled in.

from libc.stdint cimport uint8_t, uint64_t
from libc.string cimport memcmp


cdef struct Rank:  # by falling count, then by rising key
    uint64_t key   # first, so that a Rank can begin a slot of a HashTable
    uint64_t count


cdef struct Label:  # in the order of Python's bytes
    const uint8_t* data
    size_t size
    size_t owner    # for the caller: whose bytes these are


ctypedef fused item_t:
    uint64_t  # the least first
    Rank
    Label


cdef inline bint ahead(Rank a, Rank b) noexcept nogil:
    return (a.count > b.count) | ((a.count == b.count) & (a.key < b.key))  # `or` and `and`, with no branch to guess


cdef inline int compare_bytes(const uint8_t* a, size_t a_size, const uint8_t* b, size_t b_size) noexcept nogil:
    """Below, at or above 0, as `a` comes before, equals or comes after `b`."""
    cdef int order = memcmp(a, b, min(a_size, b_size))
    return order if order else (a_size > b_size) - (a_size < b_size)


cdef inline bint comes_first(item_t a, item_t b) noexcept nogil:
    if item_t is Rank:
        return ahead(a, b)
    elif item_t is Label:
        return compare_bytes(a.data, a.size, b.data, b.size) < 0
    else:
        return a < b


cdef inline void heap_push(item_t* heap, size_t size, item_t item) noexcept nogil:
    """Add `item` to a heap of `size` items that has room for one more."""
    cdef size_t hole = size
    while hole and comes_first(item, heap[(hole - 1) // 2]):
        heap[hole] = heap[(hole - 1) // 2]
        hole = (hole - 1) // 2
    heap[hole] = item


cdef inline item_t heap_pop(item_t* heap, size_t size) noexcept nogil:
    """Take the first of `size` items, which is at least 1."""
    cdef item_t first = heap[0]
    cdef size_t hole = 0, child = 1, last = size - 1
    # The last item nearly always belongs at the bottom. So the hole sinks all the way, at one comparison a level
    # and not two, and that item rises from there.
    while child < last:
        child += comes_first(heap[child + 1], heap[child])
        if child == last:
            break
        heap[hole] = heap[child]
        hole = child
        child = 2 * hole + 1
    heap_push(heap, hole, heap[last])
    return first
