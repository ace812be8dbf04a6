# Large buffers that leave nothing resident behind when they move or are freed.

from libc.string cimport memcpy

from leantok._native.buffer cimport Buffer, PyMem_RawRealloc, allocate, free

cdef extern from "leantok/_native/pages.h" nogil:
    void discard "leantok_discard"(void* block, size_t size)
    void trim "leantok_trim"()

cdef enum:
    DISCARD_STEP = 1 << 18  # bytes to read between two discards


cdef inline void give_back(void* block, size_t size) noexcept nogil:
    if block == NULL:
        return
    discard(block, size)
    # Once glibc has freed a large block, it takes all smaller ones from its heap, where a zeroed one is resident at
    # once and a freed one stays so. A block that has shrunk first does not count as large.
    cdef void* shrunk = PyMem_RawRealloc(block, 1)
    free(block if shrunk == NULL else shrunk)


cdef inline void give_back_buffer(Buffer* buffer) noexcept nogil:
    give_back(buffer.data, buffer.capacity)
    buffer[0] = Buffer(NULL, 0, 0)


cdef inline int make_room(Buffer* buffer, size_t extra) except -1 nogil:
    """As `reserve`, but the contents are never resident twice."""
    if extra <= buffer.capacity - buffer.size:
        return 0
    cdef size_t capacity = max(buffer.size + extra, 2 * buffer.capacity), moved = 0, step
    cdef char* data = <char*>allocate(capacity, 1)
    while moved < buffer.size:
        step = min(<size_t>DISCARD_STEP, buffer.size - moved)
        memcpy(data + moved, buffer.data + moved, step)
        discard(buffer.data + moved, step)
        moved += step
    give_back(buffer.data, buffer.capacity)
    buffer.data, buffer.capacity = data, capacity
    return 0
