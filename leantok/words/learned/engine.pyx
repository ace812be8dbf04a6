"""The learned engine: it cuts each line where a linear model scores highest."""

from libc.stdint cimport int32_t, uint32_t

from leantok._native.text cimport Text, char_at, subtext
from leantok.words.engine cimport (
    STRIDE, Engine, Payload, Workspace, emit, payload_count, payloads, scratch, shift_payloads
)
from leantok.words.learned.features cimport Weights
from leantok.words.learned.gaps cimport PADDING, Gaps
from leantok.words.learned.reader cimport GAPS, GapReader
from leantok.words.learned.search cimport Step, search

cdef enum:
    STEPS = GAPS + 1    # a scratch buffer


cdef class LineEngine(Engine):
    """Cuts each line by itself, a window at a time. A subclass implements `cut_line`."""

    cdef Py_ssize_t cut_some(self, Text text, Workspace* work) except -1 nogil:
        cdef Py_ssize_t start = 0, end, limit
        cdef bint is_whole
        while start < text.length and start < STRIDE:
            limit = min(start + WINDOW, text.length)
            end = start
            while end < limit and not is_line_break(char_at(text, end)):
                end += 1
            if end == start:
                start += 1
                emit(work, start)  # repair puts CR and LF together again
            else:
                is_whole = end < limit or end == text.length
                start += self.cut_line(subtext(text, start, end), start, is_whole, work)
        return start

    cdef Py_ssize_t cut_line(self, Text line, Py_ssize_t offset, bint is_whole, Workspace* work) except -1 nogil:
        """Emit the ends in `line` plus `offset`, and return the last. Unless it `is_whole`, leave its last words."""
        with gil:
            raise NotImplementedError(f"{type(self).__name__} does not cut lines")


cdef class LearnedEngine(LineEngine):
    """Scores what `reader` sees of a text with `weights`."""

    cdef GapReader reader
    cdef Weights weights

    def __cinit__(self, GapReader reader not None, Weights weights not None):
        self.reader = reader
        self.weights = weights
        self.needs_gil = reader.engine is not None and reader.engine.needs_gil

    cdef Py_ssize_t cut_line(self, Text line, Py_ssize_t offset, bint is_whole, Workspace* work) except -1 nogil:
        cdef Gaps gaps
        cdef Py_ssize_t first_payload = payload_count(work)
        self.reader.read(line, work, &gaps)
        cdef Step* steps = <Step*>scratch(work, STEPS, (PADDING + gaps.count + 1) * sizeof(Step)) + PADDING
        cdef int32_t long_word = self.weights.score(gaps, steps)
        search(gaps, long_word, steps)
        cdef Py_ssize_t last = gaps.count
        while not is_whole and gaps.at[last].offset > WINDOW - OVERLAP and steps[last].start:
            last = steps[last].start
        cdef Py_ssize_t end = reverse_path(steps, last)
        while end:
            emit(work, offset + gaps.at[end].offset)
            end = steps[end].start
        drop_payloads(work, first_payload, gaps.at[last].offset)
        shift_payloads(work, first_payload, offset)
        return gaps.at[last].offset


cdef inline Py_ssize_t reverse_path(Step* steps, Py_ssize_t last) noexcept nogil:
    """Make each `start` on the path to `last` name the next word's end, or 0, and return the first word's end."""
    cdef Py_ssize_t before, end = last, following = 0
    while end:
        before = steps[end].start
        steps[end].start = <int32_t>following
        following = end
        end = before
    return following


cdef inline void drop_payloads(Workspace* work, Py_ssize_t first, Py_ssize_t stop) noexcept nogil:
    """Of the payloads from number `first` on, forget those from `stop`: that text will be read again."""
    while payload_count(work) > first and payloads(work)[payload_count(work) - 1].start >= stop:
        work.payloads.size -= sizeof(Payload)


cdef inline bint is_line_break(uint32_t character) noexcept nogil:
    return character == ord("\n") or character == ord("\r")
