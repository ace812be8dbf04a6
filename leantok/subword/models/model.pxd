from libc.stdint cimport uint8_t, uint32_t

from leantok.subword.vocab.vocabulary cimport Vocabulary

cdef enum:
    MAX_CHUNKS = 1024  # in one call of `encode`
    SMALL_CACHE = 1 << 12  # entries, of 32 bytes each
    LARGE_CACHE = 1 << 17


cdef struct Chunk:
    const uint8_t* text
    Py_ssize_t size          # not 0
    const uint8_t* readable  # the end of the text that the chunk is part of
    uint32_t* ids            # room for one for each byte, and one more
    Py_ssize_t count         # of IDs; starts at 0
    Py_ssize_t done          # for the model's own use; starts at 0


cdef struct Extent:  # the bytes of a chunk that a token stands for
    Py_ssize_t start
    Py_ssize_t stop


cdef class Scratch:  # one thread's working memory
    # For a model that may be cut inside a chunk, if a number is carried over the cut: see `shared_ids`.
    cdef double carried_in   # for the next chunk that it encodes; the model then sets it to 0
    cdef double carried_out  # from the last

    cdef void shrink(self, size_t limit) noexcept nogil


cdef class Model:  # immutable once made, and shared between threads
    cdef readonly Vocabulary vocabulary
    cdef const uint8_t* joined  # a chunk may be cut between two bytes whose pair has no bit here; NULL if nowhere
    cdef size_t cache_entries   # what a thread's cache may grow to: a power of two, from SMALL_CACHE up
    cdef bytes known_digest

    cdef Scratch new_scratch(self)

    # Fills the `ids` and the `count` of each chunk. They depend on its text alone, since they are cached.
    cdef int encode(self, Scratch scratch, Chunk* chunks, Py_ssize_t count) except -1 nogil

    # Writes an extent for each ID of an encoded chunk, and returns how many. `extents` has as much room as `ids`.
    cdef Py_ssize_t locate(self, Scratch scratch, const Chunk* chunk, Extent* extents) except -1 nogil
