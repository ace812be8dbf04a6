"""The merge loop, over chunks that are in memory.

Only the best pairs have lists of their places, in a pool of fixed size, and only those are in the heap. When they are
used up, one scan makes lists for the next. A smaller pool or pair table means more scans, and the same merges.
"""

cimport cython
from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memmove

from leantok._native.bits cimport load64, prefetch
from leantok._native.buffer cimport Buffer, allocate, allocate_zeroed, append, free
from leantok._native.interrupt cimport check_interrupt
from leantok.bpe.training.neighbours cimport Neighbour, Side, forget, meet
from leantok.bpe.training.pages cimport give_back, give_back_buffer
from leantok.bpe.training.pairs cimport Match, Pair, PairTable, Rank, ahead, find, home
from leantok.bpe.training.rank_heap cimport pop, push
from leantok.bpe.training.symbols cimport (
    ORIGIN,
    SEPARATOR,
    WINDOW,
    Joint,
    Symbols,
    Tape,
    Weight,
    Window,
    fuse,
    join,
    next_start,
    pair_key,
    previous_start,
    symbol_at,
    tape_of,
    weight_at,
)

cdef enum:
    HEADER = 3         # a list in the pool follows its pair's two symbols and its length; Pair.note is where it starts
    WEIGHT_SHIFT = 8   # the index of weights has an entry for every 256 positions
    LOOK_AHEAD = 12    # places whose cache lines are fetched early
    PATIENCE = 1 << 20  # places between two looks for Ctrl-C


cdef inline void fetch(Tape tape, const uint32_t* weight_index, size_t place) noexcept nogil:
    prefetch(tape.text + place)
    prefetch(tape.starts + (place >> 3))
    prefetch(weight_index + (place >> WEIGHT_SHIFT))


@cython.final
cdef class Merger:
    """Learns up to `wanted` merges from `symbols`, which it consumes; the first gets the ID `first_id`.

    `room` is the memory for the symbols and the lists, and `slots` the size of the pair table. It stops at the rank
    `cutoff`, and skips the pairs of IDs for which `accept(left, right)` is false.
    """

    cdef Symbols symbols
    cdef uint32_t* weight_index
    cdef PairTable table
    cdef Rank threshold      # the heap has every pair ahead of this, under a rank that it had once
    cdef Buffer heap
    cdef uint32_t* pool
    cdef size_t pool_size, pool_used, garbage  # in places
    cdef Side left, right
    cdef size_t symbol_limit, next_symbol, last_census, room, slots, work
    cdef Buffer merges       # the IDs that `learn` has not returned yet
    cdef object cutoff, accept
    cdef readonly size_t scans, censuses

    def __init__(self, Symbols symbols not None, size_t first_id, size_t wanted, size_t room, size_t slots,
                 cutoff=(0, 0), accept=None):
        self.symbols, self.room, self.slots, self.cutoff, self.accept = symbols, room, slots, cutoff, accept
        self.next_symbol = first_id + 1
        self.symbol_limit = self.next_symbol + min(wanted, symbols.tokens)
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

    cdef void free_lists(self) noexcept nogil:
        give_back(self.pool, self.pool_size * sizeof(uint32_t))
        free(self.weight_index)
        self.pool, self.weight_index, self.pool_size = NULL, NULL, 0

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
        cdef uint32_t[2] ids = [(best.key >> 32) - 1, <uint32_t>best.key - 1]
        if not (ahead(pair.rank, self.threshold) and ahead(pair.rank, self.table.floor)):
            self.unlist(pair)
        elif pair.rank.count != best.count:
            push(&self.heap, pair.rank)
        elif pair.note == 0 and self.can_list(pair):
            self.heap.size = 0
        elif self.accept is not None and not self.accepts(ids[0], ids[1]):
            self.unlist(pair)
            pair.rank.count = 0
        else:
            append(&self.merges, ids, sizeof(ids))
            if self.next_symbol + 1 < self.symbol_limit:  # the last symbol is never written, and need not fit
                self.merge(pair)
            self.next_symbol += 1
        return 0

    cdef bint accepts(self, uint32_t left, uint32_t right) except -1 with gil:
        return self.accept(left, right)

    # Choosing the pairs that get lists

    cdef bint refill(self) except -1:
        """Fill the heap and the pool with the best pairs, or return False if there are none."""
        if self.table is None or not self.gather():
            if self.table is not None and self.table.cutoff == self.cutoff:
                return False
            self.take_census()
            if not self.gather():
                return False
        self.prepare_pool()
        with nogil:
            if self.allot_lists():
                self.fill_lists()
        return True

    cdef size_t spare(self) except? 0:
        """The memory for lists, or for a census, with a little to work in whatever happens."""
        return max(self.room - self.symbols.footprint if self.room > self.symbols.footprint else 0, 256)

    cdef int take_census(self) except -1:
        self.free_lists()
        self.table = None
        if self.censuses and self.next_symbol == self.last_census:  # `accept` refused a whole table
            self.slots *= 2
        self.last_census = self.next_symbol
        self.table = PairTable(self.slots, self.cutoff)
        cdef size_t possible = min(self.symbols.tokens, min(self.next_symbol, <size_t>1 << 16) ** 2)
        self.table.take_census([self.symbols], min(self.spare() // sizeof(Pair), possible * 4 // 3))
        self.censuses += 1
        return 0

    cdef bint gather(self) except -1 nogil:
        """Put the best pairs in the heap, without lists: about as many as can still be merged."""
        cdef size_t i
        cdef Pair* pair
        self.threshold = self.table.rank_after(min(self.symbol_limit - self.next_symbol + 1024, self.slots // 6))
        for i in range(self.table.slots):
            pair = &self.table.pairs[i]
            pair.note = 0
            if ahead(pair.rank, self.threshold):
                push(&self.heap, pair.rank)
        return self.heap.size > 0

    cdef int prepare_pool(self) except -1:
        """Pack the symbols if that frees much, and give the pool whatever room they leave."""
        cdef Symbols packed
        if 2.75 * self.symbols.narrowest * self.symbols.tokens < self.symbols.size:
            self.free_lists()
            packed = Symbols(self.symbols.narrowest, self.symbols.size)
            packed.absorb(self.symbols)
            self.symbols = packed
        if self.pool == NULL:
            self.pool_size = min(self.spare() // sizeof(uint32_t), 2 * self.symbols.tokens + 64, <size_t>1 << 31)
            self.pool = <uint32_t*>allocate(self.pool_size, sizeof(uint32_t))
            self.index_weights()
        self.pool_used = self.garbage = 0
        return 0

    cdef int index_weights(self) except -1 nogil:
        cdef const Weight* first = <const Weight*>self.symbols.weights.data
        cdef const Weight* weight = first
        cdef size_t i, entries = (self.symbols.size >> WEIGHT_SHIFT) + 1
        self.weight_index = <uint32_t*>allocate(entries, sizeof(uint32_t))
        for i in range(entries):
            weight = weight_at(weight, i << WEIGHT_SHIFT)
            self.weight_index[i] = weight - first
        return 0

    cdef inline bint can_list(self, const Pair* pair) noexcept nogil:
        return pair.places + <size_t>HEADER <= self.pool_size // 2

    cdef size_t allot_lists(self) except? 0 nogil:
        """Give room to the pairs of the heap, best first, and drop those for which there is none. Returns how many."""
        cdef Rank* heap = <Rank*>self.heap.data
        cdef size_t i, size = self.heap.size // sizeof(Rank), kept = 0
        cdef Rank best
        cdef Pair* pair
        while self.heap.size:
            best = pop(&self.heap)
            pair = find(self.table, best.key)
            if kept and (not self.pool_used or self.pool_used + HEADER + pair.places > self.pool_size * 3 // 4):
                self.threshold = best
                break
            kept += 1
            heap[size - kept] = best
            if kept > 1 or self.can_list(pair):
                self.open_list(pair)
                pair.places = 0  # `fill_lists` counts them again
        for i in range(min(kept, size // 2)):  # best first, they are a heap
            heap[i], heap[size - 1 - i] = heap[size - 1 - i], heap[i]
        self.heap.size = kept * sizeof(Rank)
        return kept if self.pool_used else 0

    cdef int fill_lists(self) except -1 nogil:
        cdef Window window
        cdef Match[WINDOW + 64] matches
        cdef Pair* pair
        cdef int i
        self.table.build_sieve(self.threshold, self.heap.size // sizeof(Rank))
        self.scans += 1
        window.resume = ORIGIN
        while self.symbols.read(&window):
            for i in range(self.table.match(&window, matches)):
                pair = matches[i].pair
                if pair.note:
                    self.pool[pair.note + pair.places] = window.positions[matches[i].index]
                    pair.places += 1
            self.spend(window.pairs // 4)
        return 0

    cdef inline int spend(self, size_t places) except -1 nogil:
        self.work += places
        if self.work > PATIENCE:
            self.work = 0
            check_interrupt()
        return 0

    # The pool

    cdef void open_list(self, Pair* pair) noexcept nogil:
        cdef uint32_t* header = self.pool + self.pool_used
        header[0], header[1], header[2] = pair.rank.key >> 32, <uint32_t>pair.rank.key, pair.places
        pair.note = self.pool_used + HEADER
        self.pool_used += HEADER + <size_t>pair.places

    cdef void unlist(self, Pair* pair) noexcept nogil:
        if pair.note:
            self.garbage += HEADER + <size_t>self.pool[pair.note - 1]
            pair.note = 0

    cdef void collect_garbage(self) noexcept nogil:
        cdef size_t at = 0, kept = 0, size
        cdef Pair* pair
        while at < self.pool_used:
            pair = find(self.table, pair_key(self.pool[at], self.pool[at + 1]))
            size = HEADER + <size_t>self.pool[at + 2]
            if pair.note and ahead(pair.rank, self.threshold):
                memmove(self.pool + kept, self.pool + at, size * sizeof(uint32_t))
                pair.note = kept + HEADER
                kept += size
            else:
                pair.note = 0
            at += size
        self.pool_used, self.garbage = kept, 0

    # One merge

    cdef int merge(self, Pair* pair) except -1 nogil:
        if self.pool_used + 2 * <size_t>pair.places > self.pool_size and self.garbage > self.pool_size // 16:
            self.collect_garbage()
        cdef uint64_t key = pair.rank.key
        cdef uint32_t* places = self.pool + pair.note
        cdef size_t joined = self.join_all(key, places, self.pool[pair.note - 1]) if pair.note else self.sweep(key)
        cdef bint listed = pair.note != 0
        self.unlist(pair)
        pair.rank.count = 0
        self.symbols.tokens -= joined
        self.update_counts(key, listed)
        if self.left.listed or self.right.listed:
            self.list_new_pairs(places, joined)
        forget(&self.left)
        forget(&self.right)
        return 0

    cdef Py_ssize_t join_all(self, uint64_t key, uint32_t* places, size_t count) except -1 nogil:
        """Merge at the rising `places`, keep those where the pair still was, and return how many they are."""
        cdef Tape tape = tape_of(self.symbols)
        cdef const Weight* weights = <const Weight*>self.symbols.weights.data
        cdef const uint32_t* index = self.weight_index
        cdef Side left = self.left, right = self.right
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
                weight = weight_at(weights + index[place >> WEIGHT_SHIFT], place).count
                meet(&left, joint.left, weight)
                meet(&right, joint.right, weight)
                places[joined] = place
                joined += 1
            if i % PATIENCE == PATIENCE - 1:
                check_interrupt()
        self.left.size, self.right.size = left.size, right.size
        self.spend(count + 64)
        return joined

    cdef Py_ssize_t sweep(self, uint64_t key) except -1 nogil:
        """Merge a pair that is too common for a list, as a scan finds it."""
        cdef const Weight* weight = <const Weight*>self.symbols.weights.data
        cdef Tape tape = tape_of(self.symbols)
        cdef Window window
        cdef uint32_t* symbols = window.symbols
        cdef uint32_t[WINDOW + 64] found
        cdef uint32_t new = self.next_symbol
        cdef uint64_t in_window = key << 32 | key >> 32
        cdef size_t i, at, count, joined = 0
        self.scans += 1
        window.resume = ORIGIN
        while self.symbols.read(&window):
            count = 0
            for i in range(<size_t>window.pairs):
                found[count] = i
                count += load64(symbols + i) == in_window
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
                symbols[at + 1] = new
            self.spend(window.pairs // 4)
        return joined

    cdef int update_counts(self, uint64_t key, bint listed) except -1 nogil:
        """Move the neighbours' counts from the pairs that they made with the old symbols to those with the new."""
        cdef uint32_t first = key >> 32, second = <uint32_t>key, new = self.next_symbol, symbol
        cdef Neighbour again = self.left.by_symbol[new]  # merges right after a merge, which saw `first` on its right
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
                    neighbour.count -= again.count
                    neighbour.places -= again.places
                self.right.listed |= self.introduce(pair_key(new, symbol), neighbour, listed)
        return 0

    cdef inline void withdraw(self, uint64_t key, const Neighbour* neighbour) noexcept nogil:
        cdef Pair* pair = find(self.table, key)
        if pair.rank.count:
            pair.rank.count -= neighbour.count
            pair.places -= neighbour.places

    cdef inline bint introduce(self, uint64_t key, Neighbour* neighbour, bint listed) except -1 nogil:
        """Enter a new pair where its rank puts it. Returns whether it got a list, which is still to be filled."""
        cdef Rank rank = Rank(neighbour.count, key)
        cdef Pair* pair = self.table.offer(rank, neighbour.places) if ahead(rank, self.table.floor) else NULL
        if pair == NULL or not ahead(rank, self.threshold):
            return False
        push(&self.heap, rank)
        if not listed or self.pool_used + HEADER + pair.places > self.pool_size:
            return False
        self.open_list(pair)
        neighbour.cursor = pair.note
        return True

    cdef void list_new_pairs(self, const uint32_t* places, size_t count) noexcept nogil:
        """Fill the lists that `introduce` opened. Other places go to pool[0], so that the loop need not branch."""
        cdef Tape tape = tape_of(self.symbols)
        cdef uint32_t* pool = self.pool
        cdef uint32_t saved = pool[0]
        cdef size_t i, other
        cdef Neighbour* neighbour
        for i in range(count):
            if i + LOOK_AHEAD < count:
                fetch(tape, self.weight_index, places[i + LOOK_AHEAD])
            if self.left.listed:
                other = previous_start(tape, places[i])
                neighbour = &self.left.by_symbol[symbol_at(tape, other, places[i])]
                pool[neighbour.cursor] = other
                neighbour.cursor += neighbour.cursor != 0
            if self.right.listed:
                other = next_start(tape, places[i])
                neighbour = &self.right.by_symbol[symbol_at(tape, other, next_start(tape, other))]
                pool[neighbour.cursor] = places[i]
                neighbour.cursor += neighbour.cursor != 0
        pool[0] = saved
