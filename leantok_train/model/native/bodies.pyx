"""The choice among the instruction sets' bodies, and the operations on whole tensors that an optimizer needs."""

from cpython.buffer cimport PyBUF_C_CONTIGUOUS, PyBUF_FORMAT, PyBUF_WRITABLE, PyBuffer_Release, PyObject_GetBuffer
from libc.stdint cimport uintptr_t
from libc.string cimport strcmp

from leantok._native.simd.dispatch cimport SimdLevel, simd_level

cdef extern from "leantok_train/model/native/every_set.h" nogil:
    const Bodies* bodies_of(SimdLevel level)

cdef extern from "<fenv.h>" nogil:
    ctypedef struct fenv_t:
        pass
    const fenv_t* FE_DFL_ENV
    int fegetenv(fenv_t* environment)
    int fesetenv(const fenv_t* environment)


cdef class StandardRounding:
    """A context in which this thread, and those that it starts, round as IEEE 754 says.

    Loading a library that was built with -ffast-math is enough to make a thread take subnormal numbers for zero.
    """

    cdef fenv_t callers

    def __enter__(self):
        fegetenv(&self.callers)
        fesetenv(FE_DFL_ENV)

    def __exit__(self, *error):
        fesetenv(&self.callers)


cdef const Bodies* chosen_bodies() except NULL:
    return bodies_of(simd_level())


cdef float* floats_of(object buffer, Py_ssize_t count, bint writable) except NULL:
    """The `count` floats of a memoryview, which the caller keeps while it uses them."""
    cdef Py_buffer view
    cdef int flags = PyBUF_C_CONTIGUOUS | PyBUF_FORMAT | (PyBUF_WRITABLE if writable else 0)
    PyObject_GetBuffer(buffer, &view, flags)
    try:
        if strcmp(view.format, b"f") or view.len != count * <Py_ssize_t>sizeof(float):
            raise ValueError(f"expected {count} floats, not {view.len} bytes of format {buffer.format!r}")
        if <uintptr_t>view.buf % sizeof(float):
            raise ValueError("the floats are not aligned")
        return <float*>view.buf
    finally:
        PyBuffer_Release(&view)


def add(total, term):
    """total += term"""
    cdef const Bodies* bodies = chosen_bodies()
    cdef Py_ssize_t count = total.nbytes // sizeof(float)
    cdef float* to = floats_of(total, count, True)
    cdef const float* addend = floats_of(term, count, False)
    with nogil:
        bodies.add(to, addend, count)


def squared_norm(tensor):
    """The sum of the squares."""
    cdef const Bodies* bodies = chosen_bodies()
    cdef Py_ssize_t count = tensor.nbytes // sizeof(float)
    cdef const float* values = floats_of(tensor, count, False)
    cdef double total
    with nogil:
        total = bodies.squared_norm(values, count)
    return total


def adamw(weight, mean, square, gradient, dict step):
    """One step of AdamW on a tensor and its two moments. `step` has the fields of `AdamStep`."""
    cdef const Bodies* bodies = chosen_bodies()
    cdef Py_ssize_t count = weight.nbytes // sizeof(float)
    cdef float* weights = floats_of(weight, count, True)
    cdef float* means = floats_of(mean, count, True)
    cdef float* squares = floats_of(square, count, True)
    cdef const float* gradients = floats_of(gradient, count, False)
    cdef AdamStep factors = step
    with nogil:
        bodies.adamw(weights, means, squares, gradients, count, factors)
