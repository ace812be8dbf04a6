"""The normaliser of a SentencePiece model, as sentencepiece runs it: the longest rule at each place, and its spaces.

Spaces stay spaces; a later step marks them.
"""

from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memchr

from leantok._native.text cimport character_before, utf8_width
from leantok.subword.steps.added cimport Match, Matcher
from leantok.subword.steps.normalizers.charsmap cimport CharsMap, Rule
from leantok.subword.steps.passage cimport CUT, Draft, Passage, clear, copy, insert, rewritten
from leantok.subword.steps.stage cimport Rewriter, Workspace

from leantok.subword.steps.description import AddedToken

cdef enum:
    SPACE = 0x20
    MARK = 0x2581
    CONTEXT = 32  # characters; more than any standard rule has

FLAGS = ("prefix", "suffix", "squeeze", "escape")


cdef struct Writer:
    Draft* draft
    Passage source
    bint squeezes     # it drops spaces at the start, and after a space
    bint after_space  # the next spaces are to be dropped
    bint has_text     # something but a lone space has been read
    bint wants_prefix


cdef class SentencePieceNormalizer(Rewriter):
    """The step's data are the rules. Its behaviour has some of FLAGS: a space as "prefix" or "suffix"; "squeeze" for
    remove_extra_whitespaces; and "escape" if spaces will become marks. Its expression has the user-defined pieces,
    which no rule changes, with a zero between them.
    """

    cdef CharsMap rules
    cdef Matcher protected
    cdef bint prefix, suffix, squeeze, escape, protects
    cdef tuple pieces

    def __init__(self, step):
        flags = step.behavior.split()
        if unknown := set(flags) - set(FLAGS):
            raise ValueError(f"SentencePiece's normaliser has no flag {min(unknown)!r}")
        self.prefix, self.suffix, self.squeeze, self.escape = [flag in flags for flag in FLAGS]
        self.rules = CharsMap(step.data)
        self.pieces = tuple(filter(None, step.expression.split("\0")))
        self.protects = bool(self.pieces) and (self.squeeze or len(step.data) > 0)
        if self.protects:
            self.protected = Matcher({piece.encode(): AddedToken(piece, 0) for piece in self.pieces}, False)

    cdef int rewrite(self, Passage* passage, Workspace* space) except -1 nogil:
        cdef bint begins = passage.opening != CUT
        cdef Writer writer = Writer(
            &space.draft, passage[0], self.squeeze, self.squeeze and begins, not begins, self.prefix and begins
        )
        cdef Py_ssize_t position = 0
        cdef Match piece
        clear(&space.draft)
        while position < passage.size:
            piece = Match(0, 0, position, 0)
            if not (self.protects and self.protected.find(passage.text, passage.size, &piece)):
                piece.start = piece.stop = passage.size
            position = self.apply_rules(&writer, position, piece.start)
            if position == piece.start < passage.size:  # else a rule ran into the piece
                write_whole(&writer, position, passage.text + position, piece.stop - position, False)
                position = piece.stop
        if self.squeeze:
            drop_last_spaces(&space.draft, self.escape)
        if self.suffix and writer.has_text:
            insert(&space.draft, passage[0], passage.size - 1, b" ", 1)
        passage[0] = rewritten(&space.draft, passage[0])
        return 0

    cdef Py_ssize_t apply_rules(self, Writer* writer, Py_ssize_t position, Py_ssize_t stop) except -1 nogil:
        """Write the text from `position` to `stop`, or to the end of a rule that begins before it. Returns that end."""
        cdef const uint8_t* text = writer.source.text
        cdef Py_ssize_t start
        cdef Rule rule
        while position < stop:
            start = self.rules.next_match(text, position, stop, writer.source.size)
            write_plain(writer, position, start)
            if start == stop:
                return stop
            rule = self.rules.match(text + start, writer.source.size - start, True)
            if rule.size:
                write_whole(writer, start, rule.replacement, rule.replacement_size, True)
                position = start + rule.size
            else:
                position = start + utf8_width(text[start])
                write_plain(writer, start, position)
        return position

    def is_local(self, str left, str right):
        if self.suffix or min(len(left.strip()), len(right.strip())) < CONTEXT:
            return False
        return not self.protects or not any([may_touch(piece, left, right) for piece in self.pieces])


cdef bint may_touch(str piece, str left, str right):
    """Whether `piece` may lie across the place between `left` and `right`."""
    reach = len(piece) - 1
    return reach > min(len(left), len(right)) or piece in left[len(left) - reach:] + right[:reach]


cdef int begin_text(Writer* writer, Py_ssize_t at) except -1 nogil:
    writer.has_text = True
    if writer.wants_prefix:
        writer.wants_prefix = False
        insert(writer.draft, writer.source, at, b" ", 1)
    return 0


cdef int write_plain(Writer* writer, Py_ssize_t start, Py_ssize_t stop) except -1 nogil:
    """Write text that no rule changes."""
    cdef const uint8_t* text = writer.source.text
    cdef Py_ssize_t end
    while start < stop:
        if writer.after_space and text[start] == SPACE:
            start += 1
            continue
        end = second_space(text, start, stop) if writer.squeezes else stop
        begin_text(writer, start)
        copy(writer.draft, writer.source, start, end)
        writer.after_space = writer.squeezes and text[end - 1] == SPACE
        start = end
    return 0


cdef inline Py_ssize_t second_space(const uint8_t* text, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
    """The offset of the first space after `start` that follows a space, or `stop`."""
    cdef const uint8_t* found
    while True:
        found = <const uint8_t*>memchr(text + start, SPACE, stop - start)
        if found == NULL:
            return stop
        start = found - text + 1
        if start == stop or text[start] == SPACE:
            return start


cdef int write_whole(Writer* writer, Py_ssize_t at, const uint8_t* text, Py_ssize_t size,
                     bint replaced) except -1 nogil:
    """Write the replacement of the text at `at`, or the piece that is there. Only its first spaces can be dropped."""
    cdef Py_ssize_t skipped = 0
    if not (writer.after_space and size == 1 and text[0] == SPACE):
        begin_text(writer, at)
    while writer.after_space and skipped < size and text[skipped] == SPACE:
        skipped += 1
    if skipped == size:
        return 0
    writer.after_space = writer.squeezes and text[size - 1] == SPACE
    if replaced:
        return insert(writer.draft, writer.source, at, text + skipped, size - skipped)
    return copy(writer.draft, writer.source, at + skipped, at + size)


cdef void drop_last_spaces(Draft* draft, bint marks_too) noexcept nogil:
    cdef uint32_t code_point
    cdef Py_ssize_t before
    while draft.text.size:
        before = character_before(<const uint8_t*>draft.text.data, draft.text.size, &code_point)
        if code_point != SPACE and not (marks_too and code_point == MARK):
            break
        draft.text.size = before
    draft.origins.size = min(draft.origins.size, draft.text.size * sizeof(uint32_t))
