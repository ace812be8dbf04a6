"""The engine of a table of rows: it scores a line's units, and cuts where the sum is highest."""

from cpython.buffer cimport PyBUF_SIMPLE, PyBuffer_Release, PyObject_GetBuffer
from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t

from leantok._native.buffer cimport reserve
from leantok._native.text cimport Text, char_at, view
from leantok.words.engine cimport (
    Workspace, close_workspace, keep_tokens, open_workspace, scratch, token_count, token_ends
)
from leantok.words.graphemes cimport SPACE, SYMBOL
from leantok.words.learned.engine cimport OVERLAP, WINDOW, LineEngine
from leantok.words.learned.ngrams.decoding cimport MARGIN, decode
from leantok.words.learned.ngrams.rows cimport ALL_TEMPLATES, TEXT_TEMPLATES, WAYS, Table, find_features, score_features
from leantok.words.learned.ngrams.units cimport CUT, JOINED, WALKERS, Unit, Units, read_units
from leantok.words.lexicon.automaton cimport Automaton
from leantok.words.lexicon.lexicon cimport Lexicon, Walk, Words, advance, at_word, start_walk

cdef enum:
    FEATURES = WALKERS  # scratch buffers
    SCORES = FEATURES + 1
    CUTS = SCORES + 1
    SURE = 60           # a cut that scores this far below zero is not made for a short user word
    SHORT = 2           # units; so short a word often turns up by chance across two others


cdef class RowEngine(LineEngine):
    """`entries` is the table. `dictionary` has the model's word list, and `words` the user's; either may be None."""

    cdef Py_buffer buffer
    cdef Table table
    cdef Lexicon dictionary, words
    cdef const Automaton* listed
    cdef readonly int templates

    def __cinit__(self, entries, Lexicon dictionary, Lexicon words=None):
        PyObject_GetBuffer(entries, &self.buffer, PyBUF_SIMPLE)
        self.table = Table(<const uint64_t*>self.buffer.buf, self.buffer.len // (WAYS * sizeof(uint64_t)))
        if not self.table.buckets:
            raise ValueError("the table has no bucket")
        self.dictionary = dictionary
        self.words = words
        self.listed = NULL if dictionary is None else &dictionary.words.listed
        self.templates = TEXT_TEMPLATES if dictionary is None else ALL_TEMPLATES

    def __dealloc__(self):
        PyBuffer_Release(&self.buffer)

    def describe(self, str text not None):
        """For training: the bytes of the units of `text` from -1 to their count, and those of their features."""
        cdef Workspace work
        cdef Units units
        cdef uint32_t* features
        open_workspace(&work)
        try:
            features = self.read(view(text), &work, &units)
            return (
                (<char*>(units.at - 1))[:(units.count + 2) * sizeof(Unit)],
                (<char*>features)[:(units.count + 2) * self.templates * sizeof(uint32_t)],
            )
        finally:
            close_workspace(&work)

    cdef uint32_t* read(self, Text line, Workspace* work, Units* units) except NULL nogil:
        read_units(line, self.listed, work, units)
        cdef uint32_t* features = <uint32_t*>scratch(
            work, FEATURES, (units.count + 2) * self.templates * sizeof(uint32_t)
        )
        find_features(units[0], self.templates, features)
        return features

    cdef Py_ssize_t cut_line(self, Text line, Py_ssize_t offset, bint is_whole, Workspace* work) except -1 nogil:
        cdef Units units
        cdef const uint32_t* features = self.read(line, work, &units)
        cdef size_t size = (2 * units.count + 1 + 2 * MARGIN) * sizeof(int32_t)
        cdef int32_t* scores = <int32_t*>scratch(work, SCORES, size) + MARGIN
        cdef uint8_t* cuts = <uint8_t*>scratch(work, CUTS, units.count + 1)
        score_features(self.table, features, self.templates, units.count, scores)
        decode(scores, units, cuts)
        if self.words is not None and keep_user_words(&self.words.words, line, units, Guess(scores, cuts)):
            decode(scores, units, cuts)
        if not is_whole:
            units.count = last_certain_cut(units, cuts)
        emit_cuts(work, units, cuts, offset)
        return units.at[units.count].offset


cdef struct Guess:  # the model's own
    const int32_t* scores
    const uint8_t* cuts


cdef Py_ssize_t last_certain_cut(Units units, const uint8_t* cuts) noexcept nogil:
    """The last cut before the window's overlap or, failing that, the first in it.

    The next window will not see what comes before it. So a cut after a stop or a space, in the second half, is best.
    """
    cdef Py_ssize_t i, last = 0, pause = 0
    for i in range(1, units.count + 1):
        if cuts[i] and (not last or units.at[i].offset <= WINDOW - OVERLAP):
            last = i
            if units.at[i - 1].kind in (SPACE, SYMBOL) and units.at[i].offset > WINDOW // 2:
                pause = i
    return pause or last


cdef inline int emit_cuts(Workspace* work, Units units, const uint8_t* cuts, Py_ssize_t offset) except -1 nogil:
    reserve(&work.ends, units.count * sizeof(Py_ssize_t))
    cdef Py_ssize_t* ends = token_ends(work)
    cdef Py_ssize_t i, count = token_count(work)
    for i in range(1, units.count + 1):  # each end is written, and kept only if counted: a branch can't be predicted
        ends[count] = offset + units.at[i].offset
        count += cuts[i]
    keep_tokens(work, count)
    return 0


cdef bint keep_user_words(const Words* words, Text line, Units units, Guess guess) noexcept nogil:
    """Settle the user's words, longest first from the left, and say whether there were any."""
    cdef Py_ssize_t i, end, start = 0
    cdef bint found = False
    while start < units.count:
        end = user_word_end(words, line, units, start, guess)
        if end > start:
            found = True
            units.at[start].verdict = CUT
            units.at[end].verdict = CUT
            for i in range(start + 1, end):
                units.at[i].verdict = JOINED
        start = max(end, start + 1)
    return found


cdef Py_ssize_t user_word_end(
    const Words* words, Text line, Units units, Py_ssize_t start, Guess guess
) noexcept nogil:
    """The unit after the longest user word at unit `start` that fits among the model's words, or `start`."""
    cdef Walk walk = start_walk(words)
    cdef Py_ssize_t found = start, end = start + 1, i = units.at[start].offset
    while i < line.length and advance(words, &walk, char_at(line, i)):
        i += 1
        if i == units.at[end].offset:
            if at_word(words, &walk) and fits(guess, start, end):
                found = end
            end += 1
    return found


cdef inline bint fits(Guess guess, Py_ssize_t start, Py_ssize_t end) noexcept nogil:
    return end - start > SHORT or (may_cut(guess, start) and may_cut(guess, end))


cdef inline bint may_cut(Guess guess, Py_ssize_t gap) noexcept nogil:
    return guess.cuts[gap] or guess.scores[2 * gap] > -SURE
