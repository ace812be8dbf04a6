cimport cython
from libc.stdint cimport int32_t, uint8_t, uint16_t, uint32_t, uint64_t

from leantok._native.text cimport Text
from leantok.words.engine cimport Engine, Workspace
from leantok.words.lexicon cimport Lexicon


cdef enum:
    LISTED = 8          # the longest dictionary word, in clusters, whose rank a gap keeps
    MAX_LENGTH = 255
    SILENCER = 0x0E4C   # the Thai mark that makes a consonant mute
    PADDING = 6         # gaps of whitespace before the first, so that each has words of every scored length
    GAPS = 0            # scratch buffers; only this one outlives `read`
    SEEKERS = 1
    PLACES = 2
    PATHS = 3
    FREE = 0            # the verdicts on a gap
    CUT = 1
    JOINED = 2


# A place where a word may end. Gap i follows cluster i; lengths count clusters, and stop at MAX_LENGTH.
cdef struct Gap:
    uint64_t cluster        # hash of the cluster before it
    uint64_t prefix         # hash of all the clusters before it
    uint64_t left           # hash of the dictionary engine's token before it, or of the part that is before it
    uint64_t right          # the same, after it
    uint64_t characters     # from the low end, sixteen bits each: two before it and two after
    uint32_t ending_word    # hash of the longest dictionary word that ends here
    uint32_t starting_word  # of the longest that starts here
    uint32_t spanning_word  # of the shortest that spans it
    int32_t offset          # in characters
    uint16_t classes        # of `characters`, four bits each
    uint8_t cut             # whether the dictionary engine cuts here
    uint8_t verdict         # what is settled before the model is asked
    uint8_t left_length
    uint8_t right_length
    uint8_t left_rank       # a rank is 0 for no dictionary word, and rises with the frequency
    uint8_t right_rank
    uint8_t token_rank      # of the engine's token that spans it
    uint8_t ending_length
    uint8_t starting_length
    uint8_t span_before     # how the spanning word falls on either side
    uint8_t span_after
    uint8_t kind            # the class of the first character of the cluster before it
    uint8_t ranks[LISTED]   # by length - 1, of the stretch that ends here


cdef struct Gaps:
    Gap* at                 # at[0] is the start of the text, at[count] its end
    Py_ssize_t count


@cython.final
cdef class GapReader:
    cdef Lexicon lexicon
    cdef Engine engine      # or None, for maximal matching over the words that the reader finds anyway
    cdef bint joins_spaces  # whether a word may hold whitespace
    cdef uint8_t thai_classes[256]  # of U+0E00 to U+0EFF
    cdef uint64_t powers[MAX_LENGTH + 1]  # what so many more clusters multiply a hash by

    cdef int read(self, Text text, Workspace* work, Gaps* gaps) except -1 nogil
    cdef void find_clusters(self, Text text, Gaps* gaps) noexcept nogil
    cdef int find_words(self, Text text, Gaps* gaps, Workspace* work) except -1 nogil
    cdef inline void shift_in(self, uint32_t character, uint64_t* window, uint32_t* classes) noexcept nogil
    cdef void keep_user_words(self, Text text, Gaps* gaps) noexcept nogil


cdef inline uint64_t extend_hash(uint64_t prefix, uint64_t cluster) noexcept nogil:
    return prefix * 0xD6E8FEB86659FD93ULL + cluster
