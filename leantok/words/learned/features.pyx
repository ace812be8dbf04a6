"""The linear model: each feature of a gap or a word has a slot in a table of weights. Stored models depend on it.

Waiting for memory is most of the cost. So the features that share a key share a *row*: the key is hashed once, and a
feature's slot is that hash xor a small number, its *column*, which nearly always keeps it in the same cache line.
A key may be a cluster, a stretch of clusters, or a few numbers that choose among small tables.
"""

from cpython.buffer cimport PyBUF_SIMPLE, PyBuffer_Release, PyObject_GetBuffer
from libc.stdint cimport uint64_t

from leantok._native.bits cimport leading_zeros, prefetch
from leantok.words.learned.gaps cimport CLASS_BITS, extend_hash
from leantok.words.learned.search cimport SCORED
from leantok.words.learned.templates cimport (
    ALL_CLASSES, CLUSTER_BEFORE, CLUSTER_PAIR, FIRST_THREE_CHARACTERS, INNER_CLASS_MASK, INNER_CLASSES,
    LAST_THREE_CHARACTERS, LEFT_PAIR, LONG_WORD, OUTER_CLASS_MASK, REPEATS, RIGHT_PAIR, SIDE_RANKS, SPAN_LENGTHS,
    TOKEN_PAIR, TOKEN_RANK, TWO_CHARACTERS, WORD_LENGTHS, WORD_PAIR, WORD_SHAPE, characters, cut_and_lengths, far_left,
    far_right, pair, repeats, slot, told, word_pair
)

cdef enum:
    MIN_BITS = 12       # of a slot; every column is smaller, so a row stays inside the table
    MAX_BITS = 31
    RANKS = 8           # a rank is less, and so is a length that is told
    CUT_PATTERNS = 32   # the ways in which tokens can end at and inside a scored word are fewer
    AHEAD = 4           # gaps whose weights are on their way into the cache

cdef enum:              # the first column of each kind of feature in the row of a cluster
    BEFORE = 0
    AFTER = 16
    IN_WORD = 32

cdef enum:              # in the row of a stretch; the columns from RIGHT are laid out as those from LEFT are
    LEFT = 0
    FAR = 2
    WITH_NEIGHBOUR = 4
    ENDING = 28
    STARTING = 29
    SPELLING = 30
    RIGHT = 32
    SPANNING = 59


ctypedef fused weight_t:
    int8_t              # in a stored model
    int32_t             # while training


cdef struct Fetched:    # the slots of a gap that no cache is likely to have
    uint32_t rare[RARE_FEATURES]
    uint32_t spellings[SCORED]


cdef class Weights:
    """A model's weights: a table of signed bytes, whose size is a power of two."""

    def __cinit__(self, table):
        PyObject_GetBuffer(table, &self.buffer, PyBUF_SIMPLE)
        cdef size_t size = self.buffer.len
        if not 1U << MIN_BITS <= size <= 1U << MAX_BITS or size & (size - 1):
            raise ValueError(f"{size} weights are too few, or not a power of two")
        self.table = <const int8_t*>self.buffer.buf
        self.shift = leading_zeros(size) + 1

    def __dealloc__(self):
        PyBuffer_Release(&self.buffer)

    cdef int32_t score(self, Gaps gaps, Step* steps) noexcept nogil:
        """Set the scores in `steps`, and return that of a long word."""
        return score_gaps(gaps, self.table, self.shift, steps)


cdef int32_t score_unscaled(Gaps gaps, const int32_t* weights, int shift, Step* steps) noexcept nogil:
    """`Weights.score`, by weights that are still being learned."""
    return score_gaps(gaps, weights, shift, steps)


cdef inline int32_t score_gaps(Gaps gaps, const weight_t* weights, int shift, Step* steps) noexcept nogil:
    """Each gap's weights are asked for AHEAD - 1 gaps before they are summed."""
    cdef Fetched[AHEAD] ring
    cdef Py_ssize_t i, coming
    for i in range(1 - SCORED, 1):
        steps[i].row = 0
    for coming in range(1, gaps.count + AHEAD):
        if coming <= gaps.count:
            fetch(gaps.at + coming, weights, shift, &ring[<size_t>coming % AHEAD], steps + coming)
        i = coming - (AHEAD - 1)
        if i >= 1:
            score_words(gaps.at + i, weights, shift, &ring[<size_t>i % AHEAD], steps + i)
            if i < gaps.count:
                score_cut(gaps.at + i, weights, shift, &ring[<size_t>i % AHEAD], steps + i)
    return weights[long_word_slot(shift)]


cdef inline void fetch(const Gap* gap, const weight_t* weights, int shift, Fetched* slots, Step* step) noexcept nogil:
    """The rows of the token and the dictionary word that end here come with the spellings, unless they are long."""
    cdef int i
    rare_slots(gap, shift, slots.rare)
    spelling_slots(gap, SCORED, shift, slots.spellings)
    step.row = cluster_row(gap, shift)
    for i in range(RARE_FEATURES):
        prefetch(weights + slots.rare[i])
    for i in range(SCORED):
        prefetch(weights + slots.spellings[i])
    prefetch(weights + step.row)
    prefetch(weights + word_row(gap.starting_word, shift))
    prefetch(weights + stretch_row(gap.right, shift))
    prefetch(weights + stretch_row(far_right(gap), shift))


cdef inline void score_words(
    const Gap* end, const weight_t* weights, int shift, const Fetched* fetched, Step* step
) noexcept nogil:
    cdef uint32_t[SHAPE_FEATURES] slots
    cdef uint32_t inner_cuts = 0
    cdef int back
    for back in range(SCORED):
        shape_slots(end, back + 1, (step - back).row, step.row, inner_cuts, shift, slots)
        step.words[back] = weights[fetched.spellings[back]] + total(weights, slots, SHAPE_FEATURES)
        inner_cuts += (end - back - 1).cut


cdef inline void score_cut(
    const Gap* gap, const weight_t* weights, int shift, const Fetched* fetched, Step* step
) noexcept nogil:
    cdef uint32_t[ROW_FEATURES] slots
    row_slots(gap, step.row, step[1].row, shift, slots)
    step.cut = total(weights, fetched.rare, RARE_FEATURES) + total(weights, slots, ROW_FEATURES)


cdef inline int32_t total(const weight_t* weights, const uint32_t* slots, int count) noexcept nogil:
    cdef int32_t i, score = 0
    for i in range(count):
        score += weights[slots[i]]
    return score


cdef void gap_slots(const Gap* gap, int shift, uint32_t* slots) noexcept nogil:
    """Write the GAP_FEATURES slots of a cut at `gap`."""
    rare_slots(gap, shift, slots)
    row_slots(gap, cluster_row(gap, shift), cluster_row(gap + 1, shift), shift, slots + RARE_FEATURES)


cdef WordSlots word_slots(const Gap* end, int length, int shift) noexcept nogil:
    """The slots of the `length` clusters before `end` as one word."""
    cdef WordSlots slots
    cdef uint32_t[SCORED] spellings
    cdef uint32_t inner_cuts = 0
    cdef int i
    spelling_slots(end, SCORED, shift, spellings)
    slots.spelling = spellings[length - 1]
    for i in range(1, length):
        inner_cuts += (end - i).cut
    shape_slots(
        end, length, cluster_row(end - length + 1, shift), cluster_row(end, shift), inner_cuts, shift, slots.shape
    )
    return slots


cdef uint32_t long_word_slot(int shift) noexcept nogil:
    return slot(LONG_WORD, 0, shift)


cdef inline uint32_t cluster_row(const Gap* gap, int shift) noexcept nogil:
    return slot(CLUSTER_BEFORE, gap.cluster, shift)


cdef inline uint32_t stretch_row(uint64_t hashed, int shift) noexcept nogil:
    return <uint32_t>(hashed >> shift)


cdef inline uint32_t word_row(uint32_t word, int shift) noexcept nogil:
    """The same row, from the half of the hash that a gap keeps of a dictionary word."""
    return stretch_row(<uint64_t>word << 32, shift)


cdef inline void rare_slots(const Gap* gap, int shift, uint32_t* slots) noexcept nogil:
    """Runs of characters, and pairs of clusters, of dictionary words and of tokens."""
    slots[0] = slot(TWO_CHARACTERS, characters(gap, 1, 2), shift)
    slots[1] = slot(FIRST_THREE_CHARACTERS, characters(gap, 0, 3), shift)
    slots[2] = slot(LAST_THREE_CHARACTERS, characters(gap, 1, 3), shift)
    slots[3] = slot(CLUSTER_PAIR, pair(gap.cluster, gap[1].cluster), shift)
    slots[4] = slot(WORD_PAIR, word_pair(gap), shift)
    slots[5] = slot(TOKEN_PAIR, pair(gap.left, gap.right), shift) ^ gap.cut
    slots[6] = slot(LEFT_PAIR, pair(far_left(gap), gap.left), shift) ^ gap.cut
    slots[7] = slot(RIGHT_PAIR, pair(gap.right, far_right(gap)), shift) ^ gap.cut


cdef inline void row_slots(const Gap* gap, uint32_t before, uint32_t after, int shift, uint32_t* slots) noexcept nogil:
    """Each slot is `row ^ column`. `before` and `after` are the rows of the clusters beside the gap."""
    cdef uint32_t cut = gap.cut
    cdef uint32_t inner_classes = (gap.classes & INNER_CLASS_MASK) >> CLASS_BITS
    cdef uint32_t left_length = told(gap.left_length), right_length = told(gap.right_length)
    cdef uint32_t token_lengths = cut_and_lengths(gap, gap.left_length, gap.right_length)
    cdef uint32_t left = stretch_row(gap.left, shift) ^ LEFT, right = stretch_row(gap.right, shift) ^ RIGHT
    # Classes of characters, letters that repeat, and clusters.
    slots[0] = slot(INNER_CLASSES, 0, shift) ^ (2 * inner_classes + cut)
    slots[1] = slot(ALL_CLASSES, gap.classes & OUTER_CLASS_MASK, shift) ^ inner_classes
    slots[2] = slot(REPEATS, repeats(gap), shift) ^ (2 * inner_classes + cut)
    slots[3] = before ^ BEFORE
    slots[4] = after ^ AFTER
    # The dictionary's words that end at the gap, start at it, or span it.
    slots[5] = slot(WORD_LENGTHS, 0, shift) ^ cut_and_lengths(gap, gap.ending_length, gap.starting_length)
    slots[6] = slot(SPAN_LENGTHS, 0, shift) ^ cut_and_lengths(gap, gap.span_before, gap.span_after)
    slots[7] = word_row(gap.ending_word, shift) ^ ENDING
    slots[8] = word_row(gap.starting_word, shift) ^ STARTING
    slots[9] = word_row(gap.spanning_word, shift) ^ (SPANNING + told(gap.span_before))
    # The tokens, two on each side.
    slots[10] = slot(SIDE_RANKS, gap.left_rank + RANKS * gap.right_rank, shift) ^ token_lengths
    slots[11] = slot(TOKEN_RANK, gap.token_rank, shift) ^ token_lengths
    slots[12] = left ^ cut
    slots[13] = right ^ cut
    slots[14] = before ^ (BEFORE + 2 * left_length + cut)
    slots[15] = after ^ (AFTER + 2 * right_length + cut)
    slots[16] = left ^ (WITH_NEIGHBOUR * right_length + 2 * (gap.right_rank != 0) + cut)
    slots[17] = right ^ (WITH_NEIGHBOUR * left_length + 2 * (gap.left_rank != 0) + cut)
    slots[18] = stretch_row(far_left(gap), shift) ^ (LEFT + FAR + cut)
    slots[19] = stretch_row(far_right(gap), shift) ^ (RIGHT + FAR + cut)


cdef inline void spelling_slots(const Gap* end, int longest, int shift, uint32_t* slots) noexcept nogil:
    """By length - 1, of the words that end at a gap. Their hashes are summed from that end."""
    cdef uint64_t word = 0, power = 1
    cdef int back
    for back in range(longest):
        word += (end - back).cluster * power
        power = extend_hash(power, 0)
        slots[back] = stretch_row(word, shift) ^ SPELLING


cdef inline void shape_slots(
    const Gap* end, int length, uint32_t first, uint32_t last, uint32_t inner_cuts, int shift, uint32_t* slots
) noexcept nogil:
    """Of the `length` clusters before `end` as one word. `first` and `last` are the rows of its outer clusters.

    Its shape is its length and rank, made even to leave a bit for the side. `cuts` says how the tokens agree with it.
    """
    cdef uint32_t shape = 2 * (length + RANKS * end.ranks[length - 1])
    cdef uint32_t cuts = 4 * inner_cuts + 2 * end.cut + (end - length).cut
    slots[0] = slot(WORD_SHAPE, 0, shift) ^ (CUT_PATTERNS // 2 * shape + cuts)
    slots[1] = first ^ (IN_WORD + shape)
    slots[2] = last ^ (IN_WORD + shape + 1)
