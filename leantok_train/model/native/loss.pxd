from libc.stdint cimport int64_t

from leantok_train.model.native.bodies cimport Bodies


cdef class Loss:
    cdef const Bodies* bodies
    cdef object room  # owns the memory below
    cdef Py_ssize_t vocabulary, width
    cdef float* packed  # the product's
    cdef float* picked  # [width, a tile of the positions that have a label]
    cdef float* logits  # [vocabulary, those positions]

    cdef double summed(self, float* hidden, const int64_t* labels, Py_ssize_t columns, const float* weight,
                       float* d_weight) noexcept nogil
    cdef double of_tile(self, const int64_t* labels, Py_ssize_t count, const float* weight,
                        float* d_weight) noexcept nogil
