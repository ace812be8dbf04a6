# What the scanners share for reading one character at a time. It is inline because it runs for every character.

from libc.stdint cimport uint8_t, uint32_t

from leantok._native.text cimport is_continuation, read_utf8

cdef extern from "split_classes.h" nogil:
    enum:  # every character is of one class; each is a bit, so that a set of classes is a mask
        UPPER "SPLIT_UPPER"
        LOWER "SPLIT_LOWER"
        CASELESS "SPLIT_CASELESS"  # letters that have no case
        MARK "SPLIT_MARK"
        NUMBER "SPLIT_NUMBER"
        BLANK "SPLIT_BLANK"        # white space other than NEWLINE
        NEWLINE "SPLIT_NEWLINE"    # \r and \n
        OTHER "SPLIT_OTHER"
    int split_class(uint32_t code_point)

cdef enum:
    NO_CLASS = 0  # of the end of the text
    LETTER = UPPER | LOWER | CASELESS
    SPACE = BLANK | NEWLINE
    ASCII_SMALL = 0x20  # the bit that makes an ASCII letter small

ctypedef const uint8_t* Cursor  # at the first byte of a character of valid UTF-8

# Gives a character's class. A scanner may have its own, to set some characters apart. It is inlined where it is passed.
ctypedef int (*Classifier)(uint32_t code_point) noexcept nogil


cdef inline int plain_class(uint32_t code_point) noexcept nogil:
    return split_class(code_point)


cdef inline uint32_t code_point_at(Cursor at) noexcept nogil:
    cdef uint32_t code_point
    read_utf8(at, &code_point)
    return code_point


cdef inline int class_at(Classifier classify, Cursor at, Cursor stop) noexcept nogil:
    return NO_CLASS if at == stop else classify(code_point_at(at))


cdef inline Cursor after(Cursor at) noexcept nogil:
    """The next character. The first byte tells the length: from C0 two bytes, from E0 three, from F0 four."""
    return at + 1 + (at[0] >= 0xC0) + (at[0] >= 0xE0) + (at[0] >= 0xF0)


cdef inline Cursor before(Cursor at) noexcept nogil:
    at -= 1
    while is_continuation(at[0]):
        at -= 1
    return at


cdef inline Cursor skip(Classifier classify, int classes, Cursor at, Cursor stop) noexcept nogil:
    """`[classes]*`"""
    cdef uint32_t code_point
    cdef int size
    while at < stop:
        size = read_utf8(at, &code_point)
        if not classify(code_point) & classes:
            break
        at += size
    return at


cdef inline Cursor skip_one_space(Cursor at) noexcept nogil:
    """` ?`, where the text does not end at `at`."""
    return at + (at[0] == c" ")


cdef inline Cursor skip_line_ends(Cursor at, Cursor stop) noexcept nogil:
    r"""`[\r\n]*`"""
    while at < stop and at[0] in b"\r\n":
        at += 1
    return at


cdef inline Cursor skip_digits(int most, Cursor at, Cursor stop) noexcept nogil:
    r"""`\p{N}{0,most}`"""
    for _ in range(most):
        if class_at(plain_class, at, stop) == NUMBER:
            at = after(at)
    return at


cdef inline Cursor skip_contraction(Cursor at, Cursor stop, bint any_case) noexcept nogil:
    """Past 's, 't, 'm, 'd, 'll, 've or 're, if one is at `at`."""
    if stop - at < 2 or at[0] != c"'":
        return at
    cdef uint8_t to_small = ASCII_SMALL if any_case else 0
    cdef uint8_t first = at[1] | to_small
    cdef uint8_t second = (at[2] | to_small) if stop - at > 2 else 0
    if first in b"stmd":
        return at + 2
    if (first == c"l" and second == c"l") or (first in b"vr" and second == c"e"):
        return at + 3
    if any_case and code_point_at(at + 1) == 0x17F:  # the long s, which folds to s
        return after(at + 1)
    return at


cdef inline Cursor last_line_end(Cursor at, Cursor end) noexcept nogil:
    r"""`\s*[\r\n]`, in the white space from `at` to `end`. Returns `at` if there is no line end."""
    while end > at and (end - 1)[0] not in b"\r\n":
        end -= 1
    return end


cdef inline Cursor all_but_last_space(Cursor at, Cursor end) noexcept nogil:
    r"""`\s+(?!\S)|\s`, in white space that text follows: its last character is left to the next chunk."""
    return end if before(end) == at else before(end)


cdef inline Cursor space_end(Cursor at, Cursor end, bint ends_text) noexcept nogil:
    r"""`\s*[\r\n]|\s+(?!\S)|\s`, in the white space from `at` to `end`."""
    cdef Cursor line_end = last_line_end(at, end)
    if line_end > at:
        return line_end
    return end if ends_text else all_but_last_space(at, end)
