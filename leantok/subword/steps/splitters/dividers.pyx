"""The dividers for digits, and for words that begin with a space."""

from libc.stdint cimport uint32_t

from leantok._native.text cimport read_utf8
from leantok._native.unicode cimport is_number
from leantok.subword.steps.passage cimport Passage
from leantok.subword.steps.stage cimport WINDOW, Divider, Workspace


cdef class Digits(Divider):
    """Each digit is a piece; or, for the action "numbers", each run of digits."""

    cdef bint in_runs

    def __init__(self, step):
        self.in_runs = step.action == "numbers"

    cdef Py_ssize_t divide(self, Passage passage, Py_ssize_t* position, Py_ssize_t* starts, Py_ssize_t* ends,
                           Workspace* space) except -1 nogil:
        cdef Py_ssize_t count = 0, start = position[0], i = start
        cdef uint32_t code_point
        cdef bint digit, divides, after_digit = False
        cdef int width
        while i < passage.size:
            width = read_utf8(passage.text + i, &code_point)
            digit = c"0" <= code_point <= c"9" if width == 1 else is_number(code_point)
            divides = digit != after_digit if self.in_runs else digit | after_digit
            if divides and i > start:
                if count == WINDOW - 1:
                    break
                ends[count] = i
                count += 1
            after_digit = digit
            i += width
        ends[count] = position[0] = i
        return count + 1

    def is_local(self, str left, str right):
        return True


cdef class Words(Divider):
    """Each space begins a piece."""

    def __init__(self, step):
        pass

    cdef Py_ssize_t divide(self, Passage passage, Py_ssize_t* position, Py_ssize_t* starts, Py_ssize_t* ends,
                           Workspace* space) except -1 nogil:
        cdef Py_ssize_t i, count = 0
        for i in range(position[0] + 1, passage.size):
            ends[count] = i  # kept only if the count moves on: a branch at each space would be a guess
            count += passage.text[i] == c" "
            if count == WINDOW:
                position[0] = i
                return count
        ends[count] = position[0] = passage.size
        return count + 1

    def last_cut(self, bytes data):
        return max(data.rfind(b" "), 0)

    def is_local(self, str left, str right):
        return True
