"""The normalisers that look at one character at a time: Lowercase, StripAccents, Nmt and the parts of BERT's."""

from libc.stdint cimport uint8_t, uint32_t

from leantok._native.text cimport read_utf8, write_utf8
from leantok.subword.steps.passage cimport (
    DOCUMENT_START, OTHER_PASSAGE, Draft, Passage, clear, copy, insert, rewritten,
)
from leantok.subword.steps.stage cimport Rewriter, Workspace

cdef extern from "character_edits.h" nogil:
    enum:  # bits
        KIND_BERT_CONTROL
        KIND_BERT_SPACE
        KIND_BERT_HAN
        KIND_NMT_CONTROL
        KIND_NMT_SPACE
        KIND_MARK
        KIND_NONSPACING
        KIND_CAPITAL
    unsigned character_kinds(uint32_t code_point)
    unsigned lowercase_difference(uint32_t code_point)  # the capital xor its small letter

cdef enum:
    DROPPED = KIND_BERT_CONTROL | KIND_NMT_CONTROL | KIND_MARK | KIND_NONSPACING
    MADE_A_SPACE = KIND_BERT_SPACE | KIND_NMT_SPACE
    CAPITAL_I_WITH_DOT = 0x130  # the one capital whose lower case is two characters
    DOT_ABOVE = 0x307

cdef dict KINDS = {
    "clean": KIND_BERT_CONTROL | KIND_BERT_SPACE,
    "pad_han": KIND_BERT_HAN,
    "nmt": KIND_NMT_CONTROL | KIND_NMT_SPACE,
    "drop_marks": KIND_MARK,
    "drop_nonspacing": KIND_NONSPACING,
    "lowercase": KIND_CAPITAL,
}


cdef class CharacterEdits(Rewriter):
    """The step's behaviour names the edits, which are all made in one pass."""

    cdef unsigned kinds  # those of the characters that change

    def __init__(self, step):
        for name in step.behavior.split():
            if name not in KINDS:
                raise ValueError(f"the character edit {name!r} is not supported")
            self.kinds |= KINDS[name]

    cdef int rewrite(self, Passage* passage, Workspace* space) except -1 nogil:
        cdef Passage source = passage[0]
        cdef Py_ssize_t start, position = 0, copied = 0
        cdef uint32_t code_point
        cdef unsigned kinds
        clear(&space.draft)
        while position < source.size:
            start = position
            position += read_utf8(source.text + start, &code_point)
            kinds = character_kinds(code_point) & self.kinds
            if not kinds:
                continue
            copy(&space.draft, source, copied, start)
            copied = position
            if not kinds & DROPPED:
                write_edited(&space.draft, source, start, code_point, kinds)
            elif start == 0 and source.opening == DOCUMENT_START:
                source.opening = OTHER_PASSAGE
        if copied:
            copy(&space.draft, source, copied, source.size)
            passage[0] = rewritten(&space.draft, source)
        return 0

    def is_local(self, str left, str right):
        return True


cdef inline int write_edited(Draft* draft, Passage source, Py_ssize_t at, uint32_t code_point,
                             unsigned kinds) except -1 nogil:
    cdef uint8_t text[8]
    cdef int size
    if kinds & MADE_A_SPACE:
        size = write_utf8(text, c" ")
    elif kinds & KIND_BERT_HAN:
        size = write_utf8(text, c" ")
        size += write_utf8(text + size, code_point)
        size += write_utf8(text + size, c" ")
    else:
        size = write_utf8(text, code_point ^ lowercase_difference(code_point))
        if code_point == CAPITAL_I_WITH_DOT:
            size += write_utf8(text + size, DOT_ABOVE)
    return insert(draft, source, at, text, size)
