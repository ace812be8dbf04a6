# The pairs that may be merged soon, with their exact counts.
#
# A pair's count never rises after the merge that made it, and a new pair never ranks ahead of the pair whose place it
# takes. So a table of bounded size can forget every pair behind a floor, and be exact until its best pair gets there.
#
# This is the hash table for keys that are numbers; `counting/shard.pxd` has the one for strings of bytes. Here the key
# and the count share the slot, so a look-up waits for one cache line and not three, and it is inline for that reason.

cimport cython
from libc.stdint cimport uint8_t, uint32_t, uint64_t

from leantok._native.heap cimport Rank
from leantok.subword.training.bpe.symbols cimport Window


cdef struct Pair:
    Rank rank        # its count, and its `pair_key`; a key of 0 marks a free slot
    uint32_t places  # how often it occurs, with each distinct chunk counted once
    uint32_t note    # for the table's user


cdef struct Match:
    Pair* pair
    uint32_t index     # in the window
    uint32_t position  # on the tape


@cython.final
cdef class PairTable:
    cdef Pair* pairs             # open addressing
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


cdef inline Pair* home(PairTable table, uint64_t key) noexcept nogil:
    """Where the search for `key` starts."""
    cdef uint64_t hash = key * table.multiplier >> 32
    return table.pairs + (hash * table.slots >> 32)  # the hash as a fraction of the slots, which needs no division


cdef inline Pair* find(PairTable table, uint64_t key) noexcept nogil:
    """The pair's slot, or the free one where it belongs, whose fields are all 0."""
    cdef Pair* pair = home(table, key)
    while pair.rank.key != key and pair.rank.key != 0:
        pair += 1
        if pair == table.pairs + table.slots:
            pair = table.pairs
    return pair
