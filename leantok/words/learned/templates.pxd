# What both formats of the model share: the kinds of feature, and how a feature finds its slot among the weights.
# These few instructions run some fifty times for each gap, so they are inline. Stored models depend on all of it.

from libc.stdint cimport uint16_t, uint32_t, uint64_t

from leantok._native.bits cimport GOLDEN_RATIO
from leantok.words.learned.gaps cimport CODE_BITS, Gap


cdef enum:                  # the templates; "left" and "right" are the tokens beside a gap, "far" those beyond
    INNER_CLASSES = 0
    ALL_CLASSES = 1
    TWO_CHARACTERS = 2
    FIRST_THREE_CHARACTERS = 3
    LAST_THREE_CHARACTERS = 4
    CLUSTER_BEFORE = 5
    CLUSTER_AFTER = 6
    CLUSTER_PAIR = 7
    WORD_LENGTHS = 8
    SPAN_LENGTHS = 9
    ENDING_WORD = 10
    STARTING_WORD = 11
    SPANNING_WORD = 12
    WORD_PAIR = 13
    SIDE_RANKS = 14
    TOKEN_RANK = 15
    LEFT_TOKEN = 16
    RIGHT_TOKEN = 17
    TOKEN_PAIR = 18
    CLUSTER_IN_LEFT = 19
    CLUSTER_IN_RIGHT = 20
    LEFT_WITH_NEIGHBOUR = 21
    RIGHT_WITH_NEIGHBOUR = 22
    FAR_LEFT_TOKEN = 23
    FAR_RIGHT_TOKEN = 24
    LEFT_PAIR = 25
    RIGHT_PAIR = 26
    REPEATS = 27
    WORD_SPELLING = 32      # from here on, the features of a word
    WORD_SHAPE = 33
    FIRST_CLUSTER = 34
    LAST_CLUSTER = 35
    LONG_WORD = 36

cdef enum:
    INNER_CLASS_MASK = 0x0FF0   # of `Gap.classes`: the two characters that touch the gap
    OUTER_CLASS_MASK = 0xF00F
    MAX_TOLD = 6                # features don't tell longer lengths apart
    LENGTH_BITS = 3             # so this many hold one


cdef inline uint32_t slot(uint64_t template, uint64_t key, int shift) noexcept nogil:
    """The high bits of a product. Each template has its own multiplier, so their collisions are unrelated."""
    cdef uint64_t multiplier = GOLDEN_RATIO ^ (template * 0xC2B2AE3D27D4EB4EULL)
    return <uint32_t>(((key + 1) * multiplier) >> shift)


cdef inline uint64_t pair(uint64_t first, uint64_t second) noexcept nogil:
    return first * 0xA0761D6478BD642FULL + second


cdef inline uint64_t characters(const Gap* gap, int first, int count) noexcept nogil:
    """The codes of `count` of the gap's four characters, from number `first`."""
    return (gap.characters >> first * CODE_BITS) & ((<uint64_t>1 << count * CODE_BITS) - 1)


cdef inline uint64_t repeats(const Gap* gap) noexcept nogil:
    """A bit for each two neighbours among the gap's four characters that are the same, as in informal text."""
    cdef uint64_t changes = gap.characters ^ (gap.characters >> CODE_BITS)
    cdef uint16_t first = changes, second = changes >> CODE_BITS, third = changes >> 2 * CODE_BITS
    return (first == 0) | (second == 0) << 1 | (third == 0) << 2


cdef inline uint32_t told(uint32_t length) noexcept nogil:
    return min(length, <uint32_t>MAX_TOLD)


cdef inline uint32_t cut_and_lengths(const Gap* gap, uint32_t before, uint32_t after) noexcept nogil:
    """From the low end: whether a token ends at the gap, and a length on each side of it."""
    return gap.cut | told(before) << 1 | told(after) << (1 + LENGTH_BITS)


cdef inline uint64_t word_pair(const Gap* gap) noexcept nogil:
    return <uint64_t>gap.ending_word << 32 | gap.starting_word


cdef inline uint64_t far_left(const Gap* gap) noexcept nogil:
    return (gap - gap.left_length).left


cdef inline uint64_t far_right(const Gap* gap) noexcept nogil:
    return (gap + gap.right_length).right
