# The linear model. A segmentation scores the weights of each gap that it cuts, plus those of each word that it makes.
# A feature is hashed straight to a slot of the table. Stored models depend on all of this file.

from libc.stdint cimport int8_t, int32_t, int64_t, uint32_t, uint64_t

from leantok._native.bits cimport prefetch
from leantok.words.learned_gaps cimport CUT, FREE, JOINED, Gap, Gaps, extend_hash


cdef enum:
    GAP_FEATURES = 28
    WORD_FEATURES = 4
    SCORED = 6          # clusters; all longer words share one weight
    LONG_WORD = 0       # its slot
    AHEAD = 4           # gaps whose weights are on their way into the cache; a power of two


ctypedef fused weight_t:
    int8_t              # in a stored model
    int32_t             # while training


cdef struct Step:       # the best segmentation of the text up to a gap
    int64_t score
    Py_ssize_t start    # the gap at which its last word starts


cdef struct Slots:      # of a gap, and of each word that may end there
    uint32_t gap[GAP_FEATURES]
    uint32_t words[SCORED * WORD_FEATURES]


cdef inline uint32_t slot(uint64_t template, uint64_t key, int shift) noexcept nogil:
    """The high bits of a product. Each template has its own multiplier, so their collisions are unrelated."""
    return <uint32_t>((key + 1) * (0x9E3779B97F4A7C15ULL ^ template * 0xC2B2AE3D27D4EB4EULL) >> shift)


cdef inline uint64_t pair(uint64_t first, uint64_t second) noexcept nogil:
    return first * 0xA0761D6478BD642FULL + second


cdef inline uint64_t repeats(uint64_t characters) noexcept nogil:
    """A bit for each two neighbours of four characters that are the same."""
    cdef uint64_t changes = characters ^ characters >> 16
    return (changes & 0xFFFF == 0) | (changes >> 16 & 0xFFFF == 0) << 1 | (changes >> 32 & 0xFFFF == 0) << 2


cdef inline void gap_slots(const Gap* gap, int shift, uint32_t* slots) noexcept nogil:
    cdef uint64_t cut = gap.cut, characters = gap.characters
    cdef uint64_t before = gap.cluster, after = gap[1].cluster
    cdef uint64_t left_length = min(gap.left_length, 6) << 1, right_length = min(gap.right_length, 6) << 4
    cdef uint64_t ranks = <uint64_t>gap.left_rank << 8 | <uint64_t>gap.right_rank << 12
    cdef uint64_t far_left = (gap - gap.left_length).left, far_right = (gap + gap.right_length).right
    # Characters, their classes, and clusters.
    slots[0] = slot(0, (gap.classes & 0x0FF0) | cut, shift)
    slots[1] = slot(1, gap.classes, shift)
    slots[2] = slot(2, characters >> 16 & 0xFFFFFFFFULL, shift)
    slots[3] = slot(3, characters & 0xFFFFFFFFFFFFULL, shift)
    slots[4] = slot(4, characters >> 16, shift)
    slots[5] = slot(5, before, shift)
    slots[6] = slot(6, after, shift)
    slots[7] = slot(7, pair(before, after), shift)
    # The dictionary's words that end at the gap, start at it, or span it.
    slots[8] = slot(8, cut | min(gap.ending_length, 6) << 1 | min(gap.starting_length, 6) << 4, shift)
    slots[9] = slot(9, cut | min(gap.span_before, 6) << 1 | min(gap.span_after, 6) << 4, shift)
    slots[10] = slot(10, gap.ending_word, shift)
    slots[11] = slot(11, gap.starting_word, shift)
    slots[12] = slot(12, <uint64_t>gap.spanning_word << 8 | gap.span_before, shift)
    slots[13] = slot(13, <uint64_t>gap.ending_word << 32 | gap.starting_word, shift)
    # The dictionary engine's tokens, two on each side.
    slots[14] = slot(14, cut | left_length | right_length | ranks, shift)
    slots[15] = slot(15, cut | left_length | right_length | <uint64_t>gap.token_rank << 8, shift)
    slots[16] = slot(16, gap.left + cut, shift)
    slots[17] = slot(17, gap.right + cut, shift)
    slots[18] = slot(18, pair(gap.left, gap.right) + cut, shift)
    slots[19] = slot(19, before + (cut | left_length), shift)
    slots[20] = slot(20, after + (cut | right_length), shift)
    slots[21] = slot(21, gap.left + (cut | (gap.right_rank != 0) << 1 | right_length), shift)
    slots[22] = slot(22, gap.right + (cut | (gap.left_rank != 0) << 4 | left_length), shift)
    slots[23] = slot(23, far_left + cut, shift)
    slots[24] = slot(24, far_right + cut, shift)
    slots[25] = slot(25, pair(far_left, gap.left) + cut, shift)
    slots[26] = slot(26, pair(gap.right, far_right) + cut, shift)
    # Letters that repeat, as in informal text.
    slots[27] = slot(27, repeats(characters) << 12 | (gap.classes & 0x0FF0) | cut, shift)


cdef inline void word_slots(
    const Gap* end, Py_ssize_t length, uint64_t word, uint64_t inner_cuts, int shift, uint32_t* slots
) noexcept nogil:
    """The features of the `length` clusters before `end`, whose hash is `word`, as one word."""
    cdef uint64_t shape = <uint64_t>length | <uint64_t>end.ranks[length - 1] << 3
    slots[0] = slot(32, word, shift)
    slots[1] = slot(33, shape | end[-length].cut << 6 | end.cut << 7 | inner_cuts << 8, shift)
    slots[2] = slot(34, end[1 - length].cluster + shape, shift)
    slots[3] = slot(35, end.cluster + shape, shift)


cdef inline int64_t total(const weight_t* weights, const uint32_t* slots, int count) noexcept nogil:
    cdef int64_t score = 0
    cdef int i
    for i in range(count):
        score += weights[slots[i]]
    return score


cdef inline void fetch_slots(
    const Gap* gap, Py_ssize_t index, const weight_t* weights, int shift, Slots* slots
) noexcept nogil:
    """Find the slots of gap number `index`, and prefetch their weights: the table is larger than the nearest caches."""
    cdef uint64_t word = 0, inner_cuts = 0
    cdef Py_ssize_t i
    cdef int feature
    if gap.verdict == FREE:
        gap_slots(gap, shift, slots.gap)
        for feature in range(GAP_FEATURES):
            prefetch(weights + slots.gap[feature])
    for i in range(min(index, SCORED)):
        word = extend_hash(word, gap[-i].cluster)
        word_slots(gap, i + 1, word, inner_cuts, shift, slots.words + i * WORD_FEATURES)
        inner_cuts += gap[-i - 1].cut
        for feature in range(WORD_FEATURES):
            prefetch(weights + slots.words[i * WORD_FEATURES + feature])


cdef inline void decode(Gaps gaps, const weight_t* weights, int shift, Step* steps) noexcept nogil:
    """Find the best segmentation that obeys the verdicts. On entry `steps[i].score` is a bonus for cutting at i."""
    cdef Slots[AHEAD] ring
    cdef const Slots* slots
    cdef int64_t never = -(<int64_t>1 << 60), score
    cdef Py_ssize_t i, length, floor = 0  # no word starts before `floor`
    cdef Step best, far = Step(never, 0)  # `far` is the best start for a long word
    cdef const Gap* gap
    steps[0].score = 0
    for i in range(2 - AHEAD, gaps.count + 1):
        if i + AHEAD - 1 <= gaps.count:
            fetch_slots(gaps.at + i + AHEAD - 1, i + AHEAD - 1, weights, shift, &ring[(i + AHEAD - 1) & (AHEAD - 1)])
        if i < 1:
            continue
        gap, slots = gaps.at + i, &ring[i & (AHEAD - 1)]
        if i - SCORED > floor and steps[i - SCORED - 1].score > far.score:
            far = Step(steps[i - SCORED - 1].score, i - SCORED - 1)
        if gap.verdict == JOINED:
            steps[i].score = never
            continue
        best = Step(far.score + weights[LONG_WORD], far.start)
        for length in range(1, min(i, SCORED) + 1):  # past the floor too, since a steady count is predicted
            score = steps[i - length].score + total(weights, slots.words + (length - 1) * WORD_FEATURES, WORD_FEATURES)
            score = score if i - length >= floor else never
            best.start = i - length if score > best.score else best.start
            best.score = max(score, best.score)
        if gap.verdict == CUT:
            floor, far = i, Step(never, i)
        else:
            best.score += steps[i].score + total(weights, slots.gap, GAP_FEATURES)
        steps[i] = best
