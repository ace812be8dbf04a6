r"""The pre-tokenizers that drop white space and keep runs of like characters.

    BertPreTokenizer   punctuation|[^\s punctuation]+
    Whitespace         \w+|[^\w\s]+
    WhitespaceSplit    \S+
"""

from libc.stdint cimport uint32_t

from leantok._native.bits cimport take_lowest
from leantok._native.text cimport read_utf8
from leantok.subword.steps.passage cimport Passage
from leantok.subword.steps.splitters.scanners.characters cimport Cursor, after, code_point_at, skip
from leantok.subword.steps.splitters.scanners.scanner cimport Scanner
from leantok.subword.steps.splitters.scanners.windows cimport (
    AsciiSet, Findings, Mask, Window, add_ascii, bit, character_after, find_ascii,
)
from leantok.subword.steps.splitters.word_classes cimport NOT_WORD, PUNCTUATION, WHITE, word_class
from leantok.subword.steps.stage cimport WINDOW, Workspace


cdef inline int classify(uint32_t code_point) noexcept nogil:
    return word_class(code_point)


cdef class Runs(Scanner):
    """Scans chunks that have their white space before them, and then takes that off."""

    cdef int special         # the class whose characters stay apart from the others, or 0
    cdef bint singly         # and apart from each other too
    cdef AsciiSet specials

    def __init__(self, step):
        self.special = {"bert": PUNCTUATION, "whitespace": NOT_WORD, "whitespace_split": 0}[step.action]
        self.singly = self.special == PUNCTUATION
        self.leaves_gaps = True
        add_ascii(&self.specials, bytes([byte for byte in range(0x80) if classify(byte) & self.special]))

    cdef Py_ssize_t divide(self, Passage passage, Py_ssize_t* position, Py_ssize_t* starts, Py_ssize_t* ends,
                           Workspace* space) except -1 nogil:
        cdef Py_ssize_t i, start = position[0]
        cdef Py_ssize_t count = self.scan(passage.text, start, passage.size, ends, WINDOW)
        for i in range(count):
            start += passage.text[start] == c" "  # the usual gap, without a branch
            starts[i] = skip(classify, WHITE, passage.text + start, passage.text + ends[i]) - passage.text
            start = ends[i]
        position[0] = start
        return count - (starts[count - 1] == start)  # white space that ends the text is no piece

    cdef Cursor chunk_end(self, Cursor at, Cursor stop) noexcept nogil:
        at = skip(classify, WHITE, at, stop)
        if at == stop:
            return at
        cdef int kind = classify(code_point_at(at)) & self.special
        if kind and self.singly:
            return after(at)
        cdef uint32_t code_point
        cdef int size
        while at < stop:
            size = read_utf8(at, &code_point)
            if classify(code_point) & (WHITE | self.special) != kind:
                break
            at += size
        return at

    cdef Findings find_starts(self, Cursor text, Window* window) noexcept nogil:
        cdef Mask white = window.blank | window.newline
        cdef Mask specials = find_ascii(self.level, text, &self.specials)
        cdef Mask rest = window.unknown  # the others beyond ASCII are letters and marks
        cdef size_t index
        cdef int found
        while rest:
            index = take_lowest(&rest)
            found = classify(code_point_at(text + index))
            white |= bit(index) * (found == WHITE)
            specials |= bit(index) * (found & self.special != 0)

        cdef Mask after_solid = character_after(window, ~(white | window.continuation))
        cdef Mask after_special = character_after(window, specials)
        cdef Mask changes = specials | after_special if self.singly else specials ^ after_special
        return Findings(after_solid & (white | changes), 0)

    def is_local(self, str left, str right):
        """Each two neighbours settle whether they are in one piece."""
        return True

    cdef bint always_apart(self, Cursor left, Cursor right, Cursor stop) noexcept nogil:
        cdef int first = classify(code_point_at(left)) & (WHITE | self.special)
        cdef int second = classify(code_point_at(right)) & (WHITE | self.special)
        return first != second or first == WHITE or (first and self.singly)
