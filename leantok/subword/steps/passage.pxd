# Text on its way through the encoder's steps. The functions are too short to repay a kernel, and so are inline.

from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memchr, memcmp

from leantok._native.buffer cimport Buffer, append, release


cdef enum Opening:  # what lies before a passage
    DOCUMENT_START
    OTHER_PASSAGE
    CUT  # the same passage, in the batch before


cdef enum:
    NO_WIDTH = 1 << 30  # added to an origin: the byte came from nothing, just before that code point


cdef struct Passage:
    const uint8_t* text      # valid UTF-8
    Py_ssize_t size
    const uint32_t* origins  # for each byte, the code point of the caller's text that it came from; or NULL
    Opening opening


cdef struct Draft:  # a passage that a step is writing; starts zeroed, and its owner calls release_draft
    Buffer text
    Buffer origins


cdef inline Passage part(Passage passage, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
    passage.text += start
    passage.size = stop - start
    if passage.origins != NULL:
        passage.origins += start
    if start:
        passage.opening = OTHER_PASSAGE
    return passage


cdef inline void clear(Draft* draft) noexcept nogil:
    draft.text.size = draft.origins.size = 0


cdef inline void release_draft(Draft* draft) noexcept nogil:
    release(&draft.text)
    release(&draft.origins)


cdef inline int copy(Draft* draft, Passage passage, Py_ssize_t start, Py_ssize_t stop) except -1 nogil:
    if passage.origins != NULL:
        append(&draft.origins, passage.origins + start, (stop - start) * sizeof(uint32_t))
    return append(&draft.text, passage.text + start, stop - start)


cdef inline int insert(Draft* draft, Passage passage, Py_ssize_t at, const void* text, size_t size) except -1 nogil:
    """Append `text`, which takes the origin of the byte `at` of `passage`."""
    cdef size_t _byte
    if passage.origins != NULL:
        for _byte in range(size):
            append(&draft.origins, passage.origins + at, sizeof(uint32_t))
    return append(&draft.text, text, size)


cdef inline int replace(Draft* draft, Passage passage, Py_ssize_t stop, const void* text, size_t size) except -1 nogil:
    """Append `text` in place of a stretch that ends at `stop`. As in `tokenizers`, it takes the last byte's origin."""
    if stop or passage.origins == NULL:
        return insert(draft, passage, stop - 1, text, size)
    cdef uint32_t origin = passage.origins[0] | NO_WIDTH
    passage.origins = &origin
    return insert(draft, passage, 0, text, size)


cdef inline Passage rewritten(const Draft* draft, Passage passage) noexcept nogil:
    """The passage that `draft` has made of `passage`."""
    passage.text, passage.size = <const uint8_t*>draft.text.data, draft.text.size
    if passage.origins != NULL:
        passage.origins = <const uint32_t*>draft.origins.data
    return passage


cdef inline int substitute(
    Draft* draft, Passage* passage, const char* character, size_t width, const void* text, size_t size
) except -1 nogil:
    """Put `text` in place of each `character`, whose origin it takes. Whatever begins as that does has its `width`."""
    cdef const uint8_t* found
    cdef Py_ssize_t start, searched = 0, copied = 0
    clear(draft)
    while True:
        found = <const uint8_t*>memchr(passage.text + searched, <uint8_t>character[0], passage.size - searched)
        if found == NULL:
            break
        start = found - passage.text
        searched = start + width
        if memcmp(found, character, width) == 0:
            copy(draft, passage[0], copied, start)
            insert(draft, passage[0], start, text, size)
            copied = searched
    if copied:
        copy(draft, passage[0], copied, passage.size)
        passage[0] = rewritten(draft, passage[0])
    return 0
