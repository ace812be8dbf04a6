# What the learned engine knows of a text: a record for each gap between two clusters.
#
# `clusters.pyx` and `reader.pyx` fill the records, `features.pyx` scores them, and `search.pyx` chooses the cuts.
# Stored models depend on every value in them: a change needs a new version of the model format.

from libc.stdint cimport int32_t, uint8_t, uint16_t, uint32_t, uint64_t


cdef enum:
    LISTED = 8          # the longest dictionary word, in clusters, whose rank a gap keeps
    MAX_LENGTH = 255    # lengths count clusters, and stop here
    PADDING = 6         # zeroed gaps before the first, so that each gap has words of every scored length
    CODE_BITS = 16      # of a character in `Gap.characters`
    CLASS_BITS = 4      # of its class in `Gap.classes`

cdef enum Verdict:      # what is settled before the model is asked
    FREE
    CUT
    JOINED


# A place where a word may end. Gap i follows cluster i. A "token" is one of the dictionary's own cut, and a "rank" is
# 0 for what is no dictionary word and rises with the frequency.
cdef struct Gap:
    uint64_t cluster        # hash of the cluster before it; 0 for whitespace
    uint64_t prefix         # hash of all the clusters before it
    uint64_t left           # hash of the token before it, or of the part of a token that is before it
    uint64_t right          # the same, after it
    uint64_t characters     # the codes of two characters before it and two after, from the low end
    uint32_t ending_word    # high half of the hash of the longest dictionary word that ends here
    uint32_t starting_word  # of the longest that starts here
    uint32_t spanning_word  # of the shortest that spans it
    int32_t offset          # in characters
    uint16_t classes        # of `characters`, in the same order
    uint8_t cut             # whether a token ends here
    uint8_t verdict
    uint8_t left_length
    uint8_t right_length
    uint8_t left_rank
    uint8_t right_rank
    uint8_t token_rank      # of the token that spans it
    uint8_t ending_length
    uint8_t starting_length
    uint8_t span_before     # how many clusters of the spanning word are on each side
    uint8_t span_after
    uint8_t kind            # the class of the first character of the cluster before it
    uint8_t ranks[LISTED]   # by length - 1, of the stretch of clusters that ends here


cdef struct Gaps:
    Gap* at                 # at[0] is the start of the text and at[count] its end; a zeroed gap follows
    Py_ssize_t count


cdef inline uint64_t extend_hash(uint64_t stretch, uint64_t cluster) noexcept nogil:
    """The hash of a stretch with one more cluster. It is a polynomial, so it can be summed from either end.

    Inline, as it is one multiplication in the innermost loops of three kernels.
    """
    return stretch * 0xD6E8FEB86659FD93ULL + cluster
