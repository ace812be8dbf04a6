"""The logits of the next token, from weights that are read in place and a cache of keys and values.

An activation here has a row for each position, as there is usually just one. No bit of a position's result depends on
which others were computed with it.
"""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport sqrt, sqrtf
from libc.string cimport memcpy

from leantok_train.model.native.bodies cimport (
    BLOCK_DEPTH, WIDEST_TILE, Bodies, Extent, Operand, chosen_bodies, floats_of)
from leantok_train.model.native.shape cimport Shape, fill_rotation, shape_of

cdef enum:
    POSITIONS = 16  # of a prompt, that share one reading of the weights


cdef struct Layer:
    const float* attention_norm
    const float* query
    const float* key
    const float* value
    const float* output
    const float* mlp_norm
    const float* gate
    const float* up
    const float* down
    float* keys  # the cache: [key heads, context, head]
    float* values


cdef struct Span:
    Py_ssize_t first
    Py_ssize_t length


@cython.final
cdef class Decoder:
    """Predicts among `active_ids`, which are sorted, in view of at most `context` tokens."""

    cdef const Bodies* bodies
    cdef Shape shape
    cdef list owners  # of the memory below
    cdef object logits
    cdef Span* spans  # of consecutive active IDs
    cdef Py_ssize_t span_count
    cdef Py_ssize_t context
    cdef Py_ssize_t seen  # positions in the cache
    cdef const float* embeddings
    cdef const float* norm
    cdef const float* output
    cdef Layer* layers
    cdef float* stream  # [positions, width], and so are the next three
    cdef float* normed
    cdef float* queries
    cdef float* mixed
    cdef float* keys  # [positions, shared]
    cdef float* values
    cdef float* gates  # [positions, inner]
    cdef float* ups
    cdef float* cosines  # [positions, head / 2]
    cdef float* sines
    cdef float* chances  # [group, positions so far]
    cdef float* packed  # the product's

    def __init__(self, config, weights, Py_ssize_t context, active_ids):
        self.bodies = chosen_bodies()
        self.shape = shape_of(config)
        self.context = context
        self.owners = []
        cdef Py_ssize_t width = self.shape.width, inner = self.shape.inner, shared = self.shape.shared, number
        self.embeddings = self.keep(weights["embed_tokens.weight"], self.shape.vocabulary, width)
        self.norm = self.keep(weights["norm.weight"], 1, width)
        self.output = self.embeddings
        if not self.shape.tied:
            self.output = self.keep(weights["lm_head.weight"], self.shape.vocabulary, width)
        self.layers = <Layer*>self.room(self.shape.layers, sizeof(Layer) // sizeof(float))
        for number in range(self.shape.layers):
            prefix = f"layers.{number}."
            self.layers[number] = Layer(
                attention_norm=self.keep(weights[prefix + "input_layernorm.weight"], 1, width),
                query=self.keep(weights[prefix + "self_attn.q_proj.weight"], width, width),
                key=self.keep(weights[prefix + "self_attn.k_proj.weight"], shared, width),
                value=self.keep(weights[prefix + "self_attn.v_proj.weight"], shared, width),
                output=self.keep(weights[prefix + "self_attn.o_proj.weight"], width, width),
                mlp_norm=self.keep(weights[prefix + "post_attention_layernorm.weight"], 1, width),
                gate=self.keep(weights[prefix + "mlp.gate_proj.weight"], inner, width),
                up=self.keep(weights[prefix + "mlp.up_proj.weight"], inner, width),
                down=self.keep(weights[prefix + "mlp.down_proj.weight"], width, inner),
                keys=self.room(context, shared),
                values=self.room(context, shared),
            )
        self.stream = self.room(POSITIONS, width)
        self.normed = self.room(POSITIONS, width)
        self.queries = self.room(POSITIONS, width)
        self.mixed = self.room(POSITIONS, width)
        self.keys = self.room(POSITIONS, shared)
        self.values = self.room(POSITIONS, shared)
        self.gates = self.room(POSITIONS, inner)
        self.ups = self.room(POSITIONS, inner)
        self.cosines = self.room(POSITIONS, self.shape.head // 2)
        self.sines = self.room(POSITIONS, self.shape.head // 2)
        self.chances = self.room(self.shape.group, context)
        self.packed = self.room(BLOCK_DEPTH, self.shape.head + WIDEST_TILE)
        self.find_spans(active_ids)
        self.logits = memoryview(bytearray(len(active_ids) * sizeof(float))).cast("f")

    cdef const float* keep(self, tensor, rows, columns) except NULL:
        self.owners.append(tensor)
        return floats_of(tensor, rows * columns, False)

    cdef float* room(self, rows, columns) except NULL:
        return <float*>self.keep(memoryview(bytearray(rows * columns * sizeof(float))).cast("f"), rows, columns)

    cdef int find_spans(self, active_ids) except -1:
        cdef Py_ssize_t token, previous = -2
        self.spans = <Span*>self.room(len(active_ids), sizeof(Span) // sizeof(float))
        for token in active_ids:
            if not 0 <= token < self.shape.vocabulary:
                raise ValueError(f"the active ID {token} is outside the vocabulary of {self.shape.vocabulary} tokens")
            if token != previous + 1:
                self.spans[self.span_count].first = token
                self.span_count += 1
            self.spans[self.span_count - 1].length += 1
            previous = token
        return 0

    def forget(self):
        """Empty the cache."""
        self.seen = 0

    def logits_after(self, ids):
        """The active tokens' logits after `ids`, which follow those given before. The next call overwrites them."""
        cdef Py_ssize_t width = self.shape.width, start, count = 0, i, token
        cdef float* logits = floats_of(self.logits, len(self.logits), True)
        cdef Span span
        if not 0 < len(ids) <= self.context - self.seen:
            raise ValueError(f"cannot add {len(ids)} tokens to {self.seen} in a context of {self.context}")
        for start in range(0, len(ids), POSITIONS):
            PyErr_CheckSignals()
            count = min(POSITIONS, len(ids) - start)
            for i in range(count):
                token = ids[start + i]
                if not 0 <= token < self.shape.vocabulary:
                    raise ValueError(f"ID {token} is outside the vocabulary of {self.shape.vocabulary} tokens")
                memcpy(self.stream + i * width, self.embeddings + token * width, width * sizeof(float))
            with nogil:
                self.advance(count)
        with nogil:
            self.normalize(self.norm, count)
            for span in self.spans[:self.span_count]:
                self.bodies.dot_rows(logits, self.normed + (count - 1) * width, self.output + span.first * width,
                                     Extent(1, span.length, width))
                logits += span.length
        return self.logits

    cdef void advance(self, Py_ssize_t count) noexcept nogil:
        """Take `count` rows of `stream` through every layer."""
        cdef Py_ssize_t width = self.shape.width, inner = self.shape.inner, half = self.shape.head // 2, number, i
        cdef const Layer* layer
        for i in range(count):
            fill_rotation(&self.shape, self.seen + i, self.cosines + i * half, self.sines + i * half, 1)
        for number in range(self.shape.layers):
            layer = &self.layers[number]
            self.normalize(layer.attention_norm, count)
            self.bodies.dot_rows(self.queries, self.normed, layer.query, Extent(count, width, width))
            self.bodies.dot_rows(self.keys, self.normed, layer.key, Extent(count, self.shape.shared, width))
            self.bodies.dot_rows(self.values, self.normed, layer.value, Extent(count, self.shape.shared, width))
            for i in range(count):
                self.attend(layer, i)
            self.bodies.dot_rows(self.normed, self.mixed, layer.output, Extent(count, width, width))
            self.bodies.add(self.stream, self.normed, count * width)

            self.normalize(layer.mlp_norm, count)
            self.bodies.dot_rows(self.gates, self.normed, layer.gate, Extent(count, inner, width))
            self.bodies.dot_rows(self.ups, self.normed, layer.up, Extent(count, inner, width))
            self.bodies.swiglu(self.gates, self.gates, self.ups, count * inner)
            self.bodies.dot_rows(self.normed, self.gates, layer.down, Extent(count, width, inner))
            self.bodies.add(self.stream, self.normed, count * width)
        self.seen += count

    cdef void normalize(self, const float* weight, Py_ssize_t count) noexcept nogil:
        """normed = RMSNorm(stream)"""
        cdef Py_ssize_t width = self.shape.width, i, j
        cdef float mean_square, scale
        for i in range(count):
            mean_square = <float>(self.bodies.squared_norm(self.stream + i * width, width) / width)
            scale = <float>1 / sqrtf(mean_square + self.shape.epsilon)
            for j in range(width):
                self.normed[i * width + j] = self.stream[i * width + j] * scale * weight[j]

    cdef void attend(self, const Layer* layer, Py_ssize_t row) noexcept nogil:
        """Add a row's keys and values to the cache, and mix the values so far by its queries."""
        cdef Py_ssize_t head = self.shape.head, group = self.shape.group, known = self.seen + row + 1, number, i
        cdef Py_ssize_t queries_at, key_at
        cdef float* keys
        cdef float* values
        for number in range(self.shape.shared // head):
            queries_at = row * self.shape.width + number * group * head
            key_at = row * self.shape.shared + number * head
            keys = layer.keys + number * self.context * head
            values = layer.values + number * self.context * head
            self.rotate(self.keys + key_at, row)
            memcpy(keys + (known - 1) * head, self.keys + key_at, head * sizeof(float))
            memcpy(values + (known - 1) * head, self.values + key_at, head * sizeof(float))
            for i in range(group):
                self.rotate(self.queries + queries_at + i * head, row)
            self.bodies.dot_rows(self.chances, self.queries + queries_at, keys, Extent(group, known, head))
            for i in range(group):
                self.softmax(self.chances + i * known, known)
            self.bodies.multiply(self.mixed + queries_at, head, Operand(self.chances, known, 1),
                                 Operand(values, head, 1), Extent(group, head, known), False, self.packed)

    cdef void rotate(self, float* head, Py_ssize_t row) noexcept nogil:
        cdef Py_ssize_t half = self.shape.head // 2
        self.bodies.rotate(head, head + half, self.cosines + row * half, self.sines + row * half, half, 1)

    cdef void softmax(self, float* scores, Py_ssize_t count) noexcept nogil:
        cdef float peak = scores[0], total = 0
        cdef Py_ssize_t i
        for i in range(count):
            peak = max(peak, scores[i])
        self.bodies.exponentials(scores, count, peak, <float>(1 / sqrt(self.shape.head)))
        for i in range(count):
            total += scores[i]
        for i in range(count):
            scores[i] /= total
