# The operations of one instruction set. `bodies.h` says how activations are laid out, and why.

cdef extern from "leantok_train/model/native/bodies.h" nogil:
    enum:
        SUM_LANES
        SOFTMAX_COLUMNS
        BLOCK_DEPTH
        WIDEST_TILE
        PACKED_FLOATS

    ctypedef struct Operand:
        const float* data
        Py_ssize_t row_step
        Py_ssize_t column_step

    ctypedef struct Extent:
        Py_ssize_t rows
        Py_ssize_t columns
        Py_ssize_t depth

    ctypedef struct AdamStep:
        float gradient_scale, kept, beta1, beta2, one_less_beta1, one_less_beta2, step_size, root_scale, epsilon

    ctypedef struct Bodies:
        # c = a @ b, or c += a @ b. The rows of c are `pitch` apart, and `packed` is room for PACKED_FLOATS,
        # or for BLOCK_DEPTH rows of b, in whole tiles, if that is less.
        void multiply(float* c, Py_ssize_t pitch, Operand a, Operand b, Extent size, bint adding,
                      float* packed) nogil
        # out = vectors @ matrix.T, for a few vectors, with the matrix read in place.
        void dot_rows(float* out, const float* vectors, const float* matrix, Extent size) nogil
        # RMSNorm of each column. `scales` gets one over each column's root mean square.
        void normalize(float* y, float* scales, const float* x, const float* weight, Py_ssize_t rows,
                       Py_ssize_t columns, float epsilon) nogil
        # Adds to dx and dweight. `scales` is what `normalize` left, followed by as much room again.
        void normalize_backward(float* dx, float* dweight, const float* dy, const float* x, float* scales,
                                const float* weight, Py_ssize_t rows, Py_ssize_t columns) nogil
        # Turns each pair (x, y) by its angle, or back if `direction` is -1.
        void rotate(float* xs, float* ys, const float* cosines, const float* sines, Py_ssize_t count,
                    float direction) nogil
        # out = silu(gate) * up
        void swiglu(float* out, const float* gates, const float* ups, Py_ssize_t count) nogil
        # Replaces the gates and ups by their gradients.
        void swiglu_backward(float* gates, float* ups, const float* dout, Py_ssize_t count) nogil
        # The softmax of each column of `scale * x`, in place, with each column's peak and its total of exponentials.
        void softmax(float* x, Py_ssize_t rows, Py_ssize_t columns, float scale, float* peaks, float* totals) nogil
        # Replaces the chances' gradients by the scores'.
        void softmax_backward(float* d, const float* chances, Py_ssize_t rows, Py_ssize_t columns,
                              float scale) nogil
        # x = exp((x - peak) * scale)
        void exponentials(float* x, Py_ssize_t count, float peak, float scale) nogil
        void add(float* total, const float* term, Py_ssize_t count) nogil
        double squared_norm(const float* x, Py_ssize_t count) nogil
        void adamw(float* weights, float* means, float* squares, const float* gradients, Py_ssize_t count,
                   AdamStep step) nogil


cdef const Bodies* chosen_bodies() except NULL
cdef float* floats_of(object buffer, Py_ssize_t count, bint writable) except NULL
