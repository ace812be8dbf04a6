"""The code points to which Unicode 16 gives no meaning. `regex` may know a later version, and so some of these."""

from libc.stdint cimport uint32_t

from leantok._native.text cimport Text, char_at, view
from leantok._native.unicode cimport Cn, category


def has_unassigned(text):
    cdef Text characters = view(text)
    cdef Py_ssize_t i
    for i in range(characters.length):
        if category(char_at(characters, i)) == Cn:
            return True
    return False


def characters(uint32_t start, uint32_t stop, *, bint assigned):
    """The assigned characters from `start` up to `stop`, or else the others, as a str."""
    cdef uint32_t code_point
    return "".join([chr(code_point) for code_point in range(start, stop) if (category(code_point) != Cn) == assigned])
