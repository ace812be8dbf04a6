from libc.stdint cimport int32_t, int64_t, uint32_t

from leantok.words.learned.gaps cimport Gaps


cdef enum:
    SCORED = 6              # clusters; all longer words share one score


cdef struct Step:           # one for each gap, with PADDING before the first as gaps have
    int64_t best            # the score of the best segmentation up to here
    int32_t start           # the gap at which its last word starts
    int32_t cut             # the score of a cut here
    int32_t words[SCORED]   # by length - 1, of the word that ends here
    uint32_t row            # for the scorer's own use


cdef void search(Gaps gaps, int32_t long_word, Step* steps) noexcept nogil
