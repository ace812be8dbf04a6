# The stretches of text that stay whole. Each `_end` function returns the end of the one at `start`, or `start`.
# The tests of one character are inline because `repair`, `auto` and the learned engine make them at every cluster.

from libc.stdint cimport uint32_t

from leantok._native.text cimport Text, char_at
from leantok.words.graphemes cimport DIGIT, role_at
from leantok.words.lexicon.lexicon cimport Words


cdef enum:
    KEYCAP = 0x20E3
    EMOJI_STYLE = 0xFE0F
    WIDE_COLON = 0xFF1A


cdef Py_ssize_t number_end(Text text, Py_ssize_t start) noexcept nogil
cdef Py_ssize_t latin_end(Text text, Py_ssize_t start) noexcept nogil
cdef Py_ssize_t user_word_end(const Words* words, Text text, Py_ssize_t start) noexcept nogil


cdef inline uint32_t peek(Text text, Py_ssize_t i) noexcept nogil:
    return char_at(text, i) if <size_t>i < <size_t>text.length else 0


cdef inline bint is_one_of(uint32_t character, const char* characters) noexcept nogil:
    """For a literal, the compiler unrolls this into a few comparisons."""
    cdef int i = 0
    while characters[i] and <uint32_t>characters[i] != character:
        i += 1
    return characters[i] != 0


cdef inline bint is_keycap(Text text, Py_ssize_t i) noexcept nogil:
    cdef Py_ssize_t mark = i + 2 if peek(text, i + 1) == EMOJI_STYLE else i + 1
    return peek(text, mark) == KEYCAP


cdef inline bint is_digit_at(Text text, Py_ssize_t i) noexcept nogil:
    return role_at(text, i) == DIGIT and not is_keycap(text, i)
