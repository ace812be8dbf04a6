# What `keep_whitespace=False` leaves of a token. It is inline because it runs for every token.

from leantok._native.text cimport Text, char_at
from leantok.words.engine cimport Engine, Trimming

cdef extern from "Python.h" nogil:
    bint Py_UNICODE_ISSPACE(Py_UCS4 character)


cdef struct Span:
    Py_ssize_t start
    Py_ssize_t end


cdef inline bint trim(Engine engine, Text text, Span* token, Trimming* trimming) noexcept nogil:
    """Narrow `token` to what is left of it, and say whether that is anything.

    `trimming` remembers the engine's rule from one token of a text to the next. It starts with an end of 0.
    """
    if token.start >= trimming.end:
        trimming[0] = engine.trimming_at(text, token.start)
    if not trimming.strips_spaces:
        return not is_whitespace(text, token[0])
    while token.start < token.end and char_at(text, token.start) == c' ':
        token.start += 1
    while token.start < token.end and char_at(text, token.end - 1) == c' ':
        token.end -= 1
    return token.start < token.end


cdef inline bint is_whitespace(Text text, Span token) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(token.start, token.end):
        if not Py_UNICODE_ISSPACE(char_at(text, i)):
            return False
    return True
