"""Where a number, a Latin word or a user's word ends."""

from leantok._native.text cimport subtext
from leantok.words.graphemes cimport LATIN, grapheme_end
from leantok.words.lexicon.lexicon cimport Walk, advance, at_word, start_walk

cdef enum:
    WIDE_ZERO = 0xFF10
    WIDE_NINE = 0xFF19
    WIDE_COMMA = 0xFF0C
    WIDE_STOP = 0xFF0E
    LOOKAHEAD = 4       # characters that settle whether a number goes on: a point, a digit, and a keycap's two


cdef inline bint separates_digits(Text text, Py_ssize_t i) noexcept nogil:
    """Whether `text[i]`, which follows a digit, is the point, comma or colon inside a number or a time."""
    cdef uint32_t character = peek(text, i)
    if character == WIDE_COMMA:  # between narrow digits it ends a clause
        return WIDE_ZERO <= peek(text, i + 1) <= WIDE_NINE and is_digit_at(text, i + 1)
    if is_one_of(character, ".,:") or character == WIDE_STOP or character == WIDE_COLON:
        return is_digit_at(text, i + 1)
    return False


cdef Py_ssize_t number_end(Text text, Py_ssize_t start) noexcept nogil:
    cdef Py_ssize_t end = start
    while is_digit_at(text, end) or (end > start and separates_digits(text, end)):
        end = grapheme_end(text, end)
    return end


cdef Py_ssize_t latin_end(Text text, Py_ssize_t start) noexcept nogil:
    cdef Py_ssize_t end = start
    while role_at(text, end) == LATIN:
        end = grapheme_end(text, end)
    return end


cdef Py_ssize_t user_word_end(const Words* words, Text text, Py_ssize_t start) noexcept nogil:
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
