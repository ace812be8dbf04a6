"""The Llama's forward and backward passes.

The weights are one array, in the order of `weight_shapes`, and so are their gradients. An activation is a matrix
[features, columns], where the columns are the positions of one sequence, or of a few short ones side by side.
"""

cimport cython
from libc.stdint cimport int64_t
from libc.string cimport memcpy, memset

from leantok_train.model.native.attention cimport Attention
from leantok_train.model.native.bodies cimport SUM_LANES, Bodies, Extent, Operand, chosen_bodies, floats_of
from leantok_train.model.native.loss cimport Loss
from leantok_train.model.native.shape cimport Shape, shape_of

cdef enum:
    COLUMNS = 256  # short sequences are put side by side up to this many positions, for the products' sake
    NO_LABEL = -1


cdef struct Layer:  # a layer's weights, or their gradients
    float* attention_norm  # [width]
    float* qkv  # [width + 2 * shared, width]: q_proj, k_proj and v_proj lie end to end, and make one product
    float* output  # [width, width]
    float* mlp_norm  # [width]
    float* gate_up  # [2 * inner, width]
    float* down  # [width, inner]


cdef struct Kept:  # what a layer's forward pass keeps for the backward one; the rest is cheap to compute again
    float* entering  # [width, columns]: the residual stream
    float* qkv  # [width + 2 * shared, columns]
    float* mixed  # [width, columns]
    float* middle  # [width, columns]: the stream after attention
    float* gate_up  # [2 * inner, columns]
    float* leaving  # the next layer's `entering`


@cython.final
cdef class Passes:
    """One thread's passes over sequences of at most `longest` tokens. `room` has what `sizes` asks for, by name."""

    cdef const Bodies* bodies
    cdef Shape shape
    cdef Attention attention
    cdef Loss loss
    cdef object owners  # of the memory below
    cdef Py_ssize_t longest
    cdef Py_ssize_t length  # of the sequences under way, padded
    cdef Py_ssize_t columns  # of all of them
    cdef int64_t* ids  # of each column
    cdef int64_t* labels
    cdef float* weights
    cdef float* kept  # a `Kept` for each layer, and the stream that leaves the last
    cdef float* normed  # [width, columns]: a norm's output, or its gradient
    cdef float* scales  # [2, columns]: the norm's own
    cdef float* wide  # the feed-forward layer's activations, their gradient, or the gradient of qkv
    cdef float* d_stream  # [width, columns]

    def __init__(self, config, Py_ssize_t longest, weights, dict room):
        sizes = Passes.sizes(config, longest)
        self.bodies = chosen_bodies()
        self.shape = shape_of(config)
        self.longest = padded(longest)
        self.attention = Attention(config, self.longest, room)
        self.loss = Loss(config, room)
        self.owners = weights, room
        self.weights = floats_of(weights, weight_count(&self.shape), True)
        self.ids = <int64_t*>floats_of(room["ids"], sizes["ids"], True)
        self.labels = <int64_t*>floats_of(room["labels"], sizes["labels"], True)
        self.kept = floats_of(room["kept"], sizes["kept"], True)
        self.normed = floats_of(room["normed"], sizes["normed"], True)
        self.scales = floats_of(room["scales"], sizes["scales"], True)
        self.wide = floats_of(room["wide"], sizes["wide"], True)
        self.d_stream = floats_of(room["d_stream"], sizes["d_stream"], True)

    @staticmethod
    def sizes(config, longest):
        """The floats that it needs, by name."""
        width, inner, columns = config.hidden_size, config.intermediate_size, max(padded(longest), COLUMNS)
        qkv = width + 2 * config.num_key_value_heads * config.head_dim
        return Attention.sizes(config, padded(longest)) | Loss.sizes(config) | {
            **dict.fromkeys(["ids", "labels"], columns * sizeof(int64_t) // sizeof(float)),
            **dict.fromkeys(["normed", "d_stream"], width * columns),
            "kept": (config.num_hidden_layers * (3 * width + qkv + 2 * inner) + width) * columns,
            "scales": 2 * columns,
            "wide": max(inner, qkv) * columns,
        }

    def run(self, ids, labels, gradients):
        """The loss of `ids` [rows, length], summed over the labels that are not negative.

        Its gradients are written to `gradients`, unless that is None.
        """
        if ids.shape != labels.shape or not ids.itemsize == labels.itemsize == sizeof(int64_t):
            raise ValueError("the IDs and the labels must be int64, of one shape")
        cdef Py_ssize_t rows, length, first = 0, count
        rows, length = ids.shape
        if not 1 <= length <= self.longest:
            raise ValueError(f"a sequence has {length} tokens, and there is room for 1 to {self.longest}")
        cdef bytes id_bytes = ids.tobytes(), label_bytes = labels.tobytes()
        cdef const int64_t* all_ids = <const int64_t*><const char*>id_bytes
        cdef const int64_t* all_labels = <const int64_t*><const char*>label_bytes
        self.check(all_ids, all_labels, rows * length)

        cdef float* d_weights = NULL if gradients is None else floats_of(gradients, weight_count(&self.shape), True)
        cdef double total = 0
        with nogil:
            if d_weights != NULL:
                memset(d_weights, 0, weight_count(&self.shape) * sizeof(float))
            self.length = padded(length)
            while first < rows:
                count = min(rows - first, max(1, COLUMNS // self.length))
                self.lay_out(all_ids + first * length, all_labels + first * length, count, length)
                total += self.forward_and_backward(d_weights)
                first += count
        return total

    cdef int check(self, const int64_t* ids, const int64_t* labels, Py_ssize_t count) except -1:
        cdef Py_ssize_t i
        for i in range(count):
            if ids[i] < 0 or max(ids[i], labels[i]) >= self.shape.vocabulary:
                outside = ids[i] if ids[i] < 0 else max(ids[i], labels[i])
                raise ValueError(f"ID {outside} is outside the vocabulary of {self.shape.vocabulary} tokens")
        return 0

    cdef void lay_out(self, const int64_t* ids, const int64_t* labels, Py_ssize_t count,
                      Py_ssize_t length) noexcept nogil:
        """Put `count` sequences side by side. The padding after each has no label, and no position attends to it."""
        cdef Py_ssize_t sequence, i
        self.columns = count * self.length
        for sequence in range(count):
            for i in range(self.length):
                self.ids[sequence * self.length + i] = ids[sequence * length + min(i, length - 1)]
                self.labels[sequence * self.length + i] = labels[sequence * length + i] if i < length else NO_LABEL

    cdef double forward_and_backward(self, float* d_weights) noexcept nogil:
        cdef Shape* shape = &self.shape
        cdef Py_ssize_t layer, row, column
        cdef Py_ssize_t norm_at = layer_start(shape, shape.layers)
        cdef Py_ssize_t output_at = 0 if shape.tied else norm_at + shape.width
        cdef float* last = self.kept_by(shape.layers - 1).leaving

        for row in range(shape.width):
            for column in range(self.columns):
                self.kept[row * self.columns + column] = self.weights[self.ids[column] * shape.width + row]
        for layer in range(shape.layers):
            self.forward(layer_of(shape, self.weights, layer), self.kept_by(layer))
        self.normalize(last, self.weights + norm_at)
        if d_weights == NULL:
            return self.loss.summed(self.normed, self.labels, self.columns, self.weights + output_at, NULL)
        cdef double total = self.loss.summed(
            self.normed, self.labels, self.columns, self.weights + output_at, d_weights + output_at)

        memset(self.d_stream, 0, shape.width * self.columns * sizeof(float))
        self.normalize_backward(last, self.weights + norm_at, d_weights + norm_at)
        for layer in range(shape.layers - 1, -1, -1):
            self.backward(layer_of(shape, self.weights, layer), layer_of(shape, d_weights, layer), self.kept_by(layer))
        for row in range(shape.width):
            for column in range(self.columns):
                d_weights[self.ids[column] * shape.width + row] += self.d_stream[row * self.columns + column]
        return total

    cdef void forward(self, Layer weights, Kept kept) noexcept nogil:
        """Attention, then the feed-forward layer, each after a norm and added to the residual stream."""
        cdef Py_ssize_t width = self.shape.width, inner = self.shape.inner, columns = self.columns, sequence, start
        self.normalize(kept.entering, weights.attention_norm)
        self.project(kept.qkv, weights.qkv, self.normed, width + 2 * self.shape.shared, width, False)
        for sequence in range(columns // self.length):
            start = sequence * self.length
            self.attention.forward(kept.mixed + start, kept.qkv + start, self.length, columns)
        memcpy(kept.middle, kept.entering, width * columns * sizeof(float))
        self.project(kept.middle, weights.output, kept.mixed, width, width, True)

        self.normalize(kept.middle, weights.mlp_norm)
        self.project(kept.gate_up, weights.gate_up, self.normed, 2 * inner, width, False)
        self.bodies.swiglu(self.wide, kept.gate_up, kept.gate_up + inner * columns, inner * columns)
        memcpy(kept.leaving, kept.middle, width * columns * sizeof(float))
        self.project(kept.leaving, weights.down, self.wide, width, inner, True)

    cdef void backward(self, Layer weights, Layer d, Kept kept) noexcept nogil:
        """`forward` in reverse: `d_stream` goes from the gradient of what leaves to that of what enters."""
        cdef Py_ssize_t width = self.shape.width, inner = self.shape.inner, columns = self.columns, sequence, start
        cdef float* up = kept.gate_up + inner * columns
        self.bodies.swiglu(self.wide, kept.gate_up, up, inner * columns)
        self.project_backward(self.wide, d.down, self.d_stream, weights.down, width, inner)
        self.bodies.swiglu_backward(kept.gate_up, up, self.wide, inner * columns)
        self.normalize(kept.middle, weights.mlp_norm)
        self.project_backward(self.normed, d.gate_up, kept.gate_up, weights.gate_up, 2 * inner, width)
        self.normalize_backward(kept.middle, weights.mlp_norm, d.mlp_norm)

        self.project_backward(kept.mixed, d.output, self.d_stream, weights.output, width, width)
        for sequence in range(columns // self.length):
            start = sequence * self.length
            self.attention.backward(self.wide + start, kept.mixed + start, kept.qkv + start, self.length, columns)
        self.normalize(kept.entering, weights.attention_norm)
        self.project_backward(self.normed, d.qkv, self.wide, weights.qkv, width + 2 * self.shape.shared, width)
        self.normalize_backward(kept.entering, weights.attention_norm, d.attention_norm)

    cdef void project(self, float* y, const float* weight, const float* x, Py_ssize_t outputs, Py_ssize_t inputs,
                      bint adding) noexcept nogil:
        """y [outputs, columns] = weight [outputs, inputs] @ x, or that added to y."""
        self.bodies.multiply(
            y, self.columns, Operand(weight, inputs, 1), Operand(x, self.columns, 1),
            Extent(outputs, self.columns, inputs), adding, self.loss.packed)

    cdef void project_backward(self, float* x, float* d_weight, const float* dy, const float* weight,
                               Py_ssize_t outputs, Py_ssize_t inputs) noexcept nogil:
        """d_weight += dy @ x.T, and then x is replaced by its gradient, weight.T @ dy."""
        self.bodies.multiply(
            d_weight, inputs, Operand(dy, self.columns, 1), Operand(x, 1, self.columns),
            Extent(outputs, inputs, self.columns), True, self.loss.packed)
        self.bodies.multiply(
            x, self.columns, Operand(weight, 1, inputs), Operand(dy, self.columns, 1),
            Extent(inputs, self.columns, outputs), False, self.loss.packed)

    cdef void normalize(self, const float* x, const float* weight) noexcept nogil:
        """normed = RMSNorm(x)"""
        self.bodies.normalize(self.normed, self.scales, x, weight, self.shape.width, self.columns, self.shape.epsilon)

    cdef void normalize_backward(self, const float* x, const float* weight, float* d_weight) noexcept nogil:
        """Add to `d_stream` and `d_weight`, once `normed` has been replaced by its gradient."""
        self.bodies.normalize_backward(
            self.d_stream, d_weight, self.normed, x, self.scales, weight, self.shape.width, self.columns)

    cdef Kept kept_by(self, Py_ssize_t layer) noexcept nogil:
        cdef Py_ssize_t stream = self.shape.width * self.columns, gate_up = 2 * self.shape.inner * self.columns
        cdef Py_ssize_t qkv = stream + 2 * self.shape.shared * self.columns
        cdef Kept kept
        kept.entering = self.kept + layer * (3 * stream + qkv + gate_up)
        kept.qkv = kept.entering + stream
        kept.mixed = kept.qkv + qkv
        kept.middle = kept.mixed + stream
        kept.gate_up = kept.middle + stream
        kept.leaving = kept.gate_up + gate_up
        return kept


cdef inline Py_ssize_t padded(Py_ssize_t length) noexcept nogil:
    return (length + SUM_LANES - 1) // SUM_LANES * SUM_LANES


cdef Py_ssize_t layer_start(const Shape* shape, Py_ssize_t layer) noexcept nogil:
    """The floats before a layer's: the embeddings, and each earlier layer's two norms and seven matrices."""
    return (shape.vocabulary + layer * (2 + 2 * shape.width + 2 * shape.shared + 3 * shape.inner)) * shape.width


cdef Py_ssize_t weight_count(const Shape* shape) noexcept nogil:
    return layer_start(shape, shape.layers) + shape.width + (0 if shape.tied else shape.vocabulary * shape.width)


cdef Layer layer_of(const Shape* shape, float* weights, Py_ssize_t number) noexcept nogil:
    cdef Layer layer
    layer.attention_norm = weights + layer_start(shape, number)
    layer.qkv = layer.attention_norm + shape.width
    layer.output = layer.qkv + (shape.width + 2 * shape.shared) * shape.width
    layer.mlp_norm = layer.output + shape.width * shape.width
    layer.gate_up = layer.mlp_norm + shape.width
    layer.down = layer.gate_up + 2 * shape.inner * shape.width
    return layer
