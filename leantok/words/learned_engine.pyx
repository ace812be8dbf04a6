"""The learned engine: it cuts each line where a linear model scores highest."""

from libc.stdint cimport int8_t, uint32_t

from leantok._native.bits cimport leading_zeros
from leantok._native.text cimport Text, char_at, subtext
from leantok.words.engine cimport STRIDE, Engine, Workspace, emit, scratch
from leantok.words.learned_features cimport score
from leantok.words.learned_features_v1 cimport score_v1
from leantok.words.learned_gaps cimport GAPS, PADDING, GapReader, Gaps
from leantok.words.learned_search cimport Step, search

cdef enum:
    STEPS = GAPS + 1    # a scratch buffer
    WINDOW = 4096       # characters of a longer line that are read at once
    OVERLAP = 512       # of which the last are read again, with what follows them


cdef class LearnedEngine(Engine):
    """`weights` is a table of signed bytes whose size is a power of two, laid out as in format `version`."""

    cdef GapReader reader
    cdef object owner   # of the weights
    cdef const int8_t* weights
    cdef int version
    cdef int shift      # what leaves of a hash the index of a weight

    def __cinit__(self, GapReader reader not None, weights, int version):
        cdef const int8_t[::1] table = weights
        cdef size_t size = len(table)
        if not 1 << 12 <= size <= 1U << 31 or size & (size - 1):
            raise ValueError(f"{size} weights are too few, or not a power of two")
        self.reader, self.owner, self.weights = reader, weights, &table[0]
        self.version, self.shift = version, leading_zeros(size) + 1
        self.needs_gil = reader.engine is not None and reader.engine.needs_gil

    def features(self, text, ends):
        if self.reader.engine is None:
            return Engine.features(self, text, ends)
        return self.reader.engine.features(text, ends)

    cdef Py_ssize_t cut_some(self, Text text, Workspace* work) except -1 nogil:
        cdef Py_ssize_t start = 0, end, limit
        while start < text.length and start < STRIDE:
            limit = min(start + WINDOW, text.length)
            end = start
            while end < limit and not is_line_break(char_at(text, end)):
                end += 1
            if end == start:
                start += 1
                emit(work, start)  # repair puts CR and LF together again
            else:
                start += self.cut_line(subtext(text, start, end), start, end < limit or end == text.length, work)
        return start

    cdef Py_ssize_t cut_line(self, Text line, Py_ssize_t offset, bint whole, Workspace* work) except -1 nogil:
        """Emit the ends in `line` plus `offset`, and return the last. Unless it is `whole`, leave its last words."""
        cdef Gaps gaps
        self.reader.read(line, work, &gaps)
        cdef Step* steps = <Step*>scratch(work, STEPS, (PADDING + gaps.count + 1) * sizeof(Step)) + PADDING
        if self.version == 1:
            search(gaps, score_v1(gaps, self.weights, self.shift, steps), steps)
        else:
            search(gaps, score(gaps, self.weights, self.shift, steps), steps)
        cdef Py_ssize_t i, following = 0, last = gaps.count
        while not whole and gaps.at[last].offset > WINDOW - OVERLAP and steps[last].start:
            last = steps[last].start
        i = last
        while i:  # turn the links around
            steps[i].start, following, i = following, i, steps[i].start
        while following:
            emit(work, offset + gaps.at[following].offset)
            following = steps[following].start
        return gaps.at[last].offset


cdef inline bint is_line_break(uint32_t character) noexcept nogil:
    return character == ord("\n") or character == ord("\r")
