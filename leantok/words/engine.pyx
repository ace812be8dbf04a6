"""What every segmentation engine is: a read-only rule that finds where the tokens of a text end."""

from leantok._native.interrupt cimport check_interrupt
from leantok._native.text cimport char_at, subtext

cdef extern from "Python.h" nogil:
    bint Py_UNICODE_ISSPACE(Py_UCS4 character)


cdef class Engine:
    """The base of all engines. A subclass implements `cut_some`; callers use `cut` or `cut_next`."""

    cdef Py_ssize_t cut_some(self, Text text, Workspace* work) except -1 nogil:
        """Emit the ends of the first tokens of `text`, which is not empty, and return the last of them.

        Past `STRIDE` characters an engine should pause at the first place where cutting the rest afresh gives the
        same tokens: that bounds the working memory of a long line, and lets Ctrl-C through.
        """
        with gil:
            raise NotImplementedError(f"{type(self).__name__} does not cut text")

    cdef bint trim(self, Text text, Py_ssize_t* start, Py_ssize_t* end) noexcept nogil:
        """Narrow a token to what `keep_whitespace=False` leaves of it, and say whether that is anything."""
        cdef Py_ssize_t i
        for i in range(start[0], end[0]):
            if not Py_UNICODE_ISSPACE(char_at(text, i)):
                return True
        return False

    cdef Py_ssize_t cut_next(self, Text text, Py_ssize_t start, Py_ssize_t stop, Workspace* work) except -1 nogil:
        """Emit the first ends of `text[start:stop]`, as offsets into `text`, and return where to go on."""
        cdef Py_ssize_t i, first = token_count(work)
        cdef Py_ssize_t done = start + self.cut_some(subtext(text, start, stop), work)
        cdef Py_ssize_t* ends = token_ends(work)
        if start:
            for i in range(first, token_count(work)):
                ends[i] += start
        if done < stop:
            check_interrupt()
        return done

    cdef int cut(self, Text text, Py_ssize_t start, Py_ssize_t stop, Workspace* work) except -1 nogil:
        """Emit every end of `text[start:stop]`, taken as a whole text, as offsets into `text`."""
        while start < stop:
            start = self.cut_next(text, start, stop, work)
        return 0

    def features(self, text, ends):
        """The dictionary features of each token of `text`; `ends` has the end of every token, whitespace too."""
        return [()] * len(ends)
