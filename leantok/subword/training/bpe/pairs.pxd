# The pairs that may be merged soon, with their exact counts.
#
# A pair's count never rises after the merge that made it, and a new pair never ranks ahead of the pair whose place it
# takes. So a table of bounded size can forget every pair behind a floor, and be exact until its best pair gets there.

cimport cython
from libc.stdint cimport uint8_t, uint32_t, uint64_t

from leantok._native.hash_table cimport HashTable, find_slot, home_slot
from leantok._native.heap cimport Rank
from leantok.subword.training.bpe.symbols cimport Window


cdef struct Pair:
    Rank rank        # its `pair_key`, which is 0 in a free slot, and its count
    uint32_t places  # how often it occurs, with each distinct chunk counted once
    uint32_t note    # for the table's user


cdef struct Match:
    Pair* pair
    uint32_t index     # in the window
    uint32_t position  # on the tape


@cython.final
cdef class PairTable:
    cdef Pair* pairs             # the slots of a HashTable
    cdef size_t slots            # these double as pairs arrive, up to `most_slots`
    cdef size_t most_slots
    cdef uint64_t multiplier     # of the hash that gives a key's slot
    cdef size_t size, limit      # pairs held, and how many may be
    cdef Rank floor              # the table holds every pair ahead of this
    cdef uint8_t* sieve          # by hash: 0 where `match` need not look
    cdef size_t sieve_mask       # its size, a power of two, less one

    cdef int resize(self, size_t slots) except -1 nogil
    cdef int shrink(self, size_t most_slots) except -1 nogil
    cdef Pair* offer(self, Rank rank, uint32_t places) except? NULL nogil
    cdef Rank rank_after(self, size_t count) noexcept nogil
    cdef void retain(self, uint32_t first_part, uint64_t parts) noexcept nogil
    cdef int build_sieve(self, Rank threshold, size_t count) except -1 nogil
    cdef int match(self, const Window* window, Match* matches) noexcept nogil


cdef inline HashTable slots_of(PairTable table) noexcept nogil:
    return HashTable(<char*>table.pairs, table.slots, sizeof(Pair), table.multiplier)


cdef inline Pair* home(PairTable table, uint64_t key) noexcept nogil:
    return <Pair*>home_slot(slots_of(table), key)


cdef inline Pair* find(PairTable table, uint64_t key) noexcept nogil:
    """The pair's slot, or the free one where it belongs, whose fields are all 0."""
    return <Pair*>find_slot(slots_of(table), key)
