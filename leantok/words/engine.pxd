# What is inline here, engines call for every token.

from cpython.ref cimport PyObject

from leantok._native.buffer cimport Buffer, append, reserve
from leantok._native.text cimport Text


cdef enum:
    STRIDE = 16384      # characters after which `cut_some` looks for a place to pause
    SCRATCH_BUFFERS = 4


cdef struct Workspace:                  # belongs to one call or one thread, so that engines stay read-only
    Buffer ends                         # Py_ssize_t: where each token ends, in rising order
    Buffer scratch[SCRATCH_BUFFERS]     # any engine may overwrite these, so nothing in them outlives an inner `cut`
    bint wants_payloads                 # only `analyze` does
    Buffer payloads                     # Payload, in the order of the text


# What an engine knows of one of its tokens. It has its own span, so an engine around that one may move the cuts and
# leave the payloads alone: each final token is described by the first payload that ends after the token's start.
cdef struct Payload:
    Py_ssize_t start
    Py_ssize_t end
    PyObject* engine    # borrowed: the engine whose `features_of` reads it
    size_t entry        # what that engine needs for it, such as the index or the address of a dictionary entry


cdef struct Trimming:   # what `keep_whitespace=False` does to the tokens of a stretch of text
    Py_ssize_t end      # of the stretch
    bint strips_spaces  # PyThaiNLP's rule: strip U+0020 from each token. The other: drop tokens that are all whitespace


cdef class Engine:
    cdef bint needs_gil         # it reads words that another thread may change, so callers keep the GIL
    cdef bint strips_spaces     # as in `Trimming`

    cdef Py_ssize_t cut_some(self, Text text, Workspace* work) except -1 nogil
    cdef object features_of(self, size_t entry, str word, bint whole)
    cdef Trimming trimming_at(self, Text text, Py_ssize_t start) noexcept nogil
    cdef Py_ssize_t cut_next(self, Text text, Py_ssize_t start, Py_ssize_t stop, Workspace* work) except -1 nogil
    cdef int cut(self, Text text, Py_ssize_t start, Py_ssize_t stop, Workspace* work) except -1 nogil
    cdef int cut_each(self, const Text* texts, size_t count, Workspace* work) except -1 nogil


cdef void open_workspace(Workspace* work) noexcept nogil
cdef void close_workspace(Workspace* work) noexcept nogil
cdef Py_ssize_t count_up_to(const Py_ssize_t* ends, Py_ssize_t length) noexcept nogil
cdef void shift_payloads(Workspace* work, Py_ssize_t first, Py_ssize_t offset) noexcept nogil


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


cdef inline int attach(Workspace* work, Payload payload) except -1 nogil:
    """Record `payload`, if payloads are wanted. A token that has none has no features."""
    return append(&work.payloads, &payload, sizeof(Payload)) if work.wants_payloads else 0


cdef inline Payload* payloads(const Workspace* work) noexcept nogil:
    return <Payload*>work.payloads.data


cdef inline Py_ssize_t payload_count(const Workspace* work) noexcept nogil:
    return work.payloads.size // sizeof(Payload)
