"""The features of a unit, and the table that has a row of weights for each. Stored models depend on all of it.

One look-up gives a feature's weights for all the gaps that it can see, so a unit costs a few look-ups and not dozens.
`table.py` packs the entries; docs/formats.md has their layout.
"""

from leantok._native.bits cimport prefetch
from leantok.words.learned.ngrams.units cimport Unit
from leantok.words.learned.templates cimport slot

cdef enum:
    CHECK_BITS = 15     # at the top of an entry
    ROW_BITS = 64 - CHECK_BITS
    WEIGHT_BITS = 7
    LANE_BITS = 2 * WEIGHT_BITS
    BIAS = 1 << WEIGHT_BITS - 1
    CODE_BITS = 21
    AHEAD = 6           # units whose buckets are on their way into the cache

cdef enum:              # the templates
    CHARACTER = 0
    PAIR = 1            # it and the next
    TRIPLE = 2          # with one on each side
    KINDS = 3           # with two on each side
    RIVALS = 4          # the ranks of the short words that hold it
    STARTING = 5        # the words that start with the unit before
    ENDING = 6          # those that end with the next
    IN_WORDS = 7        # the character, and the lengths of the words that hold it or touch it

# The weights of a row are summed side by side in one integer. Every other one is taken at a time, which leaves each a
# lane of twice its width, and BIAS is added to each so that no lane borrows from the next.
cdef uint64_t LANES = 1 | 1ULL << LANE_BITS | 1ULL << 2 * LANE_BITS | 1ULL << 3 * LANE_BITS  # a 1 in each


cdef void find_features(Units units, int templates, uint32_t* features) noexcept nogil:
    cdef const Unit* unit
    cdef Py_ssize_t i
    for i in range(-1, units.count + 1):
        unit = units.at + i
        text_features(unit, features)
        if templates == ALL_TEMPLATES:
            dictionary_features(unit, features)
        features += templates


cdef inline void text_features(const Unit* unit, uint32_t* features) noexcept nogil:
    cdef const Unit* before = unit - 1
    cdef uint64_t pair = <uint64_t>unit.code << CODE_BITS | unit[1].code
    features[<int>CHARACTER] = feature(CHARACTER, unit.code)
    features[<int>PAIR] = feature(PAIR, pair)
    features[<int>TRIPLE] = feature(TRIPLE, <uint64_t>before.code << 2 * CODE_BITS | pair)
    features[<int>KINDS] = feature(KINDS, five((before - 1).kind, before.kind, unit.kind, unit[1].kind, unit[2].kind))


cdef inline void dictionary_features(const Unit* unit, uint32_t* features) noexcept nogil:
    cdef const Unit* before = unit - 1
    cdef const Unit* after = unit + 1
    cdef uint64_t rivals = five(before.ranks[1], unit.ranks[0], unit.ranks[1], before.ranks[2] != 0, 0)
    cdef uint64_t starting = five(before.ranks[1], before.ranks[2], before.ranks[3], before.starting, after.starting)
    cdef uint64_t ending = five(unit.ranks[1], before.ranks[2], (before - 1).ranks[3], after.ending, before.ending)
    cdef uint64_t around = five(before.ending > 1, min(unit.ending, 3), min(unit.starting, 3), after.starting > 1, 0)
    features[<int>RIVALS] = feature(RIVALS, rivals)
    features[<int>STARTING] = feature(STARTING, starting)
    features[<int>ENDING] = feature(ENDING, ending)
    features[<int>IN_WORDS] = feature(IN_WORDS, around << CODE_BITS | unit.code)


cdef inline uint64_t five(uint64_t a, uint64_t b, uint64_t c, uint64_t d, uint64_t e) noexcept nogil:
    """Five numbers below 16, as one."""
    return a | b << 4 | c << 8 | d << 12 | e << 16


cdef inline uint32_t feature(uint64_t template, uint64_t key) noexcept nogil:
    return slot(template, key, 32)  # the whole high half


cdef void score_features(
    Table table, const uint32_t* features, int templates, Py_ssize_t count, int32_t* scores
) noexcept nogil:
    """The lanes of `cuts` and `singles` slide along the text. The lowest has had all its rows, and is written."""
    cdef uint64_t row, cuts = 0, singles = 0
    cdef uint64_t weight_mask = LANES * ((1 << WEIGHT_BITS) - 1)
    cdef uint64_t signs = (LANES | LANES << WEIGHT_BITS) * BIAS  # flipping a weight's sign bit adds BIAS to it
    cdef Py_ssize_t i
    cdef int template
    for i in range(-1, count + 1):
        if i + AHEAD <= count:
            prefetch(bucket_of(table, features[AHEAD * templates + PAIR]))
            prefetch(bucket_of(table, features[AHEAD * templates + TRIPLE]))
        for template in range(templates):
            row = row_of(table, features[template]) ^ signs
            cuts += row & weight_mask
            singles += row >> WEIGHT_BITS & weight_mask >> LANE_BITS
        scores[2 * i - 2] = take_lane(&cuts) - 4 * templates * BIAS         # four units reach a cut
        scores[2 * i - 1] = take_lane(&singles) - 3 * templates * BIAS      # and three a single
        features += templates
    scores[2 * count] = 0


cdef inline int32_t take_lane(uint64_t* lanes) noexcept nogil:
    cdef int32_t lowest = lanes[0] & (1 << LANE_BITS) - 1
    lanes[0] >>= LANE_BITS
    return lowest


cdef inline const uint64_t* bucket_of(Table table, uint32_t feature) noexcept nogil:
    return table.entries + (feature * table.buckets >> 32) * WAYS


cdef inline uint64_t row_of(Table table, uint32_t feature) noexcept nogil:
    """The weights of `feature`, or zeros. Half of the triples are missing, so a branch would be mispredicted.

    An exclusive or with the check clears the top of the entry that has it, which makes that entry the least.
    """
    cdef const uint64_t* bucket = bucket_of(table, feature)
    cdef uint64_t check = feature * table.buckets >> 32 - CHECK_BITS << ROW_BITS
    cdef uint64_t least = min(min(bucket[0] ^ check, bucket[1] ^ check), min(bucket[2] ^ check, bucket[3] ^ check))
    return least & -<uint64_t>(least < 1ULL << ROW_BITS)
