# The linear model: each feature of a gap or a word has a slot in a table of weights. Stored models depend on this file.
#
# Waiting for memory is most of the cost. So the features that share a key share a row: the key is hashed once, and a
# feature's slot is that hash xor a small number, nearly always in the same cache line. A key may be a cluster, a
# stretch of clusters, or a few numbers that choose among small tables.

from libc.stdint cimport int8_t, int32_t, uint32_t, uint64_t

from leantok._native.bits cimport prefetch
from leantok.words.learned_gaps cimport Gap, Gaps, extend_hash
from leantok.words.learned_search cimport SCORED, Step


cdef enum:
    RARE_FEATURES = 8   # of a gap: those that have a key to themselves
    ROW_FEATURES = 20   # the others
    SHAPE_FEATURES = 3  # of a word, besides its spelling
    AHEAD = 4           # gaps whose weights are on their way into the cache; a power of two

cdef enum:  # where each kind of feature begins in the row of a cluster
    BEFORE = 0
    AFTER = 16
    IN_WORD = 32

cdef enum:  # in the row of a stretch; RIGHT is laid out as LEFT is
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


cdef inline uint32_t slot(uint64_t template, uint64_t key, int shift) noexcept nogil:
    """The high bits of a product. Each template has its own multiplier, so their collisions are unrelated."""
    return <uint32_t>((key + 1) * (0x9E3779B97F4A7C15ULL ^ template * 0xC2B2AE3D27D4EB4EULL) >> shift)


cdef inline uint32_t cluster_row(const Gap* gap, int shift) noexcept nogil:
    return slot(5, gap.cluster, shift)


cdef inline uint32_t stretch_row(uint64_t hashed, int shift) noexcept nogil:
    return <uint32_t>(hashed >> shift)


cdef inline uint32_t word_row(uint32_t word, int shift) noexcept nogil:
    """The same row, from the half of the hash that a gap keeps of a dictionary word."""
    return stretch_row(<uint64_t>word << 32, shift)


cdef inline uint32_t long_word_slot(int shift) noexcept nogil:
    return slot(36, 0, shift)


cdef inline uint64_t pair(uint64_t first, uint64_t second) noexcept nogil:
    return first * 0xA0761D6478BD642FULL + second


cdef inline uint64_t repeats(uint64_t characters) noexcept nogil:
    """A bit for each two neighbours of four characters that are the same."""
    cdef uint64_t changes = characters ^ characters >> 16
    return (changes & 0xFFFF == 0) | (changes >> 16 & 0xFFFF == 0) << 1 | (changes >> 32 & 0xFFFF == 0) << 2


cdef inline uint64_t far_left(const Gap* gap) noexcept nogil:
    return (gap - gap.left_length).left


cdef inline uint64_t far_right(const Gap* gap) noexcept nogil:
    return (gap + gap.right_length).right


cdef inline void rare_slots(const Gap* gap, int shift, uint32_t* slots) noexcept nogil:
    """Runs of characters, and pairs of clusters, of dictionary words and of the dictionary engine's tokens."""
    slots[0] = slot(2, gap.characters >> 16 & 0xFFFFFFFFULL, shift)
    slots[1] = slot(3, gap.characters & 0xFFFFFFFFFFFFULL, shift)
    slots[2] = slot(4, gap.characters >> 16, shift)
    slots[3] = slot(7, pair(gap.cluster, gap[1].cluster), shift)
    slots[4] = slot(13, <uint64_t>gap.ending_word << 32 | gap.starting_word, shift)
    slots[5] = slot(18, pair(gap.left, gap.right), shift) ^ gap.cut
    slots[6] = slot(25, pair(far_left(gap), gap.left), shift) ^ gap.cut
    slots[7] = slot(26, pair(gap.right, far_right(gap)), shift) ^ gap.cut


cdef inline void row_slots(const Gap* gap, uint32_t before, uint32_t after, int shift, uint32_t* slots) noexcept nogil:
    """`before` and `after` are the rows of the clusters beside the gap."""
    cdef uint32_t cut = gap.cut, classes = (gap.classes & 0x0FF0) >> 3 | cut
    cdef uint32_t left_length = min(gap.left_length, 6), right_length = min(gap.right_length, 6)
    cdef uint32_t left = stretch_row(gap.left, shift), right = stretch_row(gap.right, shift) ^ RIGHT
    # Classes of characters, letters that repeat as in informal text, and clusters.
    slots[0] = slot(0, 0, shift) ^ classes
    slots[1] = slot(1, gap.classes & 0xF00F, shift) ^ classes >> 1
    slots[2] = slot(27, repeats(gap.characters), shift) ^ classes
    slots[3] = before ^ BEFORE
    slots[4] = after ^ AFTER
    # The dictionary's words that end at the gap, start at it, or span it.
    slots[5] = slot(8, 0, shift) ^ (cut | min(gap.ending_length, 6) << 1 | min(gap.starting_length, 6) << 4)
    slots[6] = slot(9, 0, shift) ^ (cut | min(gap.span_before, 6) << 1 | min(gap.span_after, 6) << 4)
    slots[7] = word_row(gap.ending_word, shift) ^ ENDING
    slots[8] = word_row(gap.starting_word, shift) ^ STARTING
    slots[9] = word_row(gap.spanning_word, shift) ^ SPANNING + min(gap.span_before, 6)
    # The dictionary engine's tokens, two on each side.
    slots[10] = slot(14, gap.left_rank | gap.right_rank << 3, shift) ^ (cut | left_length << 1 | right_length << 4)
    slots[11] = slot(15, gap.token_rank, shift) ^ (cut | left_length << 1 | right_length << 4)
    slots[12] = left ^ cut
    slots[13] = right ^ cut
    slots[14] = before ^ BEFORE + 2 * left_length + cut
    slots[15] = after ^ AFTER + 2 * right_length + cut
    slots[16] = left ^ WITH_NEIGHBOUR * right_length + 2 * (gap.right_rank != 0) + cut
    slots[17] = right ^ WITH_NEIGHBOUR * left_length + 2 * (gap.left_rank != 0) + cut
    slots[18] = stretch_row(far_left(gap), shift) ^ LEFT + FAR + cut
    slots[19] = stretch_row(far_right(gap), shift) ^ RIGHT + FAR + cut


cdef inline void spelling_slots(const Gap* end, int longest, int shift, uint32_t* slots) noexcept nogil:
    """By length - 1, of the words that end at a gap."""
    cdef uint64_t word = 0, weight = 1
    cdef int i
    for i in range(longest):
        word, weight = word + (end - i).cluster * weight, extend_hash(weight, 0)
        slots[i] = stretch_row(word, shift) ^ SPELLING


cdef inline void shape_slots(const Gap* end, int length, uint32_t first, uint32_t last, uint32_t inner_cuts,
                             int shift, uint32_t* slots) noexcept nogil:
    """Of the `length` clusters before `end` as one word. `first` and `last` are the rows of its outer clusters."""
    cdef uint32_t shape = 2 * length + 16 * end.ranks[length - 1]
    slots[0] = slot(33, 0, shift) ^ 16 * shape + 4 * inner_cuts + 2 * end.cut + (end - length).cut
    slots[1] = first ^ IN_WORD + shape
    slots[2] = last ^ IN_WORD + shape + 1


cdef inline int32_t total(const weight_t* weights, const uint32_t* slots, int count) noexcept nogil:
    cdef int32_t i, score = 0
    for i in range(count):
        score += weights[slots[i]]
    return score


cdef inline void fetch(const Gap* gap, const weight_t* weights, int shift, Fetched* slots, Step* step) noexcept nogil:
    """The rows of tokens and dictionary words come with the spellings, unless they are long."""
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


cdef inline int32_t score(Gaps gaps, const weight_t* weights, int shift, Step* steps) noexcept nogil:
    """Set the scores in `steps`, and return that of a long word. Steps have PADDING before them, as gaps do."""
    cdef Fetched[AHEAD] ring
    cdef const Fetched* fetched
    cdef uint32_t[ROW_FEATURES] slots
    cdef uint32_t inner_cuts
    cdef const Gap* gap
    cdef Step* step
    cdef Py_ssize_t i
    cdef int back
    for i in range(1 - SCORED, 1):
        steps[i].row = 0
    for i in range(2 - AHEAD, gaps.count + 1):
        if i + AHEAD - 1 <= gaps.count:
            fetch(gaps.at + i + AHEAD - 1, weights, shift, &ring[(i + AHEAD - 1) & (AHEAD - 1)], steps + i + AHEAD - 1)
        if i < 1:
            continue
        gap, step, fetched, inner_cuts = gaps.at + i, steps + i, &ring[i & (AHEAD - 1)], 0
        for back in range(SCORED):
            shape_slots(gap, back + 1, (step - back).row, step.row, inner_cuts, shift, slots)
            step.words[back] = weights[fetched.spellings[back]] + total(weights, slots, SHAPE_FEATURES)
            inner_cuts += (gap - back - 1).cut
        if i < gaps.count:
            row_slots(gap, step.row, step[1].row, shift, slots)
            step.cut = total(weights, fetched.rare, RARE_FEATURES) + total(weights, slots, ROW_FEATURES)
    return weights[long_word_slot(shift)]
