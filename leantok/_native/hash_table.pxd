# The one hash table: open addressing over slots that begin with a 64-bit key, which is 0 in a free slot. The rest of a
# slot is its owner's, so a look-up waits for one cache line. The owner also keeps at least one slot free.
# It is inline because the trainers search it for every place of a pair, and for every character.

from libc.stdint cimport uint64_t

from leantok._native.bits cimport GOLDEN_RATIO, load64
from leantok._native.buffer cimport allocate_zeroed


cdef struct HashTable:
    char* slots
    size_t count            # of slots, under 2**32
    size_t width            # bytes of each
    uint64_t multiplier     # odd; only the high bits of its product with a key are well mixed


cdef inline HashTable new_table(size_t count, size_t width) except * nogil:
    """An empty table. Its owner frees `slots`."""
    return HashTable(<char*>allocate_zeroed(count, width), count, width, GOLDEN_RATIO)


cdef inline char* home_slot(HashTable table, uint64_t key) noexcept nogil:
    """Where the search for `key` starts."""
    cdef uint64_t hash = key * table.multiplier >> 32
    return table.slots + (hash * table.count >> 32) * table.width  # a fraction of the slots, which needs no division


cdef inline char* find_slot(HashTable table, uint64_t key) noexcept nogil:
    """The slot of `key`, or the free one where it belongs."""
    cdef char* slot = home_slot(table, key)
    while load64(slot) != key and load64(slot) != 0:
        slot += table.width
        if slot == table.slots + table.count * table.width:
            slot = table.slots
    return slot
