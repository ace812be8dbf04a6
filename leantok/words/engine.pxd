from leantok._native.buffer cimport Buffer, release, reserve
from leantok._native.text cimport Text


cdef enum:
    STRIDE = 16384      # characters after which `cut_some` looks for a place to pause
    SCRATCH_BUFFERS = 4


cdef struct Workspace:                  # belongs to one call or one thread, so that engines stay read-only
    Buffer ends                         # Py_ssize_t: where each token ends, in rising order
    Buffer scratch[SCRATCH_BUFFERS]     # any engine may overwrite these, so nothing in them outlives an inner `cut`


cdef class Engine:
    cdef bint needs_gil     # it reads words that another thread may change, so callers keep the GIL

    cdef Py_ssize_t cut_some(self, Text text, Workspace* work) except -1 nogil
    cdef bint trim(self, Text text, Py_ssize_t* start, Py_ssize_t* end) noexcept nogil
    cdef Py_ssize_t cut_next(self, Text text, Py_ssize_t start, Py_ssize_t stop, Workspace* work) except -1 nogil
    cdef int cut(self, Text text, Py_ssize_t start, Py_ssize_t stop, Workspace* work) except -1 nogil


cdef inline void open_workspace(Workspace* work) noexcept nogil:
    cdef int i
    work.ends = Buffer(NULL, 0, 0)
    for i in range(SCRATCH_BUFFERS):
        work.scratch[i] = work.ends


cdef inline void close_workspace(Workspace* work) noexcept nogil:
    cdef int i
    release(&work.ends)
    for i in range(SCRATCH_BUFFERS):
        release(&work.scratch[i])


cdef inline void* scratch(Workspace* work, int which, size_t size) except NULL nogil:
    """Scratch buffer `which` with room for `size` bytes. Growing it may move it, and keeps what it holds."""
    cdef Buffer* buffer = &work.scratch[which]
    if size >= buffer.capacity:
        buffer.size = 0
        reserve(buffer, size + 1)
    return buffer.data


cdef inline int emit(Workspace* work, Py_ssize_t end) except -1 nogil:
    """Record that a token ends at `end`."""
    if work.ends.size + sizeof(Py_ssize_t) > work.ends.capacity:
        reserve(&work.ends, 64 * sizeof(Py_ssize_t))
    (<Py_ssize_t*>(work.ends.data + work.ends.size))[0] = end
    work.ends.size += sizeof(Py_ssize_t)
    return 0


cdef inline Py_ssize_t* token_ends(const Workspace* work) noexcept nogil:
    return <Py_ssize_t*>work.ends.data


cdef inline Py_ssize_t token_count(const Workspace* work) noexcept nogil:
    return work.ends.size // sizeof(Py_ssize_t)


cdef inline void keep_tokens(Workspace* work, Py_ssize_t count) noexcept nogil:
    """Forget all but the first `count` ends."""
    work.ends.size = count * sizeof(Py_ssize_t)
