from libc.stdint cimport int8_t, int32_t, uint32_t

from leantok.words.learned.gaps cimport Gap, Gaps
from leantok.words.learned.search cimport Step


cdef enum:
    RARE_FEATURES = 8   # of a gap: those that have a key to themselves
    ROW_FEATURES = 20   # the others
    GAP_FEATURES = RARE_FEATURES + ROW_FEATURES
    SHAPE_FEATURES = 3  # of a word, besides its spelling


cdef struct WordSlots:  # the features of a word of at most SCORED clusters
    uint32_t spelling
    uint32_t shape[SHAPE_FEATURES]


cdef class Weights:     # of a stored model
    cdef Py_buffer buffer
    cdef const int8_t* table
    cdef int shift      # what leaves of a 64-bit hash the index of a weight

    cdef int32_t score(self, Gaps gaps, Step* steps) noexcept nogil


# For training:
cdef int32_t score_unscaled(Gaps gaps, const int32_t* weights, int shift, Step* steps) noexcept nogil
cdef void gap_slots(const Gap* gap, int shift, uint32_t* slots) noexcept nogil
cdef WordSlots word_slots(const Gap* end, int length, int shift) noexcept nogil
cdef uint32_t long_word_slot(int shift) noexcept nogil
