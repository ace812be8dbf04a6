# What one merge finds beside its pair. The pair table then changes once for each neighbour, not once for each place.
# `meet` runs twice for each place, so it is inline.

from libc.stdint cimport uint32_t, uint64_t


cdef struct Neighbour:  # a symbol that was found beside the pair being merged
    uint64_t count
    uint32_t places
    uint32_t cursor     # where the next place of the new pair that it makes goes in the pool, or 0


cdef struct Side:         # all the neighbours on the left, or on the right
    Neighbour* by_symbol
    uint32_t* seen        # the symbols that have been met, with room for one more than there are
    size_t size           # how many have
    bint listed           # some neighbour has a cursor


cdef inline void meet(Side* side, uint32_t symbol, uint64_t count) noexcept nogil:
    cdef Neighbour* neighbour = &side.by_symbol[symbol]
    side.seen[side.size] = symbol  # always written, and kept only if it is new: there is no branch to guess
    side.size += neighbour.places == 0
    neighbour.count += count
    neighbour.places += 1


cdef inline void forget(Side* side) noexcept nogil:
    cdef size_t i
    for i in range(side.size):
        side.by_symbol[side.seen[i]] = Neighbour(0, 0, 0)
    side.size = 0
    side.listed = False
