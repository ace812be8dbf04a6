"""The steps that put SentencePiece's marks, or a space, before words."""

from libc.string cimport memcmp

from leantok.subword.steps.passage cimport (
    CUT, DOCUMENT_START, NO_WIDTH, Passage, clear, copy, insert, rewritten, substitute,
)
from leantok.subword.steps.stage cimport Rewriter, Workspace

cdef const char* MARK = b"\xe2\x96\x81"
cdef enum:
    MARK_SIZE = 3


cdef class Marks(Rewriter):
    """Each mark becomes a space. From here on a space stands for a mark, as it does in the model's tables."""

    cdef int rewrite(self, Passage* passage, Workspace* space) except -1 nogil:
        return substitute(&space.draft, passage, MARK, MARK_SIZE, b" ", 1)

    def is_local(self, str left, str right):
        return True


cdef class Prefix(Rewriter):
    """Puts the step's expression before a passage.

    "prepend" always does; "prefix" does unless the passage begins so; "prefix_first" does only at a document's start.
    """

    cdef bytes owner
    cdef const char* text
    cdef Py_ssize_t size
    cdef bint doubles, first_only

    def __init__(self, step):
        self.owner = step.expression.encode()
        self.text = self.owner
        self.size = len(self.owner)
        self.doubles = step.action == "prepend"
        self.first_only = step.action == "prefix_first"

    cdef int rewrite(self, Passage* passage, Workspace* space) except -1 nogil:
        if passage.opening == CUT or (self.first_only and not from_first_character(passage)):
            return 0
        if not self.doubles and passage.size >= self.size and memcmp(passage.text, self.text, self.size) == 0:
            return 0
        clear(&space.draft)
        insert(&space.draft, passage[0], 0, self.text, self.size)
        copy(&space.draft, passage[0], 0, passage.size)
        passage[0] = rewritten(&space.draft, passage[0])
        return 0

    def is_local(self, str left, str right):
        return True

    @property
    def minds_first_character(self):
        return self.first_only


cdef inline bint from_first_character(const Passage* passage) noexcept nogil:
    if passage.origins == NULL:
        return passage.opening == DOCUMENT_START
    return passage.origins[0] % NO_WIDTH == 0
