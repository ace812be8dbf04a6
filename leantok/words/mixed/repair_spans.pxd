# The stretches of text that stay whole. Each function returns the end of the one at `start`, or `start`.
# They are inline because `repair`, `auto` and the learned engine try them at every cluster.

from libc.stdint cimport uint32_t

from leantok._native.text cimport Text, char_at, subtext
from leantok.words.graphemes cimport DIGIT, LATIN, grapheme_end, role_at
from leantok.words.lexicon.lexicon cimport Walk, Words, advance, at_word, start_walk


cdef enum:
    KEYCAP = 0x20E3
    EMOJI_STYLE = 0xFE0F
    WIDE_ZERO = 0xFF10
    WIDE_NINE = 0xFF19
    WIDE_COMMA = 0xFF0C
    WIDE_STOP = 0xFF0E
    WIDE_COLON = 0xFF1A
    LOOKAHEAD = 4       # characters that settle whether a number goes on: a point, a digit, and a keycap's two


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


cdef inline bint separates_digits(Text text, Py_ssize_t i) noexcept nogil:
    """Whether `text[i]`, which follows a digit, is the point, comma or colon inside a number or a time."""
    cdef uint32_t character = peek(text, i)
    if character == WIDE_COMMA:  # between narrow digits it ends a clause
        return WIDE_ZERO <= peek(text, i + 1) <= WIDE_NINE and is_digit_at(text, i + 1)
    if is_one_of(character, ".,:") or character == WIDE_STOP or character == WIDE_COLON:
        return is_digit_at(text, i + 1)
    return False


cdef inline Py_ssize_t number_end(Text text, Py_ssize_t start) noexcept nogil:
    cdef Py_ssize_t end = start
    while is_digit_at(text, end) or (end > start and separates_digits(text, end)):
        end = grapheme_end(text, end)
    return end


cdef inline Py_ssize_t latin_end(Text text, Py_ssize_t start) noexcept nogil:
    cdef Py_ssize_t end = start
    while role_at(text, end) == LATIN:
        end = grapheme_end(text, end)
    return end


cdef inline Py_ssize_t user_word_end(const Words* words, Text text, Py_ssize_t start) noexcept nogil:
    """The longest of `words` that does not end inside a grapheme cluster, a Latin word or a number."""
    cdef Walk walk = start_walk(words)
    cdef Py_ssize_t following, i = start, end = start, whole = start
    cdef Text near
    while i < text.length and advance(words, &walk, char_at(text, i)):
        i += 1
        if at_word(words, &walk):
            near = subtext(text, 0, min(i + LOOKAHEAD, text.length))  # or each match would read a long run to its end
            while whole < i:
                following = max(grapheme_end(near, whole), latin_end(near, whole), number_end(near, whole))
                if following > i:
                    break
                whole = following
            if whole == i:
                end = i
    return end
