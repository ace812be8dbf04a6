"""BLOOM's pattern: ` ?[^separators]+`, and each stretch between two of its matches."""

from libc.stdint cimport uint32_t

from leantok._native.bits cimport take_lowest
from leantok.subword.steps.splitters.scanners.characters cimport (
    SPACE, Cursor, after, class_at, code_point_at, skip, skip_one_space, split_class,
)
from leantok.subword.steps.splitters.scanners.scanner cimport Scanner
from leantok.subword.steps.splitters.scanners.windows cimport (
    AsciiSet, Findings, Mask, Window, add_ascii, bit, byte_after, byte_before, character_after, find_ascii,
)

cdef enum:
    SEPARATOR = 1
    WORD = 2


cdef inline int classify(uint32_t code_point) noexcept nogil:
    """The brackets and the bar were meant as syntax, but they stand inside the pattern's class."""
    if <Py_UCS4>code_point in "()|.,!?…。，、।۔،" or split_class(code_point) & SPACE:
        return SEPARATOR
    return WORD


cdef inline bint begins_word(Cursor at, Cursor stop) noexcept nogil:
    return class_at(classify, skip_one_space(at), stop) == WORD


cdef class Bloom(Scanner):
    cdef AsciiSet separators

    def __init__(self):
        add_ascii(&self.separators, bytes([byte for byte in range(0x80) if classify(byte) == SEPARATOR]))

    cdef Cursor chunk_end(self, Cursor at, Cursor stop) noexcept nogil:
        if begins_word(at, stop):
            return skip(classify, WORD, skip_one_space(at), stop)
        while at < stop and not begins_word(at, stop):
            at = after(at)
        return at

    cdef Findings find_starts(self, Cursor text, Window* window) noexcept nogil:
        cdef Mask separators = find_ascii(self.level, text, &self.separators), rest = window.unknown
        cdef size_t index
        while rest:
            index = take_lowest(&rest)
            separators |= bit(index) * (classify(code_point_at(text + index)) == SEPARATOR)

        cdef Mask words = ~(separators | window.continuation)
        cdef Mask after_word = character_after(window, words)
        cdef Mask bare_words = words & ~(after_word | byte_after(window.space))
        return Findings(bare_words | (window.space & byte_before(words)) | (separators & after_word), 0)

    cdef bint always_apart(self, Cursor left, Cursor right, Cursor stop) noexcept nogil:
        return class_at(classify, left, stop) == WORD and class_at(classify, right, stop) == SEPARATOR
