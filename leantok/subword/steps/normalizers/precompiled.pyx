"""SentencePiece's rules as `tokenizers` applies them, which is not as sentencepiece does.

A grapheme cluster of under six bytes is replaced whole by the shortest rule that it begins with. In any other cluster,
each character is looked up alone.
"""

from libc.stdint cimport uint8_t, uint32_t

from leantok._native.buffer cimport append
from leantok._native.text cimport character_before, is_continuation, read_utf8, utf8_width
from leantok.subword.steps.normalizers.charsmap cimport CharsMap, Rule
from leantok.subword.steps.passage cimport Draft, Passage, clear, copy, insert, rewritten
from leantok.subword.steps.stage cimport Rewriter, Workspace

cdef extern from "cluster_breaks.h" nogil:
    enum:  # from SPACING_MARK on, a character joins the one before it
        PICTOGRAPH "CLUSTER_PICTOGRAPH"
        CONSONANT "CLUSTER_CONSONANT"
        CONTROL "CLUSTER_CONTROL"
        PREPEND "CLUSTER_PREPEND"
        JAMO_L "CLUSTER_L"
        JAMO_V "CLUSTER_V"
        JAMO_T "CLUSTER_T"
        SYLLABLE_LV "CLUSTER_LV"
        SYLLABLE_LVT "CLUSTER_LVT"
        SPACING_MARK "CLUSTER_SPACING_MARK"
        EXTEND "CLUSTER_EXTEND"
        LINKER "CLUSTER_LINKER"
        JOINER "CLUSTER_JOINER"
    int cluster_class(uint32_t code_point)

cdef enum:
    SHORT_CLUSTER = 5  # bytes
    NON_JOINER = 0x200C


cdef struct Writer:
    Draft* draft
    Passage source
    Py_ssize_t next_origin  # the offset of the character whose origin the next one written takes
    bint last_was_added     # the last character written is one more than its rule replaced


cdef class Precompiled(Rewriter):
    cdef CharsMap rules

    def __init__(self, step):
        self.rules = CharsMap(step.data)

    cdef int rewrite(self, Passage* passage, Workspace* space) except -1 nogil:
        cdef Writer writer = Writer(&space.draft, passage[0], 0, False)
        cdef const uint8_t* text = passage.text
        cdef Py_ssize_t stop, copied = 0, start = self.rules.next_match(text, 0, passage.size, passage.size)
        cdef Rule rule
        clear(&space.draft)
        while start < passage.size:
            stop = replaced_end(text, start, passage.size)
            rule = self.rules.match(text + start, stop - start, False)
            if rule.size:
                keep(&writer, copied, start)
                substitute(&writer, start, stop, rule)
                copied = stop
            else:
                stop = start + utf8_width(text[start])
            start = self.rules.next_match(text, stop, passage.size, passage.size)
        if copied:
            keep(&writer, copied, passage.size)
            passage[0] = rewritten(&space.draft, passage[0])
        return 0

    def is_local(self, str left, str right):
        """Only marks and joiners make a cluster depend on what lies further back."""
        return all([any([cluster_class(ord(letter)) < SPACING_MARK for letter in part]) for part in (left, right[1:])])


cdef Py_ssize_t replaced_end(const uint8_t* text, Py_ssize_t start, Py_ssize_t size) noexcept nogil:
    """The end of the short cluster that begins at `start`, or else of the character there."""
    cdef Py_ssize_t first_end = start + utf8_width(text[start]), stop = first_end
    while stop < size and stop - start <= SHORT_CLUSTER and joins(text, stop):
        stop += utf8_width(text[stop])
    if stop == first_end or stop - start > SHORT_CLUSTER or (start > 0 and joins(text, start)):
        return first_end
    return stop


cdef bint joins(const uint8_t* text, Py_ssize_t gap) noexcept nogil:
    """Whether UAX #29 has no break at `gap`. Its rule for flags is left out, as no short cluster touches one."""
    cdef uint32_t left, right
    cdef Py_ssize_t previous = character_before(text, gap, &left)
    read_utf8(text + gap, &right)
    cdef int before = cluster_class(left), after = cluster_class(right)
    if before == CONTROL or after == CONTROL:
        return left == c"\r" and right == c"\n"
    if after >= SPACING_MARK or before == PREPEND:
        return True
    if after == PICTOGRAPH:
        return before == JOINER and ends_pictograph(text, previous)
    if after == CONSONANT:
        return ends_in_link(text, gap)
    if after == JAMO_V:
        return before == JAMO_L or before == JAMO_V or before == SYLLABLE_LV
    if after == JAMO_T:
        return JAMO_V <= before <= SYLLABLE_LVT
    return before == JAMO_L and after >= JAMO_L


cdef bint ends_pictograph(const uint8_t* text, Py_ssize_t end) noexcept nogil:
    """Whether a pictograph and its marks end at `end`."""
    cdef uint32_t code_point
    while end > 0:
        end = character_before(text, end, &code_point)
        if not EXTEND <= cluster_class(code_point) <= LINKER:
            return cluster_class(code_point) == PICTOGRAPH
    return False


cdef bint ends_in_link(const uint8_t* text, Py_ssize_t end) noexcept nogil:
    """Whether an Indic consonant and its marks, a linker among them, end at `end`."""
    cdef uint32_t code_point
    cdef bint linked = False
    while end > 0:
        end = character_before(text, end, &code_point)
        if cluster_class(code_point) < EXTEND or code_point == NON_JOINER:
            return linked and cluster_class(code_point) == CONSONANT
        linked = linked or cluster_class(code_point) == LINKER
    return False


# `tokenizers` hands out origins in order: each character written takes that of the next one in the source, and one that
# a rule adds takes that of the one before. It books a deletion on the last character written. So a deletion at the very
# start is lost, and all later origins lag behind; and one after an added character becomes that character's origin.

cdef int keep(Writer* writer, Py_ssize_t start, Py_ssize_t stop) except -1 nogil:
    if writer.source.origins == NULL:
        return copy(writer.draft, writer.source, start, stop)
    while start < stop:
        start += write_character(writer, writer.source.text + start, False)
    return 0


cdef int substitute(Writer* writer, Py_ssize_t start, Py_ssize_t stop, Rule rule) except -1 nogil:
    if writer.source.origins == NULL:
        return append(&writer.draft.text, rule.replacement, rule.replacement_size)
    cdef Py_ssize_t written = 0
    while written < rule.replacement_size:
        written += write_character(writer, rule.replacement + written, start == stop)
        if start < stop:
            start += utf8_width(writer.source.text[start])
    while start < stop and writer.draft.text.size:
        delete_character(writer)
        start += utf8_width(writer.source.text[start])
    return 0


cdef int write_character(Writer* writer, const uint8_t* character, bint added) except -1 nogil:
    """Returns its size."""
    cdef int width = utf8_width(character[0])
    insert(writer.draft, writer.source, writer.next_origin - added, character, width)
    if not added:
        writer.next_origin += utf8_width(writer.source.text[writer.next_origin])
    writer.last_was_added = added
    return width


cdef void delete_character(Writer* writer) noexcept nogil:
    cdef uint32_t* origins = <uint32_t*>writer.draft.origins.data
    cdef Py_ssize_t i = writer.draft.text.size
    while writer.last_was_added:
        i -= 1
        origins[i] = writer.source.origins[writer.next_origin]
        writer.last_was_added = is_continuation(writer.draft.text.data[i])
    writer.next_origin += utf8_width(writer.source.text[writer.next_origin])
