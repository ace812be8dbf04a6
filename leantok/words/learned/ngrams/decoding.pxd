from libc.stdint cimport int32_t, uint8_t

from leantok.words.learned.ngrams.units cimport Units

# A text of n units has 2n + 1 scores. Score 2i is earned by a cut before unit i, and score 2i + 1 if unit i is a word
# by itself. Each feature of a unit adds a row of weights to the scores around the unit's own.
cdef enum:
    ROW = 7
    REACH = 2   # a row of unit i starts at score 2i - REACH
    MARGIN = 4  # scores before the first and after the last, which take what the rows at the ends add there


# Sets `cuts[i]`, for `i` from 0 to the count, to whether the best segmentation cuts before unit `i`.
cdef void decode(const int32_t* scores, Units units, uint8_t* cuts) noexcept nogil
