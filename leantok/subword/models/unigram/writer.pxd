from leantok.subword.models.model cimport Chunk, Extent
from leantok.subword.models.unigram.lattice cimport Link, Pieces


cdef struct Writer:  # of a chunk's IDs; the numbers start at 0
    Chunk* chunk
    Extent* extents         # NULL unless they are wanted
    Py_ssize_t characters   # that the links so far cover
    Py_ssize_t unknown_run  # how many of those, at the end, are unknown and not yet written
    Py_ssize_t mark         # the last place whose offset was needed, in characters
    Py_ssize_t mark_offset


cdef Py_ssize_t write_path(const Pieces* pieces, Link* links, Py_ssize_t end, Writer* writer) except -1 nogil
cdef int write_unknown_run(const Pieces* pieces, Writer* writer) except -1 nogil
