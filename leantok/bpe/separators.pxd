# The simple splitters. Each works as `scanner.scan` does: it writes the ends of the next pieces, and returns how many.

from libc.stdint cimport uint8_t, uint32_t

from leantok._native.text cimport read_utf8
from leantok._native.unicode cimport is_number
from leantok.bpe.model cimport has_bit


cdef inline Py_ssize_t split_digits(bint in_runs, const uint8_t* text, Py_ssize_t i, Py_ssize_t stop,
                                    Py_ssize_t* ends, Py_ssize_t capacity) noexcept nogil:
    cdef Py_ssize_t count = 0, start = i
    cdef uint32_t code_point
    cdef bint digit, after_digit = False
    cdef int width
    while i < stop:
        width = read_utf8(text + i, &code_point)
        digit = code_point - 0x30 < 10 if width == 1 else is_number(code_point)
        if (digit != after_digit if in_runs else digit | after_digit) and i > start:
            ends[count] = i
            count += 1
            if count == capacity:
                return count
        after_digit = digit
        i += width
    ends[count] = stop
    return count + 1


cdef inline Py_ssize_t split_words(const uint8_t* joined, const uint8_t* text, Py_ssize_t start, Py_ssize_t stop,
                                   Py_ssize_t* ends, Py_ssize_t capacity) noexcept nogil:
    """Cut before each space; or, given a model's `joined`, at the spaces and line ends that no merge crosses."""
    cdef Py_ssize_t i, count = 0
    cdef bint cuts
    for i in range(start + 1, stop):
        cuts = text[i] == 0x20
        if joined != NULL:
            cuts = (cuts | (text[i - 1] == 0x0A)) & (not has_bit(joined, text[i - 1] << 8 | text[i]))
        ends[count] = i
        count += cuts
        if count == capacity:
            return count
    ends[count] = stop
    return count + 1
