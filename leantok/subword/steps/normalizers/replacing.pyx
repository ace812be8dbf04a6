"""Strip, and the kinds of Replace that need no regular expression."""

from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memchr, memcmp

from leantok._native.text cimport character_before, read_utf8
from leantok._native.unicode cimport is_space
from leantok.subword.steps.passage cimport (
    CUT, DOCUMENT_START, OTHER_PASSAGE, Passage, clear, copy, part, replace, rewritten,
)
from leantok.subword.steps.stage cimport Rewriter, Workspace

MAX_TEXT = 1024  # bytes of a string to replace, and of its replacement


cdef class Strip(Rewriter):
    """Drops white space at the ends that the step's behaviour names: "left", "right" or both.

    If the step's expression is a space, only that character is dropped.
    """

    cdef bint left, right, plain_only

    def __init__(self, step):
        self.left = "left" in step.behavior
        self.right = "right" in step.behavior
        self.plain_only = step.expression == " "

    cdef inline bint drops(self, uint32_t code_point) noexcept nogil:
        return code_point == c" " if self.plain_only else is_space(code_point)

    cdef int rewrite(self, Passage* passage, Workspace* space) except -1 nogil:
        cdef Py_ssize_t before, start = 0, stop = passage.size
        cdef uint32_t code_point
        cdef int width
        while self.left and passage.opening != CUT and start < stop:
            width = read_utf8(passage.text + start, &code_point)
            if not self.drops(code_point):
                break
            start += width
        while self.right and start < stop:
            before = character_before(passage.text, stop, &code_point)
            if not self.drops(code_point):
                break
            stop = before
        passage[0] = part(passage[0], start, stop)
        return 0

    def is_local(self, str left, str right):
        return bool(left.strip() and right.strip())


cdef class ReplaceText(Rewriter):
    """Puts the step's behaviour in place of its expression, a plain string.

    As the action "squeeze", it replaces each run of two or more of that string.
    """

    cdef bytes old_owner, new_owner
    cdef const uint8_t* old
    cdef const uint8_t* new
    cdef Py_ssize_t old_size, new_size
    cdef bint runs

    def __init__(self, step):
        self.old_owner = step.expression.encode()
        self.new_owner = step.behavior.encode()
        self.old = self.old_owner
        self.new = self.new_owner
        self.old_size = len(self.old_owner)
        self.new_size = len(self.new_owner)
        self.runs = step.action == "squeeze"
        if not self.old_size or max(self.old_size, self.new_size) > MAX_TEXT:
            raise ValueError(f"Replace takes 1 to {MAX_TEXT:,} bytes to replace, and as many to put in their place")

    cdef int rewrite(self, Passage* passage, Workspace* space) except -1 nogil:
        cdef Passage source = passage[0]
        cdef const uint8_t* found
        cdef Py_ssize_t start, stop, searched = 0, copied = 0
        clear(&space.draft)
        while True:
            found = <const uint8_t*>memchr(source.text + searched, self.old[0], source.size - searched)
            if found == NULL:
                break
            start = found - source.text
            stop = self.match_end(source, start)
            searched = max(stop, start + 1)
            if stop == start:
                continue
            copy(&space.draft, source, copied, start)
            replace(&space.draft, source, stop, self.new, self.new_size)
            copied = stop
            if start == 0 and source.opening == DOCUMENT_START and not self.keeps_first(source, stop):
                source.opening = OTHER_PASSAGE
        if copied:
            copy(&space.draft, source, copied, source.size)
            passage[0] = rewritten(&space.draft, source)
        return 0

    cdef inline Py_ssize_t match_end(self, Passage source, Py_ssize_t start) noexcept nogil:
        """The end of the match at `start`, or `start` if there is none."""
        cdef Py_ssize_t stop = start
        while source.size - stop >= self.old_size and memcmp(source.text + stop, self.old, self.old_size) == 0:
            stop += self.old_size
            if not self.runs:
                return stop
        return stop if stop - start > self.old_size else start

    cdef inline bint keeps_first(self, Passage source, Py_ssize_t stop) noexcept nogil:
        """Whether what replaces the text up to `stop` has the origin of the first character."""
        cdef uint32_t code_point
        return self.new_size > 0 and character_before(source.text, stop, &code_point) == 0

    def is_local(self, str left, str right):
        """A match could lie across the place, or a chain of overlapping ones could decide where those near it lie."""
        old = self.old_owner.decode()
        if min(len(left), len(right)) <= 2 * len(old):
            return False
        if self.runs and len(old) == 1:
            return left[len(left) - 1] != old and bool(right.strip(old))
        return old not in left[len(left) - 2 * len(old):] + right[:len(old)]
