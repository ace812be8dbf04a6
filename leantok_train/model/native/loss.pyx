"""Cross-entropy through the output matrix, a tile of positions at a time, so that the logits never exist whole."""

cimport cython
from libc.string cimport memset

from leantok_train.model.native.bodies cimport (
    PACKED_FLOATS, SOFTMAX_COLUMNS, SUM_LANES, Extent, Operand, chosen_bodies, floats_of)
from leantok_train.model.native.elementary cimport log


@cython.final
cdef class Loss:
    """`room` has the floats that `sizes` asks for, by name."""

    def __init__(self, config, dict room):
        sizes = Loss.sizes(config)
        self.bodies = chosen_bodies()
        self.room = room
        self.vocabulary = config.vocab_size
        self.width = config.hidden_size
        self.packed = floats_of(room["packed"], PACKED_FLOATS, True)
        self.picked = floats_of(room["picked"], sizes["picked"], True)
        self.logits = floats_of(room["logits"], sizes["logits"], True)

    @staticmethod
    def sizes(config):
        """The floats that it needs, by name."""
        return {
            "packed": PACKED_FLOATS,
            "picked": config.hidden_size * SOFTMAX_COLUMNS,
            "logits": config.vocab_size * SOFTMAX_COLUMNS,
        }

    cdef double summed(self, float* hidden, const int64_t* labels, Py_ssize_t columns, const float* weight,
                       float* d_weight) noexcept nogil:
        """The loss of `weight @ hidden` [width, columns], summed over the labels that are not negative.

        Given `d_weight`, it adds the weight's gradient there, and replaces `hidden` by its own.
        """
        cdef Py_ssize_t[SOFTMAX_COLUMNS] places
        cdef int64_t[SOFTMAX_COLUMNS] wanted
        cdef Py_ssize_t column = 0, count, pitch, row, i
        cdef double total = 0
        while column < columns:
            count = 0
            while column < columns and count < SOFTMAX_COLUMNS:
                if labels[column] >= 0:
                    places[count] = column
                    wanted[count] = labels[column]
                    count += 1
                else:
                    for row in range(self.width):
                        hidden[row * columns + column] = 0
                column += 1
            if count == 0:
                break
            pitch = padded(count)
            memset(self.picked, 0, self.width * pitch * sizeof(float))
            for row in range(self.width):
                for i in range(count):
                    self.picked[row * pitch + i] = hidden[row * columns + places[i]]
            total += self.of_tile(wanted, count, weight, d_weight)
            for row in range(self.width):
                for i in range(count):
                    hidden[row * columns + places[i]] = self.picked[row * pitch + i]
        return total

    cdef double of_tile(self, const int64_t* labels, Py_ssize_t count, const float* weight,
                        float* d_weight) noexcept nogil:
        """The same for the `count` columns of `picked`, which all have a label."""
        cdef Py_ssize_t pitch = padded(count), i
        cdef float[SOFTMAX_COLUMNS] wanted, peaks, totals
        cdef double total = 0
        self.bodies.multiply(
            self.logits, pitch, Operand(weight, self.width, 1), Operand(self.picked, pitch, 1),
            Extent(self.vocabulary, pitch, self.width), False, self.packed)
        for i in range(count):
            wanted[i] = self.logits[labels[i] * pitch + i]
        self.bodies.softmax(self.logits, self.vocabulary, pitch, 1, peaks, totals)
        for i in range(count):
            total += log(totals[i]) + peaks[i] - wanted[i]
        if d_weight == NULL:
            return total

        for i in range(count):  # the logits' gradient is the chances, less one at the label
            self.logits[labels[i] * pitch + i] -= <float>1
        self.bodies.multiply(
            d_weight, self.width, Operand(self.logits, pitch, 1), Operand(self.picked, 1, pitch),
            Extent(self.vocabulary, self.width, count), True, self.packed)
        self.bodies.multiply(
            self.picked, pitch, Operand(weight, 1, self.width), Operand(self.logits, pitch, 1),
            Extent(self.width, pitch, self.vocabulary), False, self.packed)
        return total


cdef inline Py_ssize_t padded(Py_ssize_t count) noexcept nogil:
    return (count + SUM_LANES - 1) // SUM_LANES * SUM_LANES
