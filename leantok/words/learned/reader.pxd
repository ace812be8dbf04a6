cimport cython

from leantok._native.text cimport Text
from leantok.words.engine cimport Engine, Workspace
from leantok.words.learned.gaps cimport Gaps
from leantok.words.lexicon.lexicon cimport Lexicon


cdef enum:  # the workspace's scratch buffers; only GAPS outlives `read`
    GAPS
    SEEKERS
    PLACES
    PATHS


@cython.final
cdef class GapReader:
    cdef Lexicon lexicon
    cdef Engine engine      # or None, for maximal matching over the words that the reader finds anyway
    cdef bint joins_spaces  # whether a word may hold whitespace

    cdef int read(self, Text text, Workspace* work, Gaps* gaps) except -1 nogil
