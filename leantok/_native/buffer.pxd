# Allocation and a growable buffer. All of it goes through PyMem_Raw*, so that memray and tracemalloc see it,
# works without the GIL, and raises MemoryError when it fails.

from cpython.exc cimport PyErr_NoMemory
from cpython.memoryview cimport PyMemoryView_GET_BUFFER
from libc.string cimport memcpy

cdef extern from "Python.h" nogil:
    void* PyMem_RawCalloc(size_t count, size_t size)
    void* PyMem_RawRealloc(void* block, size_t size)
    void free "PyMem_RawFree"(void* block)
    const Py_ssize_t PY_SSIZE_T_MAX


cdef struct Buffer:  # starts as Buffer(NULL, 0, 0); its owner calls release
    char* data
    size_t size      # bytes in use
    size_t capacity  # bytes allocated


cdef inline void* out_of_memory() except NULL nogil:
    with gil:
        PyErr_NoMemory()
    return NULL


cdef inline void* reallocate(void* block, size_t count, size_t size) except NULL nogil:
    """Resize `block` to `count` items of `size` bytes. On failure it is still the caller's to free."""
    cdef void* resized = NULL
    if size == 0 or count <= <size_t>PY_SSIZE_T_MAX // size:
        resized = PyMem_RawRealloc(block, count * size)
    return resized if resized != NULL else out_of_memory()


cdef inline void* allocate(size_t count, size_t size) except NULL nogil:
    return reallocate(NULL, count, size)


cdef inline void* allocate_zeroed(size_t count, size_t size) except NULL nogil:
    cdef void* block = PyMem_RawCalloc(count, size)
    return block if block != NULL else out_of_memory()


cdef inline int grow(Buffer* buffer, size_t extra) except -1 nogil:
    if extra > <size_t>PY_SSIZE_T_MAX - buffer.size:
        out_of_memory()
    cdef size_t capacity = max(buffer.size + extra, buffer.capacity + buffer.capacity // 2, <size_t>256)
    buffer.data = <char*>reallocate(buffer.data, capacity, 1)
    buffer.capacity = capacity
    return 0


cdef inline int reserve(Buffer* buffer, size_t extra) except -1 nogil:
    """Make room for `extra` bytes past `size`. The data may move."""
    return grow(buffer, extra) if extra > buffer.capacity - buffer.size else 0


cdef inline int append(Buffer* buffer, const void* data, size_t size) except -1 nogil:
    if size:
        reserve(buffer, size)
        memcpy(buffer.data + buffer.size, data, size)
        buffer.size += size
    return 0


cdef inline void release(Buffer* buffer) noexcept nogil:
    free(buffer.data)
    buffer.data = NULL
    buffer.size = buffer.capacity = 0


cdef inline const void* address(object data) except? NULL:
    """Where the bytes of the `memoryview` `data` are."""
    if not isinstance(data, memoryview):
        raise TypeError(f"expected a memoryview, not {type(data).__name__}")
    return PyMemoryView_GET_BUFFER(data).buf
