"""The two kinds of running step: one rewrites a passage, and the other divides it into pieces.

A kernel overrides `rewrite` or `divide`. A class in Python, which holds the GIL, overrides `edits` or `spans`.
"""

from libc.stdint cimport uint8_t

from leantok._native.buffer cimport append, release
from leantok._native.text cimport is_continuation
from leantok.subword.steps.passage cimport (
    CUT, DOCUMENT_START, OTHER_PASSAGE, clear, copy, release_draft, replace, rewritten,
)


cdef struct Span:
    Py_ssize_t start
    Py_ssize_t stop


cdef class Stage:
    def __init__(self, step):
        """`step` is the Step that describes it."""

    @property
    def minds_first_character(self):
        """Whether it treats apart the passages that begin with something made from a document's first character."""
        return False

    def is_local(self, str left, str right):
        """Whether these two stretches settle what it does near the place between them, whatever lies beyond them.

        A long document is cut only where every stage says so, and a trial on the two stretches gives the same chunks.
        """
        return False


cdef class Rewriter(Stage):
    cdef int rewrite(self, Passage* passage, Workspace* space) except -1 nogil:
        with gil:
            return make_edits(self, passage, &space.draft)

    def edits(self, str text):
        """The changes to `text`, in order: the start and the stop of each, in code points, and the new text."""
        raise NotImplementedError(f"{type(self).__name__} gives no edits")

    def apply(self, str text not None, bint continued=False):
        """`text`, rewritten. `continued` says that it goes on from text before it."""
        cdef bytes data = text.encode()
        cdef Passage passage = Passage(data, len(data), NULL, CUT if continued else DOCUMENT_START)
        cdef Workspace space = Workspace(Draft(Buffer(NULL, 0, 0), Buffer(NULL, 0, 0)), Buffer(NULL, 0, 0), 0)
        try:
            if passage.size:
                self.rewrite(&passage, &space)
            return passage.text[:passage.size].decode() if passage.size else ""
        finally:
            release_draft(&space.draft)
            release(&space.scratch)


cdef class Divider(Stage):
    def __init__(self, step):
        self.leaves_gaps = True

    cdef Py_ssize_t divide(self, Passage passage, Py_ssize_t* position, Py_ssize_t* starts, Py_ssize_t* ends,
                           Workspace* space) except -1 nogil:
        if position[0] == 0:
            space.cursor = 0
            with gil:
                list_spans(self, passage, &space.scratch)
        cdef const Span* spans = <const Span*>space.scratch.data + space.cursor
        cdef Py_ssize_t i, left = space.scratch.size // sizeof(Span) - space.cursor
        cdef Py_ssize_t count = min(left, <Py_ssize_t>WINDOW)
        for i in range(count):
            starts[i] = spans[i].start
            ends[i] = spans[i].stop
        space.cursor += count
        position[0] = passage.size if count == left else ends[count - 1]
        return count

    def spans(self, str text):
        """The start and the stop of each piece of `text`, in code points, in order."""
        raise NotImplementedError(f"{type(self).__name__} gives no spans")

    def last_cut(self, bytes data):
        """The last offset in a document's `data` at which a piece ends whatever follows; 0 if none, None if unknown."""
        return None


cdef struct Place:  # in a passage
    Py_ssize_t offset
    Py_ssize_t code_points


cdef Py_ssize_t advance(Stage stage, Passage passage, Place* place, Py_ssize_t code_points) except -1:
    """Move `place` on until so many code points lie before it, and return its offset."""
    if code_points < place.code_points:  # a reverse search, or \K in a lookbehind
        raise ValueError(f"the matches of {stage!r} overlap or run backwards")
    while place.code_points < code_points and place.offset < passage.size:
        place.offset += 1
        place.code_points += place.offset == passage.size or not is_continuation(passage.text[place.offset])
    return place.offset


cdef int make_edits(Rewriter rewriter, Passage* passage, Draft* draft) except -1:
    cdef Place place = Place(0, 0)
    cdef Py_ssize_t start, stop, copied = 0
    cdef bytes new
    clear(draft)
    for first, last, text in rewriter.edits(passage.text[:passage.size].decode()):
        start = advance(rewriter, passage[0], &place, first)
        stop = advance(rewriter, passage[0], &place, last)
        new = text.encode()
        copy(draft, passage[0], copied, start)
        if passage.opening == DOCUMENT_START and not draft.text.size and last > (1 if new else 0):
            passage.opening = OTHER_PASSAGE  # nothing that is left comes from the first character
        replace(draft, passage[0], stop, <const uint8_t*>new, len(new))
        copied = stop
    copy(draft, passage[0], copied, passage.size)
    passage[0] = rewritten(draft, passage[0])
    return 0


cdef int list_spans(Divider divider, Passage passage, Buffer* spans) except -1:
    cdef Place place = Place(0, 0)
    cdef Span span
    spans.size = 0
    for first, last in divider.spans(passage.text[:passage.size].decode()):
        span.start = advance(divider, passage, &place, first)
        span.stop = advance(divider, passage, &place, last)
        if span.start < span.stop:
            append(spans, &span, sizeof(span))
    return 0
