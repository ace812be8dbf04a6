"""The pre-tokenizers that cut at single characters: any punctuation, or one given character."""

from leantok.subword.steps.passage cimport Passage
from leantok.subword.steps.splitters.scanners.characters cimport Cursor, after, code_point_at
from leantok.subword.steps.splitters.word_classes cimport PUNCTUATION, word_class
from leantok.subword.steps.stage cimport WINDOW, Divider, Workspace

cdef enum Behavior:  # what becomes of a delimiter
    ISOLATED
    REMOVED
    MERGED_WITH_PREVIOUS
    MERGED_WITH_NEXT
    CONTIGUOUS  # a run of them is one piece

cdef enum:
    ANY_PUNCTUATION = -1

cdef dict BEHAVIORS = {
    "Isolated": ISOLATED, "Removed": REMOVED, "MergedWithPrevious": MERGED_WITH_PREVIOUS,
    "MergedWithNext": MERGED_WITH_NEXT, "Contiguous": CONTIGUOUS,
}


cdef class Delimited(Divider):
    """The delimiter is the step's expression, which is one character; or, with none, any punctuation."""

    cdef long delimiter
    cdef Behavior behavior

    def __init__(self, step):
        if len(step.expression) > 1 or step.behavior not in BEHAVIORS:
            raise ValueError(f"the step {step.action!r} cannot cut at {step.expression!r} as {step.behavior!r}")
        self.delimiter = ord(step.expression) if step.expression else ANY_PUNCTUATION
        self.behavior = BEHAVIORS[step.behavior]
        self.leaves_gaps = self.behavior == REMOVED

    cdef Py_ssize_t divide(self, Passage passage, Py_ssize_t* position, Py_ssize_t* starts, Py_ssize_t* ends,
                           Workspace* space) except -1 nogil:
        cdef Cursor at = passage.text + position[0], stop = passage.text + passage.size
        cdef Py_ssize_t count = 0
        while count < WINDOW:
            if self.behavior == REMOVED:
                at = skip_while(self, True, at, stop)
            if at == stop:
                break
            starts[count] = at - passage.text
            at = piece_end(self, at, stop)
            ends[count] = at - passage.text
            count += 1
        position[0] = at - passage.text
        return count

    def is_local(self, str left, str right):
        return True


cdef inline bint is_delimiter(Delimited divider, Cursor at) noexcept nogil:
    if divider.delimiter == ANY_PUNCTUATION:
        return word_class(code_point_at(at)) & PUNCTUATION != 0
    return <long>code_point_at(at) == divider.delimiter


cdef inline Cursor skip_while(Delimited divider, bint delimiters, Cursor at, Cursor stop) noexcept nogil:
    """Past a run of delimiters, or else past a run of other characters."""
    while at < stop and is_delimiter(divider, at) == delimiters:
        at = after(at)
    return at


cdef inline Cursor piece_end(Delimited divider, Cursor at, Cursor stop) noexcept nogil:
    if divider.behavior == MERGED_WITH_NEXT:
        return skip_while(divider, False, after(at), stop)
    if is_delimiter(divider, at):
        return skip_while(divider, True, at, stop) if divider.behavior == CONTIGUOUS else after(at)
    at = skip_while(divider, False, at, stop)
    return after(at) if divider.behavior == MERGED_WITH_PREVIOUS and at < stop else at
