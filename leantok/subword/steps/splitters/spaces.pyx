"""What Metaspace does to spaces, in the two forms that the step "marks" does not cover."""

from libc.stdint cimport uint8_t, uint32_t

from leantok._native.text cimport is_continuation
from leantok.subword.steps.passage cimport CUT, Passage, clear, copy, insert, rewritten, substitute
from leantok.subword.steps.splitters.scanners.characters cimport Cursor, after, code_point_at, skip
from leantok.subword.steps.splitters.word_classes cimport WHITE, word_class
from leantok.subword.steps.stage cimport Rewriter, Workspace

cdef enum:
    MARK = 0x2581
    BLOCK = 16  # bytes that are checked at once


cdef class Replacement(Rewriter):
    """Each space becomes the step's expression."""

    cdef bytes owner
    cdef const char* text
    cdef Py_ssize_t size

    def __init__(self, step):
        self.owner = step.expression.encode()
        self.text = self.owner
        self.size = len(self.owner)

    cdef int rewrite(self, Passage* passage, Workspace* space) except -1 nogil:
        return substitute(&space.draft, passage, b" ", 1, self.text, self.size)

    def is_local(self, str left, str right):
        return True


cdef class SpacedWords(Rewriter):
    """WhitespaceSplit, then Metaspace's prefix for each word, done to the whole passage.

    White space goes, and a space comes before each word that does not begin with a mark. Word by word, each would be
    copied and sent to the cache alone.
    """

    def __init__(self, step):
        pass

    cdef int rewrite(self, Passage* passage, Workspace* space) except -1 nogil:
        cdef Cursor text = passage.text, stop = text + passage.size, end = text
        cdef Cursor word = skip(classify, WHITE, text, stop)
        clear(&space.draft)
        while word < stop:
            if code_point_at(word) != MARK and not (word == text and passage.opening == CUT):
                insert(&space.draft, passage[0], word - text, b" ", 1)
            # A space takes its origin from the word after it. With no origins, one that is right already can stay.
            end = word_end(word, stop) if passage.origins != NULL else well_spaced_end(word, stop)
            copy(&space.draft, passage[0], word - text, end - text)
            word = skip(classify, WHITE, end, stop)
        passage[0] = rewritten(&space.draft, passage[0])
        return 0

    def is_local(self, str left, str right):
        return True


cdef inline int classify(uint32_t code_point) noexcept nogil:
    return word_class(code_point)


cdef inline Cursor word_end(Cursor at, Cursor stop) noexcept nogil:
    while at < stop and classify(code_point_at(at)) != WHITE:
        at = after(at)
    return at


cdef inline Cursor well_spaced_end(Cursor at, Cursor stop) noexcept nogil:
    """Past the words from `at` on that have one space between them, and no mark after it."""
    cdef Cursor block_end
    while at < stop:
        if stop - at > BLOCK and is_plain_block(at):
            at += BLOCK
            continue
        block_end = at + min(stop - at, <Py_ssize_t>BLOCK)
        while at < block_end:
            if not is_continuation(at[0]) and ends_spacing(at, stop):
                return at
            at += 1
    return stop


cdef inline bint ends_spacing(Cursor at, Cursor stop) noexcept nogil:
    if at[0] != c" ":
        return classify(code_point_at(at)) == WHITE
    return at + 1 == stop or code_point_at(at + 1) == MARK or classify(code_point_at(at + 1)) == WHITE


cdef inline bint is_plain_block(Cursor block) noexcept nogil:
    """Whether no byte of it can end the spacing. It reads one byte more, and has no branch, so that it vectorizes."""
    cdef uint8_t byte, following, doubt = 0
    cdef Py_ssize_t i
    for i in range(BLOCK):
        byte = block[i]
        following = block[i + 1]
        doubt |= (byte < c" ") | may_begin_wide_space(byte, following)
        doubt |= (byte == c" ") & ((following <= c" ") | (following == 0xC2) | (<uint8_t>(following - 0xE1) <= 2))
    return not doubt


cdef inline uint8_t may_begin_wide_space(uint8_t byte, uint8_t following) noexcept nogil:
    """Beyond ASCII, white space begins with C2, E1 9A, E2 or E3 80."""
    return (byte == 0xC2) | ((byte == 0xE1) & (following == 0x9A)) | (byte == 0xE2) | (
        (byte == 0xE3) & (following == 0x80)
    )
