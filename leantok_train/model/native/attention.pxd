from leantok_train.model.native.bodies cimport Bodies
from leantok_train.model.native.shape cimport Shape


cdef class Attention:
    cdef const Bodies* bodies
    cdef Shape shape
    cdef object room  # owns the memory below
    cdef Py_ssize_t longest  # positions in a sequence
    cdef float scale  # of the scores
    cdef float* packed  # the product's
    cdef float* cosines  # [head / 2, longest]
    cdef float* sines
    cdef float* chances  # [keys, a block of queries]
    cdef float* d_scores
    cdef float* d_keys  # [positions, head], summed over a group of query heads
    cdef float* d_values

    cdef void forward(self, float* mixed, float* qkv, Py_ssize_t length, Py_ssize_t pitch) noexcept nogil
    cdef void backward(self, float* d_qkv, const float* d_mixed, const float* qkv, Py_ssize_t length,
                       Py_ssize_t pitch) noexcept nogil
    cdef void rotate(self, float* qkv, Py_ssize_t length, Py_ssize_t pitch, float direction) noexcept nogil
    cdef void weigh(self, const float* queries, const float* keys, Py_ssize_t start, Py_ssize_t stop,
                    Py_ssize_t pitch) noexcept nogil
