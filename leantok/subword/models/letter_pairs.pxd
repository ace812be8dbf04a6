# A set of pairs of letters. A letter is a character from U+0800 to U+0FFF: Thai, Lao, Tibetan and India's scripts.
# These write long runs with no space, out of few letters. The functions are inline because they run for every letter.
#
# The second of a pair is known only by its place in its script's 128 code points, so a bit stands for 16 pairs.

from libc.stdint cimport uint8_t

cdef enum:
    LETTER_LEAD = 0xE0    # the first of a letter's bytes
    LETTER_SIZE = 3
    LETTERS = 1 << 11
    SCRIPT_LETTERS = 1 << 7
    LETTER_PAIRS_SIZE = LETTERS * SCRIPT_LETTERS // 8  # bytes of a set


cdef inline bint begins_with_letter(const uint8_t* text) noexcept nogil:
    return (text[0] == LETTER_LEAD) & (text[1] & 0xE0 == 0xA0) & (text[2] & 0xC0 == 0x80)


cdef inline size_t letter_of(uint8_t second_byte, uint8_t third_byte) noexcept nogil:
    """Its number, below LETTERS."""
    return (second_byte & 0x1F) << 6 | (third_byte & 0x3F)


cdef inline size_t letter_pair(size_t first, size_t second) noexcept nogil:
    return first * SCRIPT_LETTERS + second % SCRIPT_LETTERS
