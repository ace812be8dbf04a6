from libc.stdint cimport uint8_t

from leantok._native.simd.dispatch cimport SimdLevel
from leantok.subword.steps.splitters.scanners.characters cimport Cursor
from leantok.subword.steps.splitters.scanners.windows cimport Findings, Window
from leantok.subword.steps.stage cimport Divider


cdef class Scanner(Divider):
    cdef SimdLevel level
    cdef bint uses_windows
    cdef int steady_classes  # how a long run of these ends does not depend on what came before it

    # Writes the ends of the next chunks of the document text[start:stop], which is valid UTF-8, and returns how many:
    # at least one, unless start == stop. `capacity` is at least 64, and entries past the count may be overwritten too.
    cdef Py_ssize_t scan(self, const uint8_t* text, Py_ssize_t start, Py_ssize_t stop,
                         Py_ssize_t* ends, Py_ssize_t capacity) noexcept nogil

    # A pattern overrides these three.
    cdef Cursor chunk_end(self, Cursor at, Cursor stop) noexcept nogil             # of the chunk that begins at `at`
    cdef Findings find_starts(self, Cursor text, Window* window) noexcept nogil    # the same for 64 bytes at once
    cdef bint always_apart(self, Cursor left, Cursor right, Cursor stop) noexcept nogil
