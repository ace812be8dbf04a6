cdef struct Shape:
    Py_ssize_t vocabulary
    Py_ssize_t width  # of the residual stream, and of all the query heads together
    Py_ssize_t inner  # of the feed-forward layer
    Py_ssize_t layers
    Py_ssize_t head  # the width of one head
    Py_ssize_t shared  # of all the key heads together, or all the value heads
    Py_ssize_t group  # query heads for each key head
    float epsilon  # of the norms
    double theta  # of RoPE
    bint tied


cdef Shape shape_of(config) except *
cdef void fill_rotation(const Shape* shape, Py_ssize_t position, float* cosines, float* sines,
                        Py_ssize_t step) noexcept nogil
