"""BPE for the chunks that the cache misses: many at a time, without a branch for the processor to guess.

One merge is a chain of dependent loads, so a chunk merged alone leaves the processor idle. Here each chunk has a lane,
and a round makes one merge in every lane: the chains overlap, and their cache misses with them.

A chunk too long for a lane goes window by window. A list of tokens is the encoding of its text exactly when each two
neighbours are the encoding of theirs. So a window starts a few tokens back, and if it begins with the same token as
before, the two encodings join. If not, wider windows go through the heap.
"""

from libc.stdint cimport int32_t, uint8_t
from libc.string cimport memcpy

from leantok._native.bits cimport leading_zeros, prefetch, take_lowest, trailing_zeros
from leantok._native.buffer cimport reserve
from leantok._native.interrupt cimport check_interrupt
from leantok._native.simd.dispatch cimport simd_level
from leantok.subword.models.bpe.first_symbols cimport first_symbols, settled_symbols
from leantok.subword.models.bpe.heap cimport Merge, merge_by_heap
from leantok.subword.models.bpe.layout cimport (
    Bucket, Pairs, bucket_of, member_bit, merged, pair_of, pair_slot, slot_symbol,
)
from leantok.subword.vocab.tokens cimport NOTHING

cdef extern from "leantok/_native/simd/smallest.h" nogil:
    uint32_t smallest "leantok_smallest"(SimdLevel level, const uint32_t* keys, int count)

cdef extern from "leantok/_native/simd/pairs.h" nogil:
    bint merge_in_vectors "leantok_merge_pairs"(
        SimdLevel level, const Bucket* buckets, const uint64_t* slots, uint64_t multiplier, uint64_t bucket_mask,
        uint64_t slot_mask, const uint32_t* lefts, const uint32_t* rights, size_t count, uint32_t* symbols,
    )

cdef enum:
    FEW_QUESTIONS = 12      # fewer are answered sooner one by one than in vectors
    NARROW = 16             # positions; a lane that uses no more, or twice as many, searches no more
    POSITION_BITS = 6
    KEY_BASE = 1 << 28      # makes each key an ordinary float: see simd/avx2/smallest.h
    NO_KEY = KEY_BASE | (NOTHING << POSITION_BITS)
    OVERLAP = 3             # tokens that the next window encodes again
    HEAP_WINDOW = 1 << 10   # bytes, at first
    MAX_WINDOW = 1 << 30
    WINDOWS_PER_CHECK = 1 << 13
    LAST = POSITIONS - 1


cdef inline uint32_t key_of(uint32_t symbol, uint32_t position) noexcept nogil:
    """Keys sort by the symbol that a merge makes, and then by its position: the smallest is the next merge."""
    return KEY_BASE | (symbol << POSITION_BITS) | position


cdef inline uint32_t key_symbol(uint32_t key) noexcept nogil:
    return (key - KEY_BASE) >> POSITION_BITS


cdef inline uint64_t bit(size_t number) noexcept nogil:
    return <uint64_t>1 << number


cdef inline bint settle(const Merges* merges, Chunk* chunk) noexcept nogil:
    """Encode as much of a new chunk as needs no merging, and say whether that is all of it."""
    cdef const uint8_t* text = chunk.text
    chunk.count = settled_symbols(merges, &text, chunk.text + chunk.size, chunk.readable, chunk.ids)
    chunk.done = text - chunk.text
    return chunk.done == chunk.size


cdef inline Py_ssize_t step_back(const Merges* merges, const Chunk* chunk, Py_ssize_t* kept) noexcept nogil:
    """The offset at which symbol `kept` of a chunk begins. Both become 0 if the sizes are damaged."""
    cdef Py_ssize_t i, start = chunk.done
    for i in range(kept[0], chunk.count):
        start -= merges.sizes[min(chunk.ids[i], merges.symbol_count - 1)]
    if not 0 < kept[0] <= start:
        kept[0] = 0
        return 0
    return start


cdef Py_ssize_t spell(const Merges* merges, const Chunk* chunk, Py_ssize_t* position,
                      uint32_t* symbols, Py_ssize_t room) noexcept nogil:
    cdef const uint8_t* text = chunk.text + position[0]
    cdef Py_ssize_t count = first_symbols(merges, &text, chunk.text + chunk.size, chunk.readable, symbols, room)
    position[0] = text - chunk.text
    return count


cdef inline void ask(Merger* merger, size_t number, uint32_t left, uint32_t right, size_t key) noexcept nogil:
    merger.questions.lefts[number] = left
    merger.questions.rights[number] = right
    merger.questions.keys[number] = key


cdef void answer(const Pairs* pairs, Merger* merger, size_t count) noexcept nogil:
    """Set the key of each question."""
    cdef const Questions* questions = &merger.questions
    cdef uint32_t symbols[QUESTIONS]
    cdef size_t i
    if count < FEW_QUESTIONS or not merge_in_vectors(
        merger.level, pairs.buckets, pairs.slots, pairs.multiplier, pairs.bucket_mask, pairs.slot_mask,
        questions.lefts, questions.rights, count, symbols,
    ):
        answer_one_by_one(pairs[0], merger, count)
        return
    for i in range(count):
        symbols[i] = key_of(symbols[i], questions.keys[i] % POSITIONS)
    for i in range(count):
        merger.keys[questions.keys[i]] = symbols[i]


cdef inline void answer_one_by_one(Pairs pairs, Merger* merger, size_t count) noexcept nogil:
    """Short loops keep many loads from memory under way at once. `pairs` is a copy, so it stays in registers."""
    cdef const Questions* questions = &merger.questions
    cdef uint64_t asked[QUESTIONS]
    cdef uint32_t slots[QUESTIONS]
    cdef Bucket bucket
    cdef uint64_t hashed
    cdef uint32_t symbol
    cdef size_t i
    cdef int member
    for i in range(count):
        asked[i] = pair_of(questions.lefts[i], questions.rights[i])
        hashed = asked[i] * pairs.multiplier
        bucket = pairs.buckets[bucket_of(&pairs, hashed)]
        member = (bucket.members >> member_bit(hashed)) & 1
        slots[i] = pair_slot(&pairs, hashed, bucket.pilot) & -member  # or else slot 0, which is always at hand
        prefetch(pairs.slots + slots[i])
    for i in range(count):
        symbol = slot_symbol(pairs.slots[slots[i]], asked[i])
        merger.keys[questions.keys[i]] = key_of(symbol, questions.keys[i] % POSITIONS)


cdef inline Py_ssize_t load(const Merges* merges, Merger* merger, size_t number, Chunk* chunk,
                            size_t asked) noexcept nogil:
    """Put the next window of `chunk` in a lane, ask about its pairs, and return its number of symbols."""
    cdef Lane* lane = merger.lanes + number
    lane.chunk = chunk
    lane.kept = lane.stop = 0
    if chunk.count > OVERLAP:
        lane.kept = chunk.count - OVERLAP
        lane.stop = step_back(merges, chunk, &lane.kept)
    cdef Py_ssize_t i, count = spell(merges, chunk, &lane.stop, lane.symbols + 1, POSITIONS - 2)
    lane.symbols[0] = lane.symbols[LAST] = NOTHING
    lane.alive = (bit(count) - 1) << 1
    for i in range(1, count):
        ask(merger, asked + i - 1, lane.symbols[i], lane.symbols[i + 1], number * POSITIONS + i)
    return count


cdef inline uint32_t merge(Merger* merger, size_t number, uint32_t best, size_t asked) noexcept nogil:
    """Make the merge whose key is `best`, ask about the two new pairs, and return the key that is left to clear."""
    cdef Lane* lane = merger.lanes + number
    cdef uint32_t at = best % POSITIONS, symbol = key_symbol(best)
    cdef uint64_t lower = bit(at) - 1
    cdef uint64_t below = lane.alive & lower, above = lane.alive & (~lower << 1)

    # The first and the last position hold NOTHING, and stand in for a neighbour that is not there.
    cdef uint32_t right = trailing_zeros(above | bit(LAST))
    above &= above - 1  # without `right`, which the merge takes
    cdef uint32_t after = trailing_zeros(above | bit(LAST))
    cdef uint32_t before = LAST ^ leading_zeros(below | bit(0))  # the highest bit: here the xor equals a subtraction
    ask(merger, asked, lane.symbols[before], symbol, number * POSITIONS + before)
    ask(merger, asked + 1, symbol, lane.symbols[after], number * POSITIONS + at)
    lane.alive = below | bit(at) | above
    lane.symbols[at] = symbol
    return number * POSITIONS + right


cdef inline uint64_t find_bests(Merger* merger, uint64_t lanes, int width, uint32_t* bests) noexcept nogil:
    """Note the next merge of each of these lanes, and return those that have one."""
    cdef uint64_t rest = lanes
    cdef size_t number
    while rest:
        number = take_lowest(&rest)
        bests[number] = smallest(merger.level, merger.keys + number * POSITIONS, width)
        lanes ^= <uint64_t>(bests[number] >= NO_KEY) << number
    return lanes


cdef inline void run_rounds(const Pairs* pairs, Merger* merger, uint64_t narrow, uint64_t half,
                            uint64_t wide) noexcept nogil:
    """Merge to the end in the lanes that have their bit in one of the three sets, which go by width."""
    cdef uint32_t bests[LANES]
    cdef uint32_t spent[LANES]
    cdef uint64_t rest, active = 0
    cdef size_t i, count, number
    cdef int _round
    for _round in range(POSITIONS):  # more than enough, unless the table is damaged
        narrow = find_bests(merger, narrow, NARROW, bests)
        half = find_bests(merger, half, 2 * NARROW, bests)
        wide = find_bests(merger, wide, POSITIONS, bests)
        active = narrow | half | wide
        if not active:
            return
        rest = active
        count = 0
        while rest:
            number = take_lowest(&rest)
            spent[count] = merge(merger, number, bests[number], 2 * count)
            count += 1
        for i in range(count):
            merger.keys[spent[i]] = NO_KEY
        answer(pairs, merger, 2 * count)
    while active:
        clear_keys(merger.keys + take_lowest(&active) * POSITIONS, POSITIONS)


cdef void clear_keys(uint32_t* keys, size_t count) noexcept nogil:
    cdef size_t i
    for i in range(count):
        keys[i] = NO_KEY


cdef int open_merger(Merger* merger) except -1:
    """A lane is done when it has no key left, so the keys need clearing only this once."""
    clear_keys(merger.keys, LANES * POSITIONS)
    merger.level = simd_level()
    return 0


cdef inline bint unload(const Merges* merges, Lane* lane) noexcept nogil:
    """Join the window to its chunk, unless it is no longer than the last or disagrees with it."""
    cdef Chunk* chunk = lane.chunk
    cdef uint64_t alive = lane.alive
    cdef uint32_t* out = chunk.ids + lane.kept
    if lane.stop <= chunk.done or (lane.kept and out[0] != lane.symbols[1]):
        return False
    alive &= ~bit(0)
    while alive:
        out[0] = lane.symbols[take_lowest(&alive)]
        prefetch(merges.ids + min(out[0], merges.in_order))
        out += 1
    chunk.count = out - chunk.ids
    chunk.done = lane.stop
    return True


cdef inline void merge_windows(const Merges* merges, Merger* merger, Chunk** chunks, int count) noexcept nogil:
    """Merge the next window of each chunk, in a lane of its own."""
    cdef uint64_t used = 0, over_narrow = 0, over_half = 0  # a bit for each lane
    cdef Py_ssize_t size, asked = 0
    cdef int i
    for i in range(count):
        size = load(merges, merger, i, chunks[i], asked)
        used |= bit(i)
        over_narrow |= <uint64_t>(size > NARROW) << i
        over_half |= <uint64_t>(size > 2 * NARROW) << i
        asked += size - 1
        if asked > QUESTIONS - POSITIONS or i == count - 1:
            answer(&merges.pairs, merger, asked)
            asked = 0
    run_rounds(&merges.pairs, merger, used & ~over_narrow, over_narrow & ~over_half, over_half)


cdef int merge_chunks(const Merges* merges, Merger* merger, Chunk** chunks, Py_ssize_t count) except -1 nogil:
    cdef Chunk* loading[LANES]  # each is written before it is known to count, which saves a branch
    cdef Lane* lane
    cdef Py_ssize_t taken = 0, windows = 0
    cdef int i, used, unfinished = 0
    while unfinished or taken < count:
        used = unfinished
        while used < LANES and taken < count:
            loading[used] = chunks[taken]
            used += not settle(merges, chunks[taken])
            taken += 1
        merge_windows(merges, merger, loading, used)
        unfinished = 0
        for i in range(used):
            lane = merger.lanes + i
            if not unload(merges, lane):
                widen(merges, &merger.heap, lane.chunk)
            loading[unfinished] = lane.chunk
            unfinished += lane.chunk.done < lane.chunk.size
        windows += 1
        if windows % WINDOWS_PER_CHECK == 0:
            check_interrupt()
    return 0


cdef Merge by_table(const void* pairs, uint32_t left, uint32_t right, int32_t _start, int32_t _stop) noexcept nogil:
    cdef uint32_t symbol = merged(<const Pairs*>pairs, left, right)
    return Merge(symbol, symbol)


cdef int widen(const Merges* merges, Heap* heap, Chunk* chunk) except -1 nogil:
    """Encode the rest of `chunk` in windows that grow, and start further back, until each agrees with the last."""
    cdef Py_ssize_t kept, stop, count, overlap = OVERLAP, room = HEAP_WINDOW, unchecked = 0
    cdef uint32_t* window
    while chunk.done < chunk.size:
        if room > MAX_WINDOW:
            with gil:
                raise ValueError(f"a chunk of {chunk.size:,} bytes is too long for this vocabulary to encode")
        kept = max(chunk.count - overlap, 0)
        stop = step_back(merges, chunk, &kept)
        reserve(&heap.window, room * sizeof(uint32_t))
        window = <uint32_t*>heap.window.data
        count = spell(merges, chunk, &stop, window, room)
        count = merge_by_heap(heap, window, count, by_table, &merges.pairs)
        if stop < min(chunk.done + room // 2, chunk.size):  # too little headway for the work
            room *= 2
        elif kept and window[0] != chunk.ids[kept]:
            overlap *= 2
        else:
            memcpy(chunk.ids + kept, window, count * sizeof(uint32_t))
            chunk.count = kept + count
            chunk.done = stop
        unchecked += room
        if unchecked > WINDOWS_PER_CHECK * POSITIONS:
            unchecked = 0
            check_interrupt()
    return 0
