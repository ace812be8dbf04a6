# newmm's rules for what is not Thai: where such a token ends, and what a number is.
# They are inline because they run for every token.

from libc.stdint cimport uint32_t

from leantok._native.text cimport char_t

cdef extern from "Python.h" nogil:
    bint Py_UNICODE_ISDECIMAL(Py_UCS4 character)

cdef enum:
    ASCII = 128
    THAI_BLOCK = 0x0E00
    THAI_BLOCK_SIZE = 128
    THAI_ZERO = 0x0E50
    LOWER_CASE = 32     # the bit that makes an ASCII letter small


cdef inline bint is_thai(uint32_t character) noexcept nogil:
    return character - THAI_BLOCK < THAI_BLOCK_SIZE


cdef inline bint is_digit(uint32_t character) noexcept nogil:
    """As `\\d` in the running Python, which is what PyThaiNLP asks."""
    if character < ASCII:
        return c'0' <= character <= c'9'
    return character - THAI_ZERO < 10 if is_thai(character) else Py_UNICODE_ISDECIMAL(character)


cdef inline bint is_latin(uint32_t character) noexcept nogil:
    return c'a' <= (character | LOWER_CASE) <= c'z' or character == c'-'


cdef inline bint is_blank(uint32_t character) noexcept nogil:
    return character == c' ' or character == c'\t'


cdef inline bint starts_non_thai(const char_t* text, Py_ssize_t start, Py_ssize_t length) noexcept nogil:
    if text[start] == c'\r':
        return start + 1 < length and text[start + 1] == c'\n'
    return not is_thai(text[start]) or is_digit(text[start])


cdef inline Py_ssize_t non_thai_end(const char_t* text, Py_ssize_t start, Py_ssize_t length) noexcept nogil:
    """The first character decides: blanks, Latin letters, a number, a line end, or all up to a blank or Thai."""
    cdef Py_ssize_t end = start + 1
    if is_blank(text[start]):
        while end < length and is_blank(text[end]):
            end += 1
    elif is_latin(text[start]):
        while end < length and is_latin(text[end]):
            end += 1
    elif is_digit(text[start]):
        end = number_end(text, start, length, False)
    elif text[start] == c'\r':
        end += 1
    elif text[start] != c'\n':
        while end < length and not (is_thai(text[end]) or is_blank(text[end]) or text[end] in (c'\r', c'\n')):
            end += 1
    return end


cdef inline bint is_separator(uint32_t character, bint colon) noexcept nogil:
    return character == c'.' or character == c',' or (colon and character == c':')


cdef inline Py_ssize_t number_end(const char_t* text, Py_ssize_t start, Py_ssize_t length, bint colon) noexcept nogil:
    """The end of the digits at `start`, and of any more groups of digits that follow one separator each."""
    cdef Py_ssize_t end = start
    while end < length:
        if is_digit(text[end]):
            end += 1
        elif is_separator(text[end], colon) and end + 1 < length and is_digit(text[end + 1]):
            end += 2
        else:
            break
    return end


cdef inline bint may_be_in_number(const char_t* text, Py_ssize_t boundary) noexcept nogil:
    cdef uint32_t before = text[boundary - 1], after = text[boundary]
    # A blank or a Thai letter, as nearly always. The sum makes one test of the two, so that it is well predicted.
    if (before < c',') + (before - THAI_BLOCK < THAI_ZERO - THAI_BLOCK):
        return False
    if is_digit(before):
        return is_digit(after) or is_separator(after, True)
    return is_separator(before, True) and is_digit(after)


cdef inline bint may_have_formatted_number(const char_t* text, Py_ssize_t length) noexcept nogil:
    """False if no separator comes before a digit. With no branch and no wider type, compilers make it vector code."""
    cdef char_t here, after, separator, ascii_digit, other_digit, found = 0
    cdef Py_ssize_t i
    for i in range(length - 1):
        here, after = text[i], text[i + 1]
        separator = (here == c'.') | (here == c',') | (here == c':')
        ascii_digit = <char_t>(after - c'0') < 10
        other_digit = (after >= ASCII) & (<char_t>(after - THAI_BLOCK) >= THAI_ZERO - THAI_BLOCK)  # or so it may be
        found |= separator & (ascii_digit | other_digit)
    return found
