"""Learning rows of weights: an averaged structured perceptron with a margin. It is all integers, so machines agree."""

from cpython.memoryview cimport PyMemoryView_FromObject, PyMemoryView_GET_BUFFER
from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.string cimport memset

from leantok._native.bits cimport prefetch
from leantok._native.buffer cimport Buffer, release, reserve
from leantok._native.interrupt cimport check_interrupt
from leantok.words.learned.ngrams.decoding cimport MARGIN, REACH, ROW, decode
from leantok.words.learned.ngrams.units cimport Unit, Units

cdef enum:
    INTERRUPT_EVERY = 1024  # sentences
    AHEAD = 6               # units whose rows are on their way into the cache


cdef class Perceptron:
    """The examples are contiguous arrays over the units of all sentences, with one more unit on each side of each.

    Args:
        units: As `RowEngine.describe` gives them.
        rows: int32: for each unit and template, the number of its feature's row. Row 0 is for none, and stays zero.
        gold: uint8: whether the gap before each unit is cut.
        starts: int64: where each sentence's units start, and then the number of units.
        weights: int32: ROW for each row, which are changed in place.
        lags: int64: as many zeros. Each becomes the sum of its weight's changes, times the ticks of those.
    """

    cdef list views             # they keep the arrays alive
    cdef const Unit* units
    cdef const int32_t* rows
    cdef const uint8_t* gold
    cdef const int64_t* starts
    cdef int32_t* weights
    cdef int64_t* lags
    cdef Py_ssize_t unit_count, templates
    cdef readonly int64_t tick  # sentences seen
    cdef Buffer scores, cuts

    def __cinit__(self, units, rows, gold, starts, weights, lags):
        self.views = []
        self.units = <const Unit*>self.hold(units)
        self.rows = <const int32_t*>self.hold(rows)
        self.gold = <const uint8_t*>self.hold(gold)
        self.starts = <const int64_t*>self.hold(starts)
        self.weights = <int32_t*>self.hold(weights)
        self.lags = <int64_t*>self.hold(lags)
        self.unit_count, self.templates = rows.shape

    cdef void* hold(self, array) except NULL:
        view = PyMemoryView_FromObject(array)
        self.views.append(view)
        return PyMemoryView_GET_BUFFER(view).buf

    def __dealloc__(self):
        release(&self.scores)
        release(&self.cuts)

    def learn(self, list sentences, int32_t step, int32_t handicap):
        """Learn from these sentences in turn. A gold cut must win by `handicap`; a weight moves by `step`."""
        cdef Py_ssize_t sentence, first
        for sentence in sentences:
            self.tick += 1
            first = self.starts[sentence] + 1
            with nogil:
                self.learn_sentence(first, self.starts[sentence + 1] - first - 1, step, handicap)
                if self.tick % INTERRUPT_EVERY == 0:
                    check_interrupt()

    cdef int learn_sentence(self, Py_ssize_t first, Py_ssize_t count, int32_t step, int32_t handicap) except -1 nogil:
        cdef size_t size = (2 * count + 1 + 2 * MARGIN) * sizeof(int32_t)
        reserve(&self.scores, size)
        reserve(&self.cuts, count + 1)
        memset(self.scores.data, 0, size)
        cdef int32_t* scores = <int32_t*>self.scores.data + MARGIN
        cdef uint8_t* guess = <uint8_t*>self.cuts.data
        cdef const uint8_t* gold = self.gold + first
        cdef Py_ssize_t i
        for i in range(-1, count + 1):
            self.add_rows(first + i, scores + 2 * i - REACH)
        for i in range(count):
            scores[2 * i] += -handicap if gold[i] else handicap
        decode(scores, Units(<Unit*>self.units + first, count), guess)
        for i in range(count):
            self.adjust(first, 2 * i, step * (gold[i] - guess[i]))
            self.adjust(first, 2 * i + 1, step * ((gold[i] & gold[i + 1]) - (guess[i] & guess[i + 1])))
        return 0

    cdef inline void add_rows(self, Py_ssize_t unit, int32_t* scores) noexcept nogil:
        cdef Py_ssize_t template, i, coming = min(unit + AHEAD, self.unit_count - 1)
        cdef const int32_t* row
        cdef int32_t[ROW] sums
        memset(sums, 0, sizeof(sums))
        for template in range(self.templates):
            prefetch(self.weights + self.row_start(coming, template))
            row = self.weights + self.row_start(unit, template)
            for i in range(ROW):
                sums[i] += row[i]
        for i in range(ROW):
            scores[i] += sums[i]

    cdef inline void adjust(self, Py_ssize_t first, Py_ssize_t score, int32_t change) noexcept nogil:
        """Change each weight that adds to one score of the sentence that starts at unit `first`."""
        cdef Py_ssize_t unit, template, row, column
        if not change:
            return
        for column in range(score % 2, ROW, 2):
            unit = first + (score + REACH - column) // 2
            for template in range(self.templates):
                row = self.row_start(unit, template)
                if row:
                    self.weights[row + column] += change
                    self.lags[row + column] += change * self.tick

    cdef inline Py_ssize_t row_start(self, Py_ssize_t unit, Py_ssize_t template) noexcept nogil:
        return <Py_ssize_t>self.rows[unit * self.templates + template] * ROW
