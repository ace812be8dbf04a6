"""Counting pairs exactly in a fixed amount of memory. `pairs.pxd` says why the best of them are enough.

Several loops here keep some items of a window with no branch, since which ones is past guessing. Where most are kept,
they write every item to the end of a list, and add 1 or 0 to its length. Where few are, they set a bit for each.
"""

cimport cython
from libc.stdint cimport UINT64_MAX
from libc.stdlib cimport qsort
from libc.string cimport memset

from leantok._native.bits cimport GOLDEN_RATIO, load64, prefetch, take_lowest
from leantok._native.buffer cimport allocate_zeroed, free
from leantok._native.heap cimport ahead
from leantok._native.interrupt cimport check_interrupt
from leantok._native.pages cimport DISCARD_STEP, discard, give_back
from leantok.subword.training.bpe.symbols cimport (
    MOST_PAIRS,
    ORIGIN,
    SEPARATOR,
    WINDOW,
    Symbols,
    Weight,
    as_in_window,
    id_of,
    left_of,
    pair_key,
    right_of,
    weight_at,
)

cdef enum:
    FEWEST_SLOTS = 16
    WORD_BITS = 64
    GROUP = 8                 # pairs that are sifted at once
    SAMPLE = 512              # pairs from which a rank's place among all is estimated
    SIEVE_PER_PAIR = 16       # bytes, so that few other pairs pass
    SMALLEST_SIEVE = 1 << 13
    SIEVE_BITS = 17           # a larger one would not stay in the cache
    CACHED_PAIRS = 1 << 14    # more than these don't stay in it either, and are fetched ahead
    PATIENCE = 2048           # windows between two looks for Ctrl-C

# Odd multipliers, for three hashes that have nothing to do with each other. Only a product's high bits are good.
cdef uint64_t SLOT_HASH = GOLDEN_RATIO
cdef uint64_t TALLY_HASH = 0xA0761D6478BD642FULL
cdef uint64_t PART_HASH = 0xD6E8FEB86659FD93ULL

cdef size_t MOST_SLOTS = 1ULL << 31
cdef uint64_t ALL_PARTS = 1ULL << 32
PAIR_SIZE = sizeof(Pair)


cdef inline bint in_parts(uint64_t key, uint32_t first_part, uint64_t parts) noexcept nogil:
    """The pairs are divided by hash into ALL_PARTS parts, and each pass of a census counts a range of those."""
    cdef uint32_t part = key * PART_HASH >> 32
    return <uint32_t>(part - first_part) < parts


cdef inline size_t sieve_place(uint64_t pair_in_window, size_t mask) noexcept nogil:
    return (pair_in_window * SLOT_HASH >> (WORD_BITS - SIEVE_BITS)) & mask


cdef inline uint64_t sift(const uint8_t* sieve, size_t mask, const uint32_t* symbols, size_t pairs) noexcept nogil:
    """Bit i says whether pair i passes the sieve, for 1 to 64 pairs. A group's look-ups don't wait for each other."""
    cdef uint64_t bits = 0, group
    cdef size_t i, first = 0
    while first < pairs:  # the last group may read past the pairs, into the window's spare room
        group = 0
        for i in range(<size_t>GROUP):
            group += <uint64_t>sieve[sieve_place(load64(symbols + first + i), mask)] << i
        bits |= group << first
        first += GROUP
    return bits & (UINT64_MAX >> (WORD_BITS - pairs))


cdef int compare_ranks(const void* a, const void* b) noexcept nogil:
    cdef Rank first = (<const Rank*>a)[0], second = (<const Rank*>b)[0]
    return ahead(second, first) - ahead(first, second)


@cython.final
cdef class PairTable:
    """`PairTable(slots, floor=(0, 0))`: an empty table for the pairs that rank ahead of `floor`, a count and a key."""

    def __cinit__(self, size_t slots, floor=(0, 0)):
        self.most_slots = slots = min(max(slots, <size_t>FEWEST_SLOTS), MOST_SLOTS)
        self.multiplier = SLOT_HASH
        self.floor.count, self.floor.key = floor
        while slots >= 2 * FEWEST_SLOTS:  # so that the last doubling is a whole one too
            slots = (slots + 1) // 2
        self.resize(slots)

    def __dealloc__(self):
        give_back(self.pairs, self.slots * sizeof(Pair))
        free(self.sieve)

    def __len__(self):
        return self.size

    @property
    def cutoff(self):
        """The floor, as a count and a key."""
        return self.floor.count, self.floor.key

    cdef int resize(self, size_t slots) except -1 nogil:
        """Move to other slots. Pairs keep their order, so the old pages go back as fast as the new ones fill."""
        cdef Pair* old = self.pairs
        cdef size_t i, old_slots = self.slots
        self.pairs = <Pair*>allocate_zeroed(slots, sizeof(Pair))
        self.slots = slots
        self.limit = slots * 3 // 4 if slots == self.most_slots else slots // 2
        self.size = 0
        for i in range(old_slots):
            if ahead(old[i].rank, self.floor):
                find(self, old[i].rank.key)[0] = old[i]
                self.size += 1
            if (i + 1) % (DISCARD_STEP // sizeof(Pair)) == 0:
                discard(old, i * sizeof(Pair))
        give_back(old, old_slots * sizeof(Pair))
        return 0

    cdef int shrink(self, size_t most_slots) except -1 nogil:
        """Make do with fewer slots from now on, and forget the worst pairs if they would not fit."""
        self.most_slots = max(most_slots, <size_t>FEWEST_SLOTS)
        if self.slots < self.most_slots:
            return 0
        while self.size > self.most_slots * 2 // 3:
            self.floor = self.rank_after(self.most_slots // 2)
            self.retain(0, ALL_PARTS)
        return self.resize(self.most_slots)

    cdef Pair* offer(self, Rank rank, uint32_t places) except? NULL nogil:
        """Add a new pair, unless it is behind the floor. Others may move, or be forgotten."""
        if self.size >= self.limit and ahead(rank, self.floor):
            if self.slots < self.most_slots:
                self.resize(min(2 * self.slots, self.most_slots))
            else:  # forget the worst third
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
        cdef size_t stride = live // SAMPLE + 1, until_next = 1  # in live pairs
        for i in range(self.slots):
            until_next -= ahead(self.pairs[i].rank, self.floor)
            if until_next == 0:
                sample[taken] = self.pairs[i].rank
                taken += 1
                until_next = stride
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
                if ahead(pair.rank, self.floor) and in_parts(pair.rank.key, first_part, parts):
                    find(self, pair.rank.key)[0] = pair
                else:
                    self.size -= 1

    cdef int build_sieve(self, Rank threshold, size_t count) except -1 nogil:
        """Make `match` look for the pairs ahead of `threshold`, of which there are about `count`."""
        cdef size_t i, size = SMALLEST_SIEVE
        while size <= SIEVE_PER_PAIR * count and size < 1 << SIEVE_BITS:
            size *= 2
        self.sieve_mask = size - 1
        free(self.sieve)
        self.sieve = NULL
        self.sieve = <uint8_t*>allocate_zeroed(size, 1)
        for i in range(self.slots):
            if ahead(self.pairs[i].rank, threshold):
                self.sieve[sieve_place(as_in_window(self.pairs[i].rank.key), self.sieve_mask)] = 1
        return 0

    cdef int match(self, const Window* window, Match* matches) noexcept nogil:
        """List the window's pairs that pass the sieve and are in the table, and return how many there are."""
        cdef const uint32_t* symbols = &window.symbols[0]
        cdef uint32_t[MOST_PAIRS] passed
        cdef size_t i, at, first = 0, count = 0, found = 0, pairs = window.pairs
        cdef uint64_t bits
        cdef Pair* pair
        while first < pairs:
            bits = sift(self.sieve, self.sieve_mask, symbols + first, min(pairs - first, <size_t>WORD_BITS))
            while bits:
                at = first + take_lowest(&bits)
                prefetch(home(self, pair_key(symbols[at], symbols[at + 1])))
                passed[count] = at
                count += 1
            first += WORD_BITS
        for i in range(count):
            at = passed[i]
            pair = find(self, pair_key(symbols[at], symbols[at + 1]))
            if pair.rank.key:
                matches[found] = Match(pair, at, window.positions[at])
                found += 1
        return found

    def keep(self, size_t count):
        """Raise the floor until about `count` pairs are left, and look for those."""
        self.floor = self.rank_after(count)
        self.retain(0, ALL_PARTS)
        self.build_sieve(self.floor, self.size)

    def best(self, rule=None):
        """The left and right IDs of the best pair that `rule` allows, or None. Refused pairs are dropped."""
        cdef size_t i
        cdef Pair* best
        while True:
            best = self.pairs
            for i in range(self.slots):
                if ahead(self.pairs[i].rank, best.rank):
                    best = &self.pairs[i]
            if not ahead(best.rank, self.floor):
                return None
            ids = id_of(left_of(best.rank.key)), id_of(right_of(best.rank.key))
            if rule is None or rule.allows(*ids):
                return ids
            best.rank.count = 0

    def take_census(self, blocks, size_t slots):
        """Fill this empty table with the best pairs of `blocks`, a collection of Symbols, counting in `slots` slots.

        Each pass counts the pairs of one range of parts: fewer slots mean more passes, and the same result.
        """
        cdef PairTable tally = PairTable(max(slots, <size_t>4 * WINDOW))
        cdef Symbols symbols
        cdef uint64_t first_part = 0, parts = ALL_PARTS
        cdef size_t i
        tally.resize(tally.most_slots)
        tally.multiplier = TALLY_HASH  # or its pairs would arrive here in the order of the slots, and pile up
        while True:
            for symbols in blocks:
                with nogil:
                    count_parts(tally, symbols, first_part, &parts)
            with nogil:
                for i in range(tally.slots):
                    self.offer(tally.pairs[i].rank, tally.pairs[i].places)
            first_part += parts
            if first_part == ALL_PARTS:
                return
            parts = min(parts_to_fill(tally, parts), ALL_PARTS - first_part)
            memset(tally.pairs, 0, tally.slots * sizeof(Pair))
            tally.size = 0


cdef uint64_t parts_to_fill(PairTable tally, uint64_t parts) noexcept:
    """How many parts will nearly fill `tally`, which holds the pairs of `parts` parts."""
    cdef size_t with_margin = tally.size + tally.size // 16 + 1
    return max(parts * (tally.limit - MOST_PAIRS) // with_margin, <uint64_t>1)


cdef int count_parts(PairTable tally, Symbols symbols, uint32_t first_part, uint64_t* parts) except -1 nogil:
    """Count the pairs in a range of parts, and halve `parts` whenever they are too many for `tally`."""
    cdef const Weight* weight = <const Weight*>symbols.weights.data
    cdef Window window
    cdef size_t windows = 0
    window.resume = ORIGIN
    while symbols.read(&window):
        if windows % PATIENCE == 0:
            check_interrupt()
        windows += 1
        while tally.size + window.pairs > tally.limit:
            parts[0] = (parts[0] + 1) // 2
            tally.retain(first_part, parts[0])
        weight = count_window(tally, &window, weight, first_part, parts[0])
    return 0


cdef inline const Weight* count_window(PairTable tally, const Window* window, const Weight* weight,
                                       uint32_t first_part, uint64_t parts) noexcept nogil:
    """Count the window's pairs that are in a range of parts. Takes an earlier weight, and returns the last one used."""
    cdef uint64_t[MOST_PAIRS] keys
    cdef uint32_t[MOST_PAIRS] positions
    cdef size_t i, count = 0
    cdef uint32_t left, right
    cdef Pair* pair
    for i in range(<size_t>window.pairs):
        left, right = window.symbols[i], window.symbols[i + 1]
        keys[count] = pair_key(left, right)
        positions[count] = window.positions[i]
        count += (left != SEPARATOR) & (right != SEPARATOR) & in_parts(pair_key(left, right), first_part, parts)
    if tally.size > CACHED_PAIRS:
        for i in range(count):
            prefetch(home(tally, keys[i]))
    for i in range(count):
        weight = weight_at(weight, positions[i])
        pair = find(tally, keys[i])
        tally.size += pair.rank.key == 0
        pair.rank.key = keys[i]
        pair.rank.count += weight.count
        pair.places += 1
    return weight
