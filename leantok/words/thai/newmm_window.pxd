# newmm's fast path. The words at every cluster boundary of a window are found at once, as one bit for each length.
# A stretch under 64 characters is then cut by shifting those bits. That is inline, as it runs for nearly every token.

from libc.stdint cimport uint8_t, uint32_t, uint64_t

from leantok._native.bits cimport take_lowest, trailing_zeros
from leantok._native.simd.dispatch cimport SimdLevel
from leantok._native.text cimport char_t
from leantok.words.engine cimport Workspace, emit
from leantok.words.lexicon.automaton cimport Automaton
from leantok.words.lexicon.lexicon cimport Words


cdef extern from "leantok/_native/simd/word_lengths.h":  # which sizes its own arrays by them, and says what each is
    enum:
        WINDOW "NEWMM_WINDOW"
        SHORT "NEWMM_SHORT"
        COMMON "NEWMM_COMMON"
        FULL_RULE "NEWMM_FULL_RULE"
        OPENING_BITS "NEWMM_OPENING_BITS"

cdef enum:
    NEAR = 0x0E80   # code points, to the end of the Thai block
    MAX_EDGES = 50  # in a stretch with more words, only the shortest at each place is followed


cdef struct Window:
    SimdLevel level
    Py_ssize_t start
    Py_ssize_t stop
    uint64_t lengths[WINDOW]    # bit n: a word of n characters starts here, and ends on a cluster boundary


cdef struct Openings:  # the first two steps of every walk, which are half of all steps, by the two labels
    uint32_t pairs[COMMON + 1][COMMON + 1]  # the low bits as in `lengths`; above them, the base of the state reached
    uint32_t labels[NEAR]                   # by code point, in one look-up


cdef void tabulate_openings(void* table, const Automaton* listed) noexcept nogil
cdef void find_short_words(
    Window* window, const Words* words, const Openings* openings, const char_t* text, const uint8_t* marks,
    Py_ssize_t start, Py_ssize_t length,
) noexcept nogil


cdef inline Py_ssize_t cut_short_stretch(const Window* window, Py_ssize_t origin, Workspace* work) except -1 nogil:
    """Emit the tokens up to the next certain boundary, and return it; or 0 if the stretch needs the full rule."""
    cdef const uint64_t* lengths = window.lengths + (origin - window.start)
    cdef uint64_t overflow, open_ends = lengths[0], seen = lengths[0]
    cdef int place, followed = 0
    if lengths[0] & FULL_RULE:
        return 0
    while has_several(open_ends):
        place = take_lowest(&open_ends)
        open_ends |= lengths[place] << place
        seen |= open_ends
        followed += 1
        overflow = lengths[place] >> (SHORT - place)
        if overflow | (lengths[place] & FULL_RULE):
            return 0
    # Nine open ends or fewer have at most 45 words between them.
    if followed > 8 and edge_count(lengths, (seen ^ open_ends) | 1) > MAX_EDGES:
        return 0
    if lengths[0] & open_ends:
        emit(work, origin + trailing_zeros(open_ends))
    else:
        emit_short_path(lengths, seen ^ open_ends, open_ends, origin, work)
    return origin + trailing_zeros(open_ends)


cdef inline bint has_several(uint64_t places) noexcept nogil:
    return places & (places - 1) != 0


cdef inline int edge_count(const uint64_t* lengths, uint64_t places) noexcept nogil:
    cdef uint64_t words
    cdef int count = 0
    while places:
        words = lengths[take_lowest(&places)]
        while words:
            take_lowest(&words)
            count += 1
    return count


cdef inline int emit_short_path(
    const uint64_t* lengths, uint64_t places, uint64_t goal, Py_ssize_t origin, Workspace* work
) except -1 nogil:
    """Emit the fewest words that lead through `places` to `goal`, the shorter first where that ties."""
    cdef uint64_t[SHORT] within     # by n: the places from which n words reach the goal
    cdef uint64_t rest, found
    cdef int place, hops = 0
    within[0] = goal
    while not lengths[0] & within[hops]:
        rest, found = places, 0
        while rest:
            place = take_lowest(&rest)
            found |= <uint64_t>(((lengths[place] << place) & within[hops]) != 0) << place
        hops += 1
        within[hops] = found
    place = 0
    while hops >= 0:
        place = trailing_zeros(lengths[place] << place & within[hops])
        emit(work, origin + place)
        hops -= 1
    return 0
