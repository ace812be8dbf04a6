"""BPE for the chunks that the cache misses: many at a time, without a branch for the processor to guess.

One merge is a chain of dependent loads, so a chunk merged alone leaves the processor idle. Here each chunk has a lane,
and a round makes one merge in every lane: the chains overlap, and their cache misses with them.

A chunk too long for a lane goes window by window. A list of tokens is the encoding of its text exactly when each two
neighbours are the encoding of theirs. So a window starts a few tokens back, and if it begins with the same token as
before, the two encodings join. If not, wider windows go through the heap.
"""

from libc.stdint cimport int32_t
from libc.string cimport memcpy

from leantok._native.bits cimport leading_zeros, prefetch, take_lowest, trailing_zeros
from leantok._native.buffer cimport reserve
from leantok._native.interrupt cimport check_interrupt
from leantok.bpe.first_symbols cimport first_symbols, settled_symbols
from leantok.bpe.heap cimport Merge, merge_by_heap
from leantok.bpe.model cimport (
    NOTHING, Bucket, Pairs, bucket_of, member_bit, merged, pair_of, pair_slot, slot_symbol,
)

cdef extern from "lanes.h" nogil:
    uint32_t smallest "leantok_smallest"(const uint32_t* keys, int count)

cdef enum:
    NARROW = 16             # positions; a lane that uses no more, or twice as many, searches no more
    POSITION_BITS = 6
    KEY_BASE = 1 << 28      # makes each key an ordinary float: see lanes.h
    NO_KEY = KEY_BASE | NOTHING << POSITION_BITS
    OVERLAP = 3             # tokens that the next window encodes again
    HEAP_WINDOW = 1 << 10   # bytes, at first
    MAX_WINDOW = 1 << 30
    WINDOWS_PER_CHECK = 1 << 13


cdef inline bint settle(const Model* model, Piece* piece) noexcept nogil:
    """Encode as much of a new piece as needs no merging, and say whether that is all of it."""
    cdef const uint8_t* text = piece.text
    piece.count = settled_symbols(model, &text, piece.text + piece.size, piece.readable, piece.symbols)
    piece.done = text - piece.text
    return piece.done == piece.size


cdef inline Py_ssize_t step_back(const Model* model, const Piece* piece, Py_ssize_t* kept) noexcept nogil:
    """The offset at which symbol `kept` of a piece begins. Both become 0 if the sizes are damaged."""
    cdef Py_ssize_t i, start = piece.done
    for i in range(kept[0], piece.count):
        start -= model.sizes[min(piece.symbols[i], model.symbol_count - 1)]
    if not 0 < kept[0] <= start:
        kept[0] = start = 0
    return start


cdef Py_ssize_t spell(const Model* model, const Piece* piece, Py_ssize_t* position,
                      uint32_t* symbols, Py_ssize_t room) noexcept nogil:
    cdef const uint8_t* text = piece.text + position[0]
    cdef Py_ssize_t count = first_symbols(model, &text, piece.text + piece.size, piece.readable, symbols, room)
    position[0] = text - piece.text
    return count


cdef inline void ask(Question* question, uint32_t left, uint32_t right, size_t key) noexcept nogil:
    question.pair, question.key = pair_of(left, right), key


cdef void answer(const Pairs* table, Merger* merger, size_t count) noexcept nogil:
    """Set the key of each question. Short loops keep many loads from memory under way at once."""
    cdef Pairs pairs = table[0]  # a copy that no store can alias, so it stays in registers
    cdef Question* question
    cdef Bucket bucket
    cdef uint64_t hashed
    cdef uint32_t symbol
    cdef size_t i
    for i in range(count):  # a pair that its bucket rules out reads slot 0, which is always at hand
        question = merger.questions + i
        hashed = question.pair * pairs.multiplier
        bucket = pairs.buckets[bucket_of(&pairs, hashed)]
        question.slot = pair_slot(&pairs, hashed, bucket.pilot) & -(bucket.members >> member_bit(hashed) & 1)
        prefetch(pairs.slots + question.slot)
    for i in range(count):
        question = merger.questions + i
        symbol = slot_symbol(pairs.slots[question.slot], question.pair)
        merger.keys[question.key] = KEY_BASE | symbol << POSITION_BITS | question.key % POSITIONS


cdef inline Py_ssize_t load(const Model* model, Merger* merger, size_t number, Piece* piece,
                            Question* questions) noexcept nogil:
    """Put the next window of `piece` in a lane, ask about its pairs, and return its number of symbols."""
    cdef Lane* lane = merger.lanes + number
    lane.piece, lane.kept, lane.stop = piece, 0, 0
    if piece.count > OVERLAP:
        lane.kept = piece.count - OVERLAP
        lane.stop = step_back(model, piece, &lane.kept)
    cdef Py_ssize_t i, count = spell(model, piece, &lane.stop, lane.symbols + 1, POSITIONS - 2)
    lane.symbols[0] = lane.symbols[POSITIONS - 1] = NOTHING
    lane.alive = (<uint64_t>2 << count) - 2
    for i in range(1, count):
        ask(questions + i - 1, lane.symbols[i], lane.symbols[i + 1], number * POSITIONS + i)
    return count


cdef inline uint32_t merge(Merger* merger, size_t number, uint32_t best, Question* questions) noexcept nogil:
    """Make the merge whose key is `best`, ask about the two new pairs, and return the key that is left to clear."""
    cdef Lane* lane = merger.lanes + number
    cdef uint32_t at = best % POSITIONS, symbol = (best - KEY_BASE) >> POSITION_BITS
    cdef uint64_t last = <uint64_t>1 << POSITIONS - 1, below = (<uint64_t>1 << at) - 1
    cdef uint64_t above = lane.alive & ~below << 1
    cdef uint32_t right = trailing_zeros(above | last)
    above &= above - 1
    below &= lane.alive
    cdef uint32_t after = trailing_zeros(above | last), before = 63 ^ leading_zeros(below | 1)
    ask(questions, lane.symbols[before], symbol, number * POSITIONS + before)
    ask(questions + 1, symbol, lane.symbols[after], number * POSITIONS + at)
    lane.alive = below | <uint64_t>1 << at | above
    lane.symbols[at] = symbol
    return number * POSITIONS + right


cdef inline void run_rounds(const Pairs* pairs, Merger* merger, uint64_t active, int width) noexcept nogil:
    """Merge to the end in each lane that has its bit in `active`."""
    cdef uint32_t bests[LANES]
    cdef uint32_t spent[LANES]
    cdef uint64_t rest
    cdef size_t i, count, number
    cdef int _round
    for _round in range(width):  # more than enough, unless the table is damaged
        rest = active
        while rest:
            number = take_lowest(&rest)
            bests[number] = smallest(merger.keys + number * POSITIONS, width)
            active ^= <uint64_t>(bests[number] >= NO_KEY) << number
        if not active:
            return
        rest, count = active, 0
        while rest:
            number = take_lowest(&rest)
            spent[count] = merge(merger, number, bests[number], merger.questions + 2 * count)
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


cdef void open_merger(Merger* merger) noexcept nogil:
    """A lane is done when it has no key left, so the keys need clearing only this once."""
    clear_keys(merger.keys, LANES * POSITIONS)


cdef inline bint unload(const Model* model, Lane* lane) noexcept nogil:
    """Join the window to its piece, unless it is no longer than the last or disagrees with it."""
    cdef Piece* piece = lane.piece
    cdef uint64_t alive = lane.alive
    cdef uint32_t* out = piece.symbols + lane.kept
    if lane.stop <= piece.done or (lane.kept and out[0] != lane.symbols[1]):
        return False
    alive &= ~(<uint64_t>1)
    while alive:
        out[0] = lane.symbols[trailing_zeros(alive)]
        prefetch(model.ids + min(out[0], model.in_order))
        out += 1
        alive &= alive - 1
    piece.count, piece.done = out - piece.symbols, lane.stop
    return True


cdef int merge_pieces(const Model* model, Merger* merger, Piece* pieces, Py_ssize_t count) except -1 nogil:
    """Encode each piece to its end. None is empty, and each has `count` and `done` at 0."""
    cdef Piece* loading[LANES]
    cdef uint64_t over_narrow, over_half  # a bit for each lane that needs a wider search
    cdef Lane* lane
    cdef Py_ssize_t size, asked, taken = 0, windows = 0
    cdef int i, used, carried = 0
    while carried or taken < count:
        used = carried
        while used < LANES and taken < count:
            loading[used] = pieces + taken
            used += not settle(model, pieces + taken)
            taken += 1
        over_narrow = over_half = carried = asked = 0
        for i in range(used):
            size = load(model, merger, i, loading[i], merger.questions + asked)
            over_narrow |= <uint64_t>(size > NARROW) << i
            over_half |= <uint64_t>(size > 2 * NARROW) << i
            asked += size - 1
            if asked > QUESTIONS - POSITIONS or i == used - 1:
                answer(&model.pairs, merger, asked)
                asked = 0
        run_rounds(&model.pairs, merger, ~over_narrow & (~<uint64_t>0 >> LANES - used if used else 0), NARROW)
        run_rounds(&model.pairs, merger, over_narrow & ~over_half, 2 * NARROW)
        run_rounds(&model.pairs, merger, over_half, POSITIONS)
        for i in range(used):
            lane = merger.lanes + i
            if not unload(model, lane):
                widen(model, &merger.heap, lane.piece)
            loading[carried] = lane.piece
            carried += lane.piece.done < lane.piece.size
        windows += 1
        if windows % WINDOWS_PER_CHECK == 0:
            check_interrupt()
    return 0


cdef Merge by_table(const void* pairs, uint32_t left, uint32_t right, int32_t _start, int32_t _stop) noexcept nogil:
    cdef uint32_t symbol = merged(<const Pairs*>pairs, left, right)
    return Merge(symbol, symbol)


cdef int widen(const Model* model, Heap* heap, Piece* piece) except -1 nogil:
    """Encode the rest of `piece` in windows that grow, and start further back, until each agrees with the last."""
    cdef Py_ssize_t kept, stop, count, overlap = OVERLAP, room = HEAP_WINDOW, unchecked = 0
    cdef uint32_t* window
    while piece.done < piece.size:
        if room > MAX_WINDOW:
            with gil:
                raise ValueError(f"a chunk of {piece.size:,} bytes is too long for this vocabulary to encode")
        kept = max(piece.count - overlap, 0)
        stop = step_back(model, piece, &kept)
        reserve(&heap.window, room * sizeof(uint32_t))
        window = <uint32_t*>heap.window.data
        count = spell(model, piece, &stop, window, room)
        count = merge_by_heap(heap, window, count, by_table, &model.pairs)
        if stop < min(piece.done + room // 2, piece.size):  # too little headway for the work
            room *= 2
        elif kept and window[0] != piece.symbols[kept]:
            overlap *= 2
        else:
            memcpy(piece.symbols + kept, window, count * sizeof(uint32_t))
            piece.count, piece.done = kept + count, stop
        unchecked += room
        if unchecked > WINDOWS_PER_CHECK * POSITIONS:
            unchecked = 0
            check_interrupt()
    return 0
