# The pairs that may be merged soon, with their exact counts.
#
# A pair's count never rises after the merge that made it, and a new pair never ranks ahead of the pair whose place it
# takes. So a table of fixed size can forget every pair behind a floor, and be exact until its best pair gets there.

cimport cython
from libc.stdint cimport uint8_t, uint32_t, uint64_t

from leantok.bpe.training.symbols cimport Window


cdef struct Rank:  # merges go by falling count, then by rising key
    uint64_t count
    uint64_t key   # the left symbol, then the right one


cdef struct Pair:
    Rank rank        # a key of 0 marks a free slot
    uint32_t places  # how often it occurs, with each distinct chunk counted once
    uint32_t note    # for the table's user


cdef struct Match:
    Pair* pair
    int index        # in the window


@cython.final
cdef class PairTable:
    cdef Pair* pairs             # open addressing
    cdef size_t slots
    cdef uint64_t multiplier     # of the hash that gives a key's slot
    cdef size_t size, limit      # pairs held, and how many may be
    cdef Rank floor              # the table holds every pair ahead of this
    cdef uint8_t* sieve          # by hash: 0 where `match` need not look
    cdef int sieve_shift

    cdef Pair* offer(self, Rank rank, uint32_t places) except? NULL nogil
    cdef Rank rank_after(self, size_t count) noexcept nogil
    cdef void retain(self, uint32_t first_part, uint64_t parts) noexcept nogil
    cdef int build_sieve(self, Rank threshold, size_t count) except -1 nogil
    cdef int match(self, const Window* window, Match* matches) noexcept nogil


cdef inline bint ahead(Rank a, Rank b) noexcept nogil:
    return (a.count > b.count) | (a.count == b.count) & (a.key < b.key)


cdef inline Pair* home(PairTable table, uint64_t key) noexcept nogil:
    return table.pairs + ((key * table.multiplier >> 32) * table.slots >> 32)


cdef inline Pair* find(PairTable table, uint64_t key) noexcept nogil:
    """The pair's slot, or the free one where it belongs, whose fields are all 0."""
    cdef Pair* pair = home(table, key)
    while pair.rank.key != key and pair.rank.key != 0:
        pair += 1
        if pair == table.pairs + table.slots:
            pair = table.pairs
    return pair
