"""The merge loop, over chunks that are in memory.

The pair table has the exact count of every pair ahead of its floor. The best of those, the pairs ahead of a threshold,
are in the heap, and have lists of their places in a pool of fixed size. When the heap is used up, one scan makes lists
for the next best; when the table is, a census fills it again. A smaller pool or table means more of those, and the
same merges.

Threads share each scan. Their places mingle in a list, which changes nothing: only those of one chunk must be in order.
"""

cimport cython
from cpython.pythread cimport (
    NOWAIT_LOCK,
    WAIT_LOCK,
    PyThread_acquire_lock,
    PyThread_allocate_lock,
    PyThread_free_lock,
    PyThread_release_lock,
    PyThread_type_lock,
)
from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memmove

from leantok._native.bits cimport load64, prefetch
from leantok._native.buffer cimport Buffer, allocate, allocate_zeroed, append, free, reserve
from leantok._native.heap cimport Rank, ahead, heap_pop, heap_push
from leantok._native.interrupt cimport check_interrupt
from leantok._native.pages cimport discard, give_back, give_back_buffer
from leantok.subword.training.bpe.neighbours cimport Neighbour, Side, forget, meet
from leantok.subword.training.bpe.pairs cimport Match, Pair, PairTable, find, home
from leantok.subword.training.bpe.symbols cimport (
    MOST_PAIRS,
    ORIGIN,
    SEPARATOR,
    Joint,
    Symbols,
    Tape,
    Weight,
    Window,
    as_in_window,
    fuse,
    id_of,
    join,
    left_of,
    next_start,
    pair_key,
    previous_start,
    right_of,
    symbol_at,
    symbol_of,
    tape_of,
    weight_at,
)

from leantok._runtime.threads import ordered_map

cdef enum:
    HEADER = 3           # the places in the pool that a ListHeader takes
    NO_LIST = 0          # a Pair's note is this, or where its list starts in the pool
    WEIGHT_STEP = 256    # positions for each entry in the index of weights
    LOOK_AHEAD = 12      # places whose cache lines are fetched early
    SPARE_PAIRS = 1024   # in the heap, beyond the merges that are left
    SPARE_MERGES = 4096  # beyond those that are left, which the pair table is sized for
    LEAST_SPARE = 256    # bytes to work in, whatever the room
    PATIENCE = 1 << 20   # places between two looks for Ctrl-C
    MERGE_EFFORT = 64    # what a merge costs beside its places, in places
    SCAN_SPEED = 4       # pairs that are scanned in the time of one place
    FEW_MATCHES = 256    # a thread puts its matches in their lists from this many on, unless another is doing that
    MANY_MATCHES = 2048  # from this many on, it waits for its turn

cdef double SPARSE = 2.75              # the tape is packed when its tokens are this many times their narrowest
cdef size_t LARGEST_POOL = 1ULL << 31  # a note has 32 bits


cdef struct ListHeader:  # before each list in the pool
    uint32_t left        # the symbols of its pair
    uint32_t right
    uint32_t length


cdef struct Pool:
    uint32_t* places
    size_t size     # all three in places
    size_t used
    size_t garbage  # in lists whose pairs have left the heap


cdef inline ListHeader* header_of(Pool* pool, const Pair* pair) noexcept nogil:
    return <ListHeader*>(pool.places + pair.note - HEADER)


cdef inline size_t list_size(const Pair* pair) noexcept nogil:
    return HEADER + <size_t>pair.places


cdef inline bint is_listable(const Pool* pool, const Pair* pair) noexcept nogil:
    return list_size(pair) <= pool.size // 2


cdef void open_list(Pool* pool, Pair* pair) noexcept nogil:
    pair.note = pool.used + HEADER
    header_of(pool, pair)[0] = ListHeader(left_of(pair.rank.key), right_of(pair.rank.key), pair.places)
    pool.used += list_size(pair)


cdef void drop_list(Pool* pool, Pair* pair) noexcept nogil:
    if pair.note != NO_LIST:
        pool.garbage += HEADER + <size_t>header_of(pool, pair).length
        pair.note = NO_LIST


cdef void collect_garbage(Pool* pool, PairTable table, Rank threshold) noexcept nogil:
    """Move the lists of the pairs that are still ahead of `threshold` to the front."""
    cdef size_t at = 0, kept = 0, size
    cdef ListHeader header
    cdef Pair* pair
    while at < pool.used:
        header = (<ListHeader*>(pool.places + at))[0]
        pair = find(table, pair_key(header.left, header.right))
        size = HEADER + <size_t>header.length
        if pair.note != NO_LIST and ahead(pair.rank, threshold):
            memmove(pool.places + kept, pool.places + at, size * sizeof(uint32_t))
            pair.note = kept + HEADER
            kept += size
        else:
            pair.note = NO_LIST
        at += size
    pool.used = kept
    pool.garbage = 0


cdef inline int push(Buffer* heap, Rank rank) except -1 nogil:
    reserve(heap, sizeof(Rank))
    heap_push(<Rank*>heap.data, heap.size // sizeof(Rank), rank)
    heap.size += sizeof(Rank)
    return 0


cdef inline Rank pop(Buffer* heap) noexcept nogil:
    cdef Rank best = heap_pop(<Rank*>heap.data, heap.size // sizeof(Rank))
    heap.size -= sizeof(Rank)
    return best


cdef inline void fetch(Tape tape, const uint32_t* weight_index, size_t place) noexcept nogil:
    prefetch(tape.text + place)
    prefetch(tape.starts + place // 8)
    prefetch(weight_index + place // WEIGHT_STEP)


cdef inline void note_place(uint32_t* pool, Neighbour* neighbour, size_t place) noexcept nogil:
    """Add to the neighbour's list. With none, its cursor stays 0 and pool[0] is overwritten, which spares a branch."""
    pool[neighbour.cursor] = place
    neighbour.cursor += neighbour.cursor != NO_LIST


@cython.final
cdef class Merger:
    """Learns up to `wanted` merges from `symbols`, which it consumes; the first gets the ID `first_id`.

    `room` is the memory for the symbols and the lists. What packing frees of it goes first to the pair table, which
    grows to `slots`, and then to the lists. It stops at the rank `cutoff`. It skips the pairs that `rule` does not
    allow, and tells it of each merge. A scan goes to `threads` threads, `part_size` bytes at a time.
    """

    cdef Symbols symbols
    cdef uint32_t* weight_index    # the Weight at each WEIGHT_STEP positions
    cdef PairTable table
    cdef Rank threshold            # the heap has every pair ahead of this, under a rank that it had once
    cdef Buffer heap               # Rank
    cdef Pool pool
    cdef Side left, right          # of the merge under way
    cdef size_t next_symbol        # what that merge makes
    cdef size_t symbol_limit       # one past the last that is wanted
    cdef size_t last_census        # `next_symbol` at that time
    cdef size_t room, slots
    cdef size_t horizon            # the merges that `slots` is meant for
    cdef size_t first_spare        # what `room` left beside the symbols at the start
    cdef size_t threads, part_size
    cdef PyThread_type_lock lock   # held to add to the lists during a scan
    cdef size_t effort             # places since the last look for Ctrl-C
    cdef Buffer merges             # the IDs that `learn` has not returned yet
    cdef object cutoff, rule
    cdef readonly size_t scans, censuses

    def __init__(self, Symbols symbols not None, size_t first_id, size_t wanted, size_t room, size_t slots,
                 cutoff=(0, 0), rule=None, size_t threads=1, size_t part_size=1 << 19):
        self.symbols, self.room, self.slots, self.cutoff, self.rule = symbols, room, slots, cutoff, rule
        self.threads, self.part_size = threads, part_size
        self.first_spare = max(room - min(room, symbols.footprint), LEAST_SPARE)
        self.lock = PyThread_allocate_lock()
        if self.lock == NULL:
            raise MemoryError
        self.next_symbol = symbol_of(first_id)
        self.symbol_limit = self.next_symbol + min(wanted, symbols.tokens)
        self.horizon = self.symbol_limit - self.next_symbol + SPARE_MERGES
        # The two sides share their allocations.
        self.left.by_symbol = <Neighbour*>allocate_zeroed(2 * self.symbol_limit, sizeof(Neighbour))
        self.left.seen = <uint32_t*>allocate(2 * (self.symbol_limit + 1), sizeof(uint32_t))
        self.right.by_symbol = self.left.by_symbol + self.symbol_limit
        self.right.seen = self.left.seen + self.symbol_limit + 1

    def __dealloc__(self):
        self.free_lists()
        give_back(self.left.by_symbol, 2 * self.symbol_limit * sizeof(Neighbour))
        free(self.left.seen)
        give_back_buffer(&self.heap)
        give_back_buffer(&self.merges)
        if self.lock != NULL:
            PyThread_free_lock(self.lock)

    cdef void free_lists(self) noexcept nogil:
        give_back(self.pool.places, self.pool.size * sizeof(uint32_t))
        self.pool = Pool(NULL, 0, 0, 0)
        free(self.weight_index)
        self.weight_index = NULL

    def learn(self, size_t count):
        """Make up to `count` more merges, and return their left and right IDs as 32-bit numbers; none at the end."""
        cdef size_t stop = min(self.next_symbol + count, self.symbol_limit)
        self.merges.size = 0
        while self.next_symbol < stop and (self.heap.size or self.refill()):
            with nogil:
                while self.heap.size and self.next_symbol < stop:
                    self.try_best()
        return self.merges.data[:self.merges.size] if self.merges.size else b""

    cdef int try_best(self) except -1 nogil:
        """Merge the pair at the top of the heap, if its rank there is still true."""
        cdef Rank best = pop(&self.heap)
        cdef Pair* pair = find(self.table, best.key)
        cdef uint32_t[2] ids = [id_of(left_of(best.key)), id_of(right_of(best.key))]
        if not (ahead(pair.rank, self.threshold) and ahead(pair.rank, self.table.floor)):
            drop_list(&self.pool, pair)
        elif pair.rank.count != best.count:
            push(&self.heap, pair.rank)
        elif pair.note == NO_LIST and is_listable(&self.pool, pair):
            self.heap.size = 0  # it needs a scan, and the scan of a refill serves the next pairs too
        elif self.rule is not None and not self.consult_rule(ids[0], ids[1]):
            drop_list(&self.pool, pair)
            pair.rank.count = 0
        else:
            append(&self.merges, ids, sizeof(ids))
            if self.next_symbol + 1 < self.symbol_limit:  # the last symbol is never written, and need not fit
                self.merge(pair)
            self.next_symbol += 1
        return 0

    cdef bint consult_rule(self, uint32_t left, uint32_t right) except -1 with gil:
        """Whether the rule allows the merge. If so, it is told that the merge is made."""
        if not self.rule.allows(left, right):
            return False
        self.rule.record(left, right)
        return True

    cdef inline int spend(self, size_t places) except -1 nogil:
        self.effort += places
        if self.effort > PATIENCE:
            self.effort = 0
            check_interrupt()
        return 0

    # Choosing the pairs that get lists

    cdef bint refill(self) except -1:
        """Fill the heap and the pool with the best pairs, or return False if there are none."""
        self.shrink_table()
        if self.table is None or not self.gather():
            if self.table is not None and self.table.cutoff == self.cutoff:  # it has forgotten none
                return False
            self.take_census()
            if not self.gather():
                return False
        self.prepare_pool()
        with nogil:
            self.allot_lists()
        if self.pool.used:
            self.fill_lists()
        return True

    cdef int shrink_table(self) except -1:
        """The fewer merges are left, the fewer pairs matter. What the table gives up, the neighbours need."""
        cdef size_t horizon = self.symbol_limit - self.next_symbol + SPARE_MERGES
        if self.table is not None and horizon < self.horizon * 3 // 4:
            self.slots = self.slots * horizon // self.horizon
            self.horizon = horizon
            self.table.shrink(self.slots)
        return 0

    cdef size_t spare(self) except? 0:
        """The memory for lists, or for a census."""
        cdef size_t tables = self.slots * sizeof(Pair) + 2 * self.next_symbol * sizeof(Neighbour)
        return max(self.room - min(self.room, self.symbols.footprint + tables), self.first_spare)

    cdef int take_census(self) except -1:
        self.free_lists()
        self.table = None
        if self.censuses and self.next_symbol == self.last_census:  # the rule refused a whole table
            self.slots *= 2
        self.last_census = self.next_symbol
        self.table = PairTable(self.slots, self.cutoff)
        possible = min(self.symbols.tokens, int(self.next_symbol) ** 2)
        self.table.take_census([self.symbols], min(self.spare() // sizeof(Pair), possible * 4 // 3))
        self.censuses += 1
        return 0

    cdef bint gather(self) except -1 nogil:
        """Put the best pairs in the heap, without lists: about as many as can still be merged."""
        cdef size_t i, missing = self.symbol_limit - self.next_symbol
        cdef Pair* pair
        self.threshold = self.table.rank_after(min(missing + SPARE_PAIRS, self.slots // 6))
        for i in range(self.table.slots):
            pair = &self.table.pairs[i]
            pair.note = NO_LIST
            if ahead(pair.rank, self.threshold):
                push(&self.heap, pair.rank)
        return self.heap.size > 0

    cdef int prepare_pool(self) except -1:
        """Pack the symbols if that frees much, and give the pool whatever room they leave."""
        cdef Symbols packed
        if self.symbols.size > SPARSE * self.symbols.narrowest * self.symbols.tokens:
            self.free_lists()
            packed = Symbols(self.symbols.narrowest, self.symbols.size)
            packed.absorb(self.symbols)
            self.symbols = packed
        cdef size_t useful = 2 * self.symbols.tokens + LEAST_SPARE // sizeof(uint32_t)
        cdef size_t size = min(self.spare() // sizeof(uint32_t), useful, LARGEST_POOL)
        if self.pool.places == NULL:
            self.pool.places = <uint32_t*>allocate(size, sizeof(uint32_t))
            self.pool.size = size
            self.index_weights()
        elif size < self.pool.size:
            discard(self.pool.places + size, (self.pool.size - size) * sizeof(uint32_t))
            self.pool.size = size
        self.pool.used = self.pool.garbage = 0
        return 0

    cdef int index_weights(self) except -1 nogil:
        cdef const Weight* first = <const Weight*>self.symbols.weights.data
        cdef const Weight* weight = first
        cdef size_t i, entries = self.symbols.size // WEIGHT_STEP + 1
        self.weight_index = <uint32_t*>allocate(entries, sizeof(uint32_t))
        for i in range(entries):
            weight = weight_at(weight, i * WEIGHT_STEP)
            self.weight_index[i] = weight - first
        return 0

    cdef void allot_lists(self) noexcept nogil:
        """Open lists for the pairs of the heap, best first, and raise the threshold to the first that gets none.

        A best pair that is too common for a list stays in the heap alone, to be merged by a sweep.
        """
        cdef Rank* heap = <Rank*>self.heap.data
        cdef size_t i, size = self.heap.size // sizeof(Rank), kept = 0
        cdef size_t allowance = self.pool.size * 3 // 4  # the rest is for the pairs that the merges make
        cdef Rank best
        cdef Pair* pair
        while self.heap.size:
            best = pop(&self.heap)
            pair = find(self.table, best.key)
            if kept and (self.pool.used == 0 or self.pool.used + list_size(pair) > allowance):
                self.threshold = best
                break
            kept += 1
            heap[size - kept] = best  # in the room that the heap has given up
            if kept > 1 or is_listable(&self.pool, pair):
                open_list(&self.pool, pair)
                pair.places = 0  # `fill_lists` counts them again
        for i in range(min(kept, size // 2)):  # reversed, the kept ones come best first, and so are a heap
            heap[i], heap[size - 1 - i] = heap[size - 1 - i], heap[i]
        self.heap.size = kept * sizeof(Rank)

    cdef int fill_lists(self) except -1:
        self.table.build_sieve(self.threshold, self.heap.size // sizeof(Rank))
        self.scans += 1
        parts = self.symbols.parts(self.part_size)
        threads = max(min(self.threads, len(parts) // 2), 1)  # one part does not repay the start of a thread
        for _ in ordered_map(self._scan, parts, threads):
            check_interrupt()
        return 0

    def _scan(self, part):
        """Add the places in one range of the tape to their lists. Threads may do so at once."""
        cdef Window window
        cdef Match[MANY_MATCHES + MOST_PAIRS] matches
        cdef size_t stop, count = 0, windows = 0
        window.resume, stop = part
        with nogil:
            while self.symbols.read_until(&window, stop):
                count += self.table.match(&window, matches + count)
                if count >= FEW_MATCHES and self.list_matches(matches, count, count >= MANY_MATCHES):
                    count = 0
                windows += 1
                if windows % (SCAN_SPEED * PATIENCE // MOST_PAIRS) == 0:
                    check_interrupt()
            self.list_matches(matches, count, True)

    cdef bint list_matches(self, const Match* matches, size_t count, bint wait) noexcept nogil:
        """Returns False, and does nothing, if it would have to wait for another thread and is not to."""
        cdef uint32_t* places = self.pool.places
        cdef Pair* pair
        cdef size_t i
        if not PyThread_acquire_lock(self.lock, WAIT_LOCK if wait else NOWAIT_LOCK):
            return False
        for i in range(count):
            pair = matches[i].pair
            if pair.note != NO_LIST:
                places[pair.note + pair.places] = matches[i].position
                pair.places += 1
        PyThread_release_lock(self.lock)
        return True

    # One merge

    cdef int merge(self, Pair* pair) except -1 nogil:
        cdef bint may_overflow = self.pool.used + 2 * <size_t>pair.places > self.pool.size  # two new pairs a place
        if may_overflow and self.pool.garbage > self.pool.size // 16:
            collect_garbage(&self.pool, self.table, self.threshold)
        cdef uint64_t key = pair.rank.key
        cdef bint listed = pair.note != NO_LIST
        cdef uint32_t* places = self.pool.places + pair.note
        cdef size_t joined
        if listed:
            joined = self.join_all(key, places, header_of(&self.pool, pair).length)
        else:
            joined = self.sweep(key)
        drop_list(&self.pool, pair)
        pair.rank.count = 0
        self.symbols.tokens -= joined
        self.update_counts(key, listed)
        if self.left.listed or self.right.listed:
            self.list_new_pairs(places, joined)
        forget(&self.left)
        forget(&self.right)
        return 0

    cdef Py_ssize_t join_all(self, uint64_t key, uint32_t* places, size_t count) except -1 nogil:
        """Merge at `places`, keep those where the pair still was, and return how many they are."""
        cdef Tape tape = tape_of(self.symbols)
        cdef const Weight* weights = <const Weight*>self.symbols.weights.data
        cdef const uint32_t* index = self.weight_index
        cdef Side left = self.left, right = self.right  # copies, which the compiler can keep in registers
        cdef uint32_t symbol = self.next_symbol
        cdef size_t i, place, joined = 0
        cdef uint64_t weight
        cdef Joint joint
        for i in range(min(count, <size_t>LOOK_AHEAD)):
            fetch(tape, index, places[i])
        for i in range(count):
            if i + LOOK_AHEAD < count:
                fetch(tape, index, places[i + LOOK_AHEAD])
            place = places[i]
            if join(tape, place, key, symbol, &joint):
                weight = weight_at(weights + index[place // WEIGHT_STEP], place).count
                meet(&left, joint.left, weight)
                meet(&right, joint.right, weight)
                places[joined] = place
                joined += 1
            if i % PATIENCE == PATIENCE - 1:
                check_interrupt()
        self.left.size, self.right.size = left.size, right.size
        self.spend(count + MERGE_EFFORT)
        return joined

    cdef Py_ssize_t sweep(self, uint64_t key) except -1 nogil:
        """Merge a pair that is too common for a list, as a scan finds it, and return at how many places."""
        cdef const Weight* weight = <const Weight*>self.symbols.weights.data
        cdef Tape tape = tape_of(self.symbols)
        cdef Window window
        cdef uint32_t* symbols = window.symbols
        cdef uint32_t[MOST_PAIRS] found
        cdef uint32_t new = self.next_symbol
        cdef size_t i, at, count, joined = 0
        self.scans += 1
        window.resume = ORIGIN
        while self.symbols.read(&window):
            count = 0
            for i in range(<size_t>window.pairs):
                found[count] = i  # always written, and kept only on a match: there is no branch to guess
                count += load64(symbols + i) == as_in_window(key)
            for i in range(count):
                at = found[i]
                if symbols[at] == new:  # in "aaa", the merge before took this token
                    continue
                if at == 0 or at + 1 == <size_t>window.pairs:  # a neighbour is outside the window
                    joined += self.join_all(key, window.positions + at, 1)
                else:
                    weight = weight_at(weight, window.positions[at])
                    meet(&self.left, symbols[at - 1], weight.count)
                    meet(&self.right, symbols[at + 2], weight.count)
                    fuse(tape, window.positions[at], window.positions[at + 1], window.positions[at + 2], new)
                    joined += 1
                symbols[at + 1] = new  # what the next place has on its left
            self.spend(window.pairs // SCAN_SPEED)
        return joined

    cdef int update_counts(self, uint64_t key, bint listed) except -1 nogil:
        """Move the neighbours' counts from the pairs that they made with the old symbols to those with the new."""
        cdef uint32_t first = left_of(key), second = right_of(key), new = self.next_symbol, symbol
        # In "abab" the first merge met "a" on its right, but the second took that "a", and met the first on its left.
        cdef Neighbour back_to_back = self.left.by_symbol[new]
        cdef Neighbour* neighbour
        cdef size_t i
        for i in range(self.left.size):
            prefetch(home(self.table, pair_key(self.left.seen[i], first)))
        for i in range(self.right.size):
            prefetch(home(self.table, pair_key(second, self.right.seen[i])))
        for i in range(self.left.size):
            symbol = self.left.seen[i]
            neighbour = &self.left.by_symbol[symbol]
            if symbol != SEPARATOR:
                self.withdraw(pair_key(symbol, first), neighbour)
                self.left.listed |= self.introduce(pair_key(symbol, new), neighbour, listed)
        for i in range(self.right.size):
            symbol = self.right.seen[i]
            neighbour = &self.right.by_symbol[symbol]
            if symbol != SEPARATOR:
                self.withdraw(pair_key(second, symbol), neighbour)
                if symbol == first:
                    neighbour.count -= back_to_back.count
                    neighbour.places -= back_to_back.places
                self.right.listed |= self.introduce(pair_key(new, symbol), neighbour, listed)
        return 0

    cdef inline void withdraw(self, uint64_t key, const Neighbour* neighbour) noexcept nogil:
        cdef Pair* pair = find(self.table, key)
        if pair.rank.count:
            pair.rank.count -= neighbour.count
            pair.places -= neighbour.places

    cdef inline bint introduce(self, uint64_t key, Neighbour* neighbour, bint listed) except -1 nogil:
        """Enter a new pair where its rank puts it. Returns whether it got a list, which is still to be filled."""
        cdef Rank rank = Rank(key=key, count=neighbour.count)
        cdef Pair* pair = self.table.offer(rank, neighbour.places) if ahead(rank, self.table.floor) else NULL
        if pair == NULL or not ahead(rank, self.threshold):
            return False
        push(&self.heap, rank)
        if not listed or self.pool.used + list_size(pair) > self.pool.size:
            return False
        open_list(&self.pool, pair)
        neighbour.cursor = pair.note
        return True

    cdef void list_new_pairs(self, const uint32_t* places, size_t count) noexcept nogil:
        """Fill the lists that `introduce` opened, from the places that were merged."""
        cdef Tape tape = tape_of(self.symbols)
        cdef uint32_t* pool = self.pool.places
        cdef uint32_t overwritten = pool[0]  # by `note_place`
        cdef size_t i, before, after
        for i in range(count):
            if i + LOOK_AHEAD < count:
                fetch(tape, self.weight_index, places[i + LOOK_AHEAD])
            if self.left.listed:
                before = previous_start(tape, places[i])
                note_place(pool, &self.left.by_symbol[symbol_at(tape, before, places[i])], before)
            if self.right.listed:
                after = next_start(tape, places[i])
                note_place(pool, &self.right.by_symbol[symbol_at(tape, after, next_start(tape, after))], places[i])
        pool[0] = overwritten
