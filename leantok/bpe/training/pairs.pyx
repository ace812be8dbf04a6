"""Counting pairs exactly in a fixed amount of memory. `pairs.pxd` says why the best of them are enough."""

cimport cython
from libc.stdlib cimport qsort
from libc.string cimport memset

from leantok._native.bits cimport leading_zeros, load64, prefetch
from leantok._native.buffer cimport allocate_zeroed, free
from leantok._native.interrupt cimport check_interrupt
from leantok.bpe.training.pages cimport give_back
from leantok.bpe.training.symbols cimport ORIGIN, SEPARATOR, WINDOW, Symbols, Weight, pair_key, weight_at

cdef enum:
    SAMPLE = 512  # pairs from which a rank's place among all is estimated

cdef uint64_t ALL_PARTS = 1ULL << 32
PAIR_SIZE = sizeof(Pair)


cdef inline uint64_t hash_key(uint64_t key) noexcept nogil:
    return key * 0x9E3779B97F4A7C15ULL  # only the high bits are good


cdef inline uint32_t part_of(uint64_t key) noexcept nogil:
    """A second hash, by which the pairs are divided among the passes of a census."""
    return key * 0xD6E8FEB86659FD93ULL >> 32


cdef int compare_ranks(const void* a, const void* b) noexcept nogil:
    return ahead((<const Rank*>b)[0], (<const Rank*>a)[0]) - ahead((<const Rank*>a)[0], (<const Rank*>b)[0])


@cython.final
cdef class PairTable:
    """`PairTable(slots, floor=(0, 0))`: an empty table for the pairs that rank ahead of `floor`, a count and a key."""

    def __cinit__(self, size_t slots, floor=(0, 0)):
        self.slots = min(max(slots, <size_t>16), <size_t>1 << 31)
        self.multiplier = hash_key(1)
        self.limit = self.slots * 3 // 4
        self.pairs = <Pair*>allocate_zeroed(self.slots, sizeof(Pair))
        self.floor.count, self.floor.key = floor

    def __dealloc__(self):
        give_back(self.pairs, self.slots * sizeof(Pair))
        free(self.sieve)

    def __len__(self):
        return self.size

    @property
    def cutoff(self):
        """The floor, as a count and a key."""
        return self.floor.count, self.floor.key

    cdef Pair* offer(self, Rank rank, uint32_t places) except? NULL nogil:
        """Add a new pair, unless it is behind the floor. Others may move, or be forgotten."""
        if self.size >= self.limit and ahead(rank, self.floor):
            self.floor = self.rank_after(self.limit * 2 // 3)
            self.retain(0, ALL_PARTS)
        if not ahead(rank, self.floor):
            return NULL
        cdef Pair* pair = find(self, rank.key)
        pair[0] = Pair(rank, places, 0)
        self.size += 1
        return pair

    cdef Rank rank_after(self, size_t count) noexcept nogil:
        """A rank that about `count` pairs are ahead of, and at least one; the floor if there are no more than that."""
        cdef Rank[SAMPLE] sample
        cdef size_t i, live = 0, taken = 0
        for i in range(self.slots):
            live += ahead(self.pairs[i].rank, self.floor)
        if live <= max(count, <size_t>1):
            return self.floor
        cdef size_t stride = live // SAMPLE + 1, wait = 1
        for i in range(self.slots):
            wait -= ahead(self.pairs[i].rank, self.floor)
            if wait == 0:
                sample[taken] = self.pairs[i].rank
                taken += 1
                wait = stride
        qsort(sample, taken, sizeof(Rank), compare_ranks)
        return sample[max(count * taken // live, <size_t>1)]

    cdef void retain(self, uint32_t first_part, uint64_t parts) noexcept nogil:
        """Forget the pairs that are behind the floor, or outside a range of parts."""
        cdef size_t _, slot = 0
        cdef Pair pair
        while self.pairs[slot].rank.key:  # no search runs across a free slot, so from one on, pairs only move back
            slot += 1
        for _ in range(self.slots):
            slot = slot + 1 if slot + 1 < self.slots else 0
            pair = self.pairs[slot]
            if pair.rank.key:
                memset(&self.pairs[slot], 0, sizeof(Pair))
                if ahead(pair.rank, self.floor) and <uint32_t>(part_of(pair.rank.key) - first_part) < parts:
                    find(self, pair.rank.key)[0] = pair
                else:
                    self.size -= 1

    cdef int build_sieve(self, Rank threshold, size_t count) except -1 nogil:
        """Make `match` look for the pairs ahead of `threshold`, of which there are about `count`."""
        cdef size_t i
        cdef uint64_t key
        self.sieve_shift = leading_zeros(min(max(16 * count, <size_t>8191), <size_t>(1 << 17) - 1))
        free(self.sieve)
        self.sieve = NULL
        self.sieve = <uint8_t*>allocate_zeroed(<size_t>1 << (64 - self.sieve_shift), 1)
        for i in range(self.slots):
            if ahead(self.pairs[i].rank, threshold):
                key = self.pairs[i].rank.key
                self.sieve[hash_key(key << 32 | key >> 32) >> self.sieve_shift] = 1  # as the symbols lie in a window
        return 0

    cdef int match(self, const Window* window, Match* matches) noexcept nogil:
        """List the window's pairs that pass the sieve and are in the table, and return how many there are."""
        cdef const uint8_t* sieve = self.sieve
        cdef const uint32_t* symbols = &window.symbols[0]
        cdef int[WINDOW + 64] passed
        cdef int shift = self.sieve_shift
        cdef size_t i, count = 0, found = 0
        cdef Pair* pair
        for i in range(<size_t>window.pairs):
            passed[count] = i
            count += sieve[hash_key(load64(symbols + i)) >> shift]
        for i in range(count):
            prefetch(home(self, pair_key(symbols[passed[i]], symbols[passed[i] + 1])))
        for i in range(count):
            pair = find(self, pair_key(symbols[passed[i]], symbols[passed[i] + 1]))
            matches[found] = Match(pair, passed[i])
            found += pair.rank.key != 0
        return found

    def keep(self, size_t count):
        """Raise the floor until about `count` pairs are left, and look for those."""
        self.floor = self.rank_after(count)
        self.retain(0, ALL_PARTS)
        self.build_sieve(self.floor, self.size)

    def best(self, accept=None):
        """The left and right IDs of the best pair that `accept` does not refuse, or None. Refused pairs are dropped."""
        cdef size_t i
        cdef Pair* best
        while True:
            best = self.pairs
            for i in range(self.slots):
                if ahead(self.pairs[i].rank, best.rank):
                    best = &self.pairs[i]
            if not ahead(best.rank, self.floor):
                return None
            ids = (best.rank.key >> 32) - 1, (best.rank.key & 0xFFFFFFFFU) - 1
            if accept is None or accept(*ids):
                return ids
            best.rank.count = 0

    def take_census(self, blocks, size_t slots):
        """Fill this empty table with the best pairs of `blocks`, a collection of Symbols, counting in `slots` slots.

        Each pass counts the pairs of one range of hashes: fewer slots mean more passes, and the same result.
        """
        cdef PairTable tally = PairTable(max(slots, <size_t>4 * WINDOW))
        cdef Symbols symbols
        cdef uint64_t first = 0, parts = ALL_PARTS
        cdef size_t i
        tally.multiplier = 0xA0761D6478BD642FULL  # or its pairs would arrive here in slot order, and pile up
        while first < ALL_PARTS:
            parts = min(parts, ALL_PARTS - first)
            for symbols in blocks:
                with nogil:
                    count_parts(tally, symbols, first, &parts)
            with nogil:
                for i in range(tally.slots):
                    self.offer(tally.pairs[i].rank, tally.pairs[i].places)
                first += parts
                parts = max(parts * (tally.limit - WINDOW - 64) // (tally.size + tally.size // 16 + 1), 1ULL)
                if first < ALL_PARTS:
                    memset(tally.pairs, 0, tally.slots * sizeof(Pair))
                    tally.size = 0


cdef int count_parts(PairTable tally, Symbols symbols, uint32_t first, uint64_t* parts) except -1 nogil:
    """Count the pairs in `parts` parts from `first`, and lower `parts` whenever they are too many for `tally`."""
    cdef const Weight* weight = <const Weight*>symbols.weights.data
    cdef Window window
    cdef uint64_t[WINDOW + 64] keys
    cdef uint32_t[WINDOW + 64] positions
    cdef uint64_t width
    cdef size_t i, count, windows = 0
    cdef Pair* pair
    window.resume = ORIGIN
    while symbols.read(&window):
        if windows % 2048 == 0:
            check_interrupt()
        windows += 1
        while tally.size + window.pairs > tally.limit:
            parts[0] = (parts[0] + 1) // 2
            tally.retain(first, parts[0])
        count, width = 0, parts[0]
        for i in range(<size_t>window.pairs):
            keys[count], positions[count] = pair_key(window.symbols[i], window.symbols[i + 1]), window.positions[i]
            count += (
                (window.symbols[i] != SEPARATOR)
                & (window.symbols[i + 1] != SEPARATOR)
                & (<uint32_t>(part_of(keys[count]) - first) < width)
            )
        if tally.size > 16384:  # too many for the cache
            for i in range(count):
                prefetch(home(tally, keys[i]))
        for i in range(count):
            weight = weight_at(weight, positions[i])
            pair = find(tally, keys[i])
            tally.size += pair.rank.key == 0
            pair.rank.key = keys[i]
            pair.rank.count += weight.count
            pair.places += 1
    return 0
