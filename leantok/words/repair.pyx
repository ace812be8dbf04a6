"""`repair=True`: another engine's tokens, with the cuts moved where the established tools are known to go wrong."""

from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memset

from leantok._native.buffer cimport reserve
from leantok._native.text cimport Text, char_at
from leantok.words.engine cimport Engine, Workspace, keep_tokens, scratch, token_count, token_ends
from leantok.words.graphemes cimport (
    BRACKET, DIGIT, EMOJI, LATIN, LETTER, PLAIN, PREPEND, SPACE, SPACING_MARK, SYMBOL, THAI, break_class,
    grapheme_end, role_at, role_of
)
from leantok.words.lexicon cimport Lexicon
from leantok.words.repair_spans cimport (
    address_end, is_keycap, is_one_of, latin_end, number_end, peek, user_word_end
)


cdef enum Rule:
    CLUSTER     # it is never cut
    LETTERS     # a run of clusters that each are a plain letter and its marks; it is cut only between them
    BLANK       # whitespace: the same, and marks that it carries do not join it to the next word
    ALONE       # it is a token
    WORD        # a Latin word: a token, unless the engine has it whole in a longer word such as `mp3` or `AT&T`
    NUMBER      # the same, for a number


cdef struct Span:
    Py_ssize_t end
    Rule rule


cdef class RepairEngine(Engine):
    """`inner`, repaired. `words` are the user's (word, frequency) pairs, which `inner` has too."""

    cdef Engine inner
    cdef Lexicon phrases    # the user words that an engine or these rules could cut; or None

    def __cinit__(self, Engine inner not None, words=()):
        self.inner = inner
        self.needs_gil = inner.needs_gil
        phrases = [(word, frequency) for word, frequency in words if not is_plain(word)]
        self.phrases = Lexicon(None, phrases) if phrases else None

    def features(self, text, ends):
        return self.inner.features(text, ends)

    cdef bint trim(self, Text text, Py_ssize_t* start, Py_ssize_t* end) noexcept nogil:
        # Not the inner engine's: stripping a space from its mark would leave a token that starts with the mark.
        return Engine.trim(self, text, start, end)

    cdef Py_ssize_t cut_some(self, Text text, Workspace* work) except -1 nogil:
        cdef Py_ssize_t i, first = token_count(work)
        cdef Py_ssize_t stop = self.cut_to_pause(text, work)
        cdef uint8_t* cuts = <uint8_t*>scratch(work, 0, stop + 1)
        cdef Span span
        memset(cuts, 0, stop + 1)
        cuts[0] = 1
        for i in range(first, token_count(work)):
            cuts[token_ends(work)[i]] = 1
        keep_tokens(work, first)
        i = 0
        while i < stop:
            span = self.span_at(text, i, stop)
            apply_rule(text, cuts, i, span)
            i = span.end
        emit_cuts(work, cuts, stop)
        return stop

    cdef Py_ssize_t cut_to_pause(self, Text text, Workspace* work) except -1 nogil:
        """Run the inner engine up to its first pause that is not inside a span."""
        cdef Py_ssize_t done = 0, scanned = 0
        while True:
            done = self.inner.cut_next(text, done, text.length, work)
            if done == text.length:
                return done
            while scanned < done:
                scanned = self.span_at(text, scanned, done).end
            if scanned == done:
                return done

    cdef inline Span span_at(self, Text text, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
        """The span at `start`. `stop` ends a run of letters, and nothing else."""
        cdef int role = role_of(char_at(text, start))
        cdef Py_ssize_t end = start
        if role == LATIN or role == DIGIT:
            end = address_end(text, start)
            if end > start:
                end = grapheme_end(text, end - 1)
        if self.phrases is not None:
            end = max(end, user_word_end(&self.phrases.words, text, start))
        if end > start:
            return Span(end, ALONE)
        if role == LATIN:
            return Span(latin_end(text, start), WORD)
        if role >= THAI and self.phrases is None:
            while end < stop and is_simple_letter(char_at(text, end)):
                end += 1
            if end > start:
                return Span(grapheme_end(text, end - 1), LETTERS)
        end = grapheme_end(text, start)
        if role >= LETTER:
            return Span(end, CLUSTER)
        if role == SPACE:
            return Span(end, BLANK)
        if role == BRACKET or role == EMOJI or (end > start + 1 and is_keycap(text, start)):
            return Span(end, ALONE)
        return Span(number_end(text, start), NUMBER) if role == DIGIT else Span(end, CLUSTER)


cdef inline bint is_simple_letter(uint32_t character) noexcept nogil:
    cdef int kind = break_class(character)
    return (role_of(character) >= THAI) & ((kind == PLAIN) | (kind >= SPACING_MARK))


cdef bint is_plain(str word) noexcept:
    """Whether `word` has only letters that an engine weighs against its other words."""
    cdef Py_UCS4 character
    for character in word:
        if role_of(character) < THAI and character != 0x30FC:  # the kana's mark of length has no script
            return False
    return True


cdef inline void apply_rule(Text text, uint8_t* cuts, Py_ssize_t start, Span span) noexcept nogil:
    cdef bint was_cut = False
    cdef Py_ssize_t i
    if span.rule == LETTERS:
        for i in range(start + 1, span.end):
            cuts[i] &= break_class(char_at(text, i)) == PLAIN
        return
    for i in range(start + 1, span.end):
        was_cut |= cuts[i]
        cuts[i] = 0
    if span.rule == CLUSTER:
        return
    if span.rule == BLANK:
        cuts[span.end] |= was_cut
    elif (
        span.rule == ALONE
        or was_cut
        or not (cuts[start] or binds(text, start - 1, -1, span.rule))
        or not (cuts[span.end] or binds(text, span.end, 1, span.rule))
    ):
        isolate(text, cuts, start, span.end)


cdef void isolate(Text text, uint8_t* cuts, Py_ssize_t start, Py_ssize_t end) noexcept nogil:
    """Cut at both ends, and around any whitespace that this would leave at the edge of another token."""
    cdef Py_ssize_t before = start, after = end
    while not cuts[before] and role_at(text, before - 1) == SPACE and break_class(peek(text, before - 2)) != PREPEND:
        before -= 1
    while not cuts[after] and role_at(text, after) == SPACE:
        after += 1
    cuts[before] = cuts[start] = cuts[end] = cuts[after] = 1


cdef bint binds(Text text, Py_ssize_t neighbour, int outwards, Rule rule) noexcept nogil:
    """Whether a word or number may share a token with `text[neighbour]`."""
    cdef uint32_t character = peek(text, neighbour)
    cdef int role = role_of(character)
    if role != SYMBOL:
        return role >= DIGIT or role == SPACE
    if rule == WORD:
        return is_one_of(character, "-'&+#_.") or character == 0x2019
    return is_one_of(character, "-_") and role_at(text, neighbour + outwards) >= LETTER


cdef int emit_cuts(Workspace* work, const uint8_t* cuts, Py_ssize_t stop) except -1 nogil:
    cdef Py_ssize_t i, count = 0
    for i in range(1, stop + 1):
        count += cuts[i]
    reserve(&work.ends, (count + 1) * sizeof(Py_ssize_t))
    cdef Py_ssize_t* ends = token_ends(work)
    count = token_count(work)
    for i in range(1, stop + 1):  # no branch: it could not be predicted
        ends[count] = i
        count += cuts[i]
    keep_tokens(work, count)
    return 0
