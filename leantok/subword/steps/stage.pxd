from leantok._native.buffer cimport Buffer
from leantok.subword.steps.passage cimport Draft, Passage

cdef enum:
    WINDOW = 1024  # the most pieces that one call of `divide` gives


cdef struct Workspace:  # one thread's room for one stage; it holds whatever the last call left
    Draft draft
    Buffer scratch
    Py_ssize_t cursor  # for a divider's own use between two calls on one passage


cdef class Stage:  # immutable once made, and shared between threads
    pass


cdef class Rewriter(Stage):
    # Replaces `passage`, which is not empty, with its new form: as it is, a part of it, or `space.draft`.
    cdef int rewrite(self, Passage* passage, Workspace* space) except -1 nogil


cdef class Divider(Stage):
    cdef bint leaves_gaps  # some text is in no piece; if not, `divide` writes no `starts`

    # Writes the bounds of up to WINDOW pieces, none empty, from `position` on, and returns how many. It moves
    # `position` on, and is called until that is the passage's size.
    cdef Py_ssize_t divide(self, Passage passage, Py_ssize_t* position, Py_ssize_t* starts, Py_ssize_t* ends,
                           Workspace* space) except -1 nogil
