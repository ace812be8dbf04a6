from leantok._native.text cimport Text
from leantok.words.engine cimport Engine, Workspace


cdef enum:
    WINDOW = 4096       # characters of a longer line that are read at once
    OVERLAP = 512       # of which the last are read again, with what follows them


cdef class LineEngine(Engine):
    cdef Py_ssize_t cut_line(self, Text line, Py_ssize_t offset, bint is_whole, Workspace* work) except -1 nogil
