"""Causal grouped-query attention with RoPE, over one sequence, forward and backward.

`qkv` is [width + 2 * shared, length]: the rows of the queries, then the keys', then the values', `pitch` floats apart.
A block of queries is taken at a time, and its chances are computed again on the way back, so that memory grows with
the length and not with its square.
"""

cimport cython
from libc.math cimport INFINITY, sqrt
from libc.string cimport memset

from leantok_train.model.native.bodies cimport PACKED_FLOATS, Extent, Operand, chosen_bodies, floats_of
from leantok_train.model.native.shape cimport fill_rotation, shape_of

cdef enum:
    QUERIES = 64  # in a block


@cython.final
cdef class Attention:
    """For sequences of at most `longest` positions. `room` has the floats that `sizes` asks for, by name."""

    def __init__(self, config, Py_ssize_t longest, dict room):
        sizes = Attention.sizes(config, longest)
        self.bodies = chosen_bodies()
        self.shape = shape_of(config)
        self.room = room
        self.longest = longest
        self.scale = <float>(1 / sqrt(self.shape.head))
        self.packed = floats_of(room["packed"], PACKED_FLOATS, True)
        self.cosines = floats_of(room["cosines"], sizes["cosines"], True)
        self.sines = floats_of(room["sines"], sizes["sines"], True)
        self.chances = floats_of(room["chances"], sizes["chances"], True)
        self.d_scores = floats_of(room["d_scores"], sizes["d_scores"], True)
        self.d_keys = floats_of(room["d_keys"], sizes["d_keys"], True)
        self.d_values = floats_of(room["d_values"], sizes["d_values"], True)
        cdef Py_ssize_t position
        for position in range(longest):
            fill_rotation(&self.shape, position, self.cosines + position, self.sines + position, longest)

    @staticmethod
    def sizes(config, longest):
        """The floats that it needs, by name."""
        return {
            "packed": PACKED_FLOATS,
            **dict.fromkeys(["cosines", "sines"], config.head_dim // 2 * longest),
            **dict.fromkeys(["chances", "d_scores"], longest * QUERIES),
            **dict.fromkeys(["d_keys", "d_values"], longest * config.head_dim),
        }

    cdef void forward(self, float* mixed, float* qkv, Py_ssize_t length, Py_ssize_t pitch) noexcept nogil:
        """mixed [width, length] = values @ chances. The queries and keys are left rotated."""
        cdef Py_ssize_t head = self.shape.head, number, start, stop
        cdef Py_ssize_t blocks = (length + QUERIES - 1) // QUERIES, block
        cdef Rows rows
        self.rotate(qkv, length, pitch, 1)
        for number in range(self.shape.width // head):
            rows = rows_of(&self.shape, number, pitch)
            for block in range(blocks):
                start = block * QUERIES
                stop = min(length, start + QUERIES)
                self.weigh(qkv + rows.queries, qkv + rows.keys, start, stop, pitch)
                self.bodies.multiply(
                    mixed + rows.queries + start, pitch, Operand(qkv + rows.values, pitch, 1),
                    Operand(self.chances, stop - start, 1), Extent(head, stop - start, stop), False, self.packed)

    cdef void backward(self, float* d_qkv, const float* d_mixed, const float* qkv, Py_ssize_t length,
                       Py_ssize_t pitch) noexcept nogil:
        """The gradient of `qkv` as it was before `forward` rotated it."""
        cdef Py_ssize_t head = self.shape.head, group = self.shape.group, number, start, stop, count
        cdef Py_ssize_t blocks = (length + QUERIES - 1) // QUERIES, block
        cdef const float* d_out
        cdef Rows rows
        for number in range(self.shape.width // head):
            rows = rows_of(&self.shape, number, pitch)
            if number % group == 0:
                memset(self.d_keys, 0, length * head * sizeof(float))
                memset(self.d_values, 0, length * head * sizeof(float))
            for block in range(blocks):
                start = block * QUERIES
                stop = min(length, start + QUERIES)
                count = stop - start
                d_out = d_mixed + rows.queries + start
                self.weigh(qkv + rows.queries, qkv + rows.keys, start, stop, pitch)
                # d_values += chances @ d_out.T
                self.bodies.multiply(
                    self.d_values, head, Operand(self.chances, count, 1), Operand(d_out, 1, pitch),
                    Extent(stop, head, count), True, self.packed)
                # d_chances = values.T @ d_out
                self.bodies.multiply(
                    self.d_scores, count, Operand(qkv + rows.values, 1, pitch), Operand(d_out, pitch, 1),
                    Extent(stop, count, head), False, self.packed)
                self.bodies.softmax_backward(self.d_scores, self.chances, stop, count, self.scale)
                # d_queries = keys @ d_scores
                self.bodies.multiply(
                    d_qkv + rows.queries + start, pitch, Operand(qkv + rows.keys, pitch, 1),
                    Operand(self.d_scores, count, 1), Extent(head, count, stop), False, self.packed)
                # d_keys += d_scores @ queries.T
                self.bodies.multiply(
                    self.d_keys, head, Operand(self.d_scores, count, 1), Operand(qkv + rows.queries + start, 1, pitch),
                    Extent(stop, head, count), True, self.packed)
            if number % group == group - 1:
                transpose(d_qkv + rows.keys, pitch, self.d_keys, length, head)
                transpose(d_qkv + rows.values, pitch, self.d_values, length, head)
        self.rotate(d_qkv, length, pitch, -1)

    cdef void rotate(self, float* qkv, Py_ssize_t length, Py_ssize_t pitch, float direction) noexcept nogil:
        """RoPE: turn rows i and i + half of each query and key head by each position's angle."""
        cdef Py_ssize_t half = self.shape.head // 2, number, pair
        cdef float* row
        for number in range((self.shape.width + self.shape.shared) // self.shape.head):
            for pair in range(half):
                row = qkv + (number * self.shape.head + pair) * pitch
                self.bodies.rotate(row, row + half * pitch, self.cosines + pair * self.longest,
                                   self.sines + pair * self.longest, length, direction)

    cdef void weigh(self, const float* queries, const float* keys, Py_ssize_t start, Py_ssize_t stop,
                    Py_ssize_t pitch) noexcept nogil:
        """chances [stop, stop - start]: how the queries from `start` to `stop` share their attention among the keys."""
        cdef Py_ssize_t count = stop - start, key, query
        cdef float[QUERIES] peaks, totals
        self.bodies.multiply(
            self.chances, count, Operand(keys, 1, pitch), Operand(queries + start, pitch, 1),
            Extent(stop, count, self.shape.head), False, self.packed)
        for key in range(start + 1, stop):
            for query in range(key - start):  # those before the key
                self.chances[key * count + query] = -INFINITY
        self.bodies.softmax(self.chances, stop, count, self.scale, peaks, totals)


cdef struct Rows:  # where a query head's rows begin in `qkv`, and those of its keys and values
    Py_ssize_t queries
    Py_ssize_t keys
    Py_ssize_t values


cdef inline Rows rows_of(const Shape* shape, Py_ssize_t number, Py_ssize_t pitch) noexcept nogil:
    cdef Py_ssize_t key_row = shape.width + number // shape.group * shape.head
    return Rows(number * shape.head * pitch, key_row * pitch, (key_row + shape.shared) * pitch)


cdef void transpose(float* to, Py_ssize_t pitch, const float* matrix, Py_ssize_t rows,
                    Py_ssize_t columns) noexcept nogil:
    cdef Py_ssize_t row, column
    for column in range(columns):
        for row in range(rows):
            to[column * pitch + row] = matrix[row * columns + column]
