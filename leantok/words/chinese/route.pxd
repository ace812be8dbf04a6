# The tests of a character are inline because the engines call them for every one.

from libc.stdint cimport uint32_t, uint64_t

from leantok._native.text cimport Text
from leantok.words.chinese.hmm cimport is_han
from leantok.words.engine cimport Workspace
from leantok.words.lexicon.lexicon cimport Lexicon

cdef enum:  # scratch buffers
    STEPS, SCORES, STATES

cdef enum:  # a step is its length, above two flags
    SINGLE = 1          # it is one character of a block
    MAY_GO_ON = 2       # without this, no word of two or more characters starts here
    FLAG_BITS = 2

cdef enum:
    LOWER_CASE = 32     # the bit that makes an ASCII letter small


cdef struct Opening:    # the first step of a walk through the dictionary, by the character: one look-up, not four
    double log_frequency    # of the character as a word
    uint32_t base           # of the state reached
    uint32_t label


cdef const Opening* openings_of(Lexicon lexicon) except NULL

# The likeliest route through `text`, which ends where a block may: the step from each offset, and 0 at the end.
cdef const uint32_t* route_through(
    Lexicon lexicon, const Opening* openings, Text text, Workspace* work
) except NULL nogil


cdef inline uint32_t step_length(uint32_t step) noexcept nogil:
    return step >> FLAG_BITS


cdef inline bint is_digit(uint32_t character) noexcept nogil:
    return character - c'0' < 10


cdef inline bint is_alphanumeric(uint32_t character) noexcept nogil:
    return (character | LOWER_CASE) - c'a' < 26 or is_digit(character)


cdef inline bint is_in_block(uint32_t character) noexcept nogil:
    """Whether it is Han, an ASCII letter or digit, or one of +#&._%-. The two numbers have a bit for each of ASCII."""
    cdef uint64_t members = 0x07FFFFFE87FFFFFEULL if character & 64 else 0x03FF686800000000ULL
    return is_han(character) | ((character < 128) & <int>(members >> (character & 63)))
