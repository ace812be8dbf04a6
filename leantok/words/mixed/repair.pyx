"""`repair=True`: another engine's tokens, with the cuts moved where the established tools are known to go wrong."""

from libc.stdint cimport uint8_t, uint16_t, uint32_t
from libc.string cimport memset

from leantok._native.buffer cimport reserve
from leantok._native.text cimport Text, char_at, subtext
from leantok.words.engine cimport Engine, Workspace, keep_tokens, scratch, token_count, token_ends
from leantok.words.graphemes cimport (
    BRACKET, CONTROL, DIGIT, EMOJI, HAN, LATIN, LETTER, PLAIN, PREPEND, SPACE, SPACING_MARK, SYMBOL, THAI, break_class,
    grapheme_end, role_at, role_of
)
from leantok.words.lexicon.lexicon cimport Lexicon
from leantok.words.mixed.addresses cimport address_end, hashtag_end, mention_end
from leantok.words.mixed.repair_spans cimport is_keycap, is_one_of, number_end, peek, user_word_end
from leantok.words.mixed.letters cimport MAX_SCRIPTS, SPACED, letter_properties, script_in, script_number

cdef enum:
    CUTS = 0                # the scratch buffer: a byte for each offset, 1 where a token ends
    FIRST_COMMON_HAN = 0x4E00   # jieba looks up no word that has Han outside this range
    LAST_COMMON_HAN = 0x9FD5
    FIRST_THAI = 0x0E01
    BAHT = 0x0E3F           # the one symbol among Thai's letters
    LAST_THAI = 0x0E4E
    FIRST_PRINTABLE = 0xA0  # past the control codes
    APOSTROPHE = 0x2019
    LEFT_QUOTE = 0x201C
    RIGHT_QUOTE = 0x201D
    IDEOGRAPHIC_COMMA = 0x3001
    IDEOGRAPHIC_STOP = 0x3002
    WIDE_HASH = 0xFF03
    WIDE_PERCENT = 0xFF05
    KANA_LENGTH = 0x30FC


cdef enum Rule:
    CLUSTER     # it is never cut
    LETTERS     # a run of plain letters and their marks, which is most of a text; `mark_cuts` has seen to it
    BLANK       # whitespace: a cluster, and marks that it carries do not join it to the next word
    ALONE       # it is a token
    APART       # a quotation mark or a stop: it is cut from any other symbol beside it
    WORD        # a word in an alphabet: a token, unless the engine has it whole in a longer one, such as `mp3`
    NUMBER      # the same, for a number


cdef struct Span:
    Py_ssize_t kept     # the cuts up to here are left as they are: it is past the start only in LETTERS
    Py_ssize_t end
    Rule rule


cdef class RepairEngine(Engine):
    """`inner`, repaired. `words` are the user's entries, which `inner` has too.

    `scripts` has, for each language that `inner` cuts, the names of its scripts. Words of any other alphabet stay
    whole. Without `scripts`, only Latin words do. `hashtags` makes those tokens; a learned model cuts them as its
    gold data does.
    """

    cdef Engine inner
    cdef Lexicon phrases            # the user words that an engine or these rules could cut; or None
    cdef bint hashtags
    cdef bint foreign[MAX_SCRIPTS]  # by script

    def __cinit__(self, Engine inner not None, words=(), scripts=(), bint hashtags=False):
        self.inner = inner
        self.hashtags = hashtags
        self.needs_gil = inner.needs_gil
        languages = [{script_number(name) for name in names} for names in scripts]
        native = set().union(*languages)
        for script in range(MAX_SCRIPTS):
            self.foreign[script] = bool(native) and script not in native
        phrases = [entry for entry in words if not is_plain(entry.surface, languages)]
        self.phrases = Lexicon(None, phrases) if phrases else None

    cdef Py_ssize_t cut_some(self, Text text, Workspace* work) except -1 nogil:
        cdef Py_ssize_t start = 0, first = token_count(work)
        cdef Py_ssize_t stop = self.cut_to_pause(text, work)
        cdef uint8_t* cuts = <uint8_t*>scratch(work, CUTS, stop + 1)
        cdef Span span
        mark_cuts(cuts, subtext(text, 0, stop), token_ends(work) + first, token_count(work) - first)
        keep_tokens(work, first)
        while start < stop:
            span = self.span_at(text, start, stop)
            apply_rule(text, cuts, start, span)
            start = span.end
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
        cdef uint32_t character = char_at(text, start)
        cdef int role = role_of(character)
        cdef Py_ssize_t end = start
        if role == LATIN or role == DIGIT:
            end = address_end(text, start)
        elif character == ord("@"):
            end = mention_end(text, start)
        elif (character == ord("#") or character == WIDE_HASH) and self.hashtags:
            end = hashtag_end(text, start)
        if end > start:
            end = grapheme_end(text, end - 1)
        if self.phrases is not None:
            end = max(end, user_word_end(&self.phrases.words, text, start))
        if end > start:
            return Span(start, end, ALONE)
        if role == LATIN or (role == LETTER and self.is_foreign(character)):
            return Span(start, word_end(text, start), WORD)
        if role >= THAI and self.phrases is None:
            end = letters_end(text, start, stop)
            if end > start:
                return Span(end - 1, cluster_end(text, end - 1), LETTERS)
        end = cluster_end(text, start)
        if role >= LETTER:
            return Span(start, end, CLUSTER)
        if role == SPACE:
            return Span(start, end, BLANK)
        if role == BRACKET or role == EMOJI or (end > start + 1 and is_keycap(text, start)):
            return Span(start, end, ALONE)
        if role == DIGIT:
            return Span(start, number_end(text, start), NUMBER)
        return Span(start, end, APART if is_quote_or_stop(character) else CLUSTER)

    cdef inline bint is_foreign(self, uint32_t letter) noexcept nogil:
        cdef uint32_t properties = letter_properties(letter)
        return properties & SPACED and self.foreign[script_in(properties)]


cdef inline Py_ssize_t cluster_end(Text text, Py_ssize_t start) noexcept nogil:
    """`grapheme_end`, without the call where the answer is plain."""
    if break_class(peek(text, start + 1)) == PLAIN and break_class(char_at(text, start)) != PREPEND:
        return start + 1
    return grapheme_end(text, start)


cdef inline bint is_simple_letter(uint32_t character) noexcept nogil:
    cdef int kind = break_class(character)
    return (role_of(character) >= THAI) & ((kind == PLAIN) | (kind >= SPACING_MARK))


cdef inline Py_ssize_t letters_end(Text text, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
    """The end of a run of simple letters. Most of a text is such runs, so the commonest are told by their range."""
    cdef const uint16_t* units = <const uint16_t*>text.data
    cdef Py_ssize_t end = start
    if text.kind == sizeof(uint16_t):
        if units[start] >= FIRST_COMMON_HAN:
            while end < stop and FIRST_COMMON_HAN <= units[end] <= LAST_COMMON_HAN:
                end += 1
        else:
            while end < stop and (FIRST_THAI <= units[end] <= LAST_THAI) and units[end] != BAHT:
                end += 1
    while end < stop and is_simple_letter(char_at(text, end)):
        end += 1
    return end


cdef inline bint is_quote_or_stop(uint32_t character) noexcept nogil:
    return character in (LEFT_QUOTE, RIGHT_QUOTE, IDEOGRAPHIC_COMMA, IDEOGRAPHIC_STOP)


cdef Py_ssize_t word_end(Text text, Py_ssize_t start) noexcept nogil:
    """The end of a run of letters of one script. A soft hyphen or a zero-width space between two belongs to it."""
    cdef int script = script_in(letter_properties(char_at(text, start)))
    cdef Py_ssize_t following, end = start
    while True:
        end = following = grapheme_end(text, end)
        while is_invisible(peek(text, following)):
            following += 1
        if script_in(letter_properties(peek(text, following))) != script:
            return end
        end = following


cdef inline bint is_invisible(uint32_t character) noexcept nogil:
    return character >= FIRST_PRINTABLE and break_class(character) == CONTROL and role_of(character) != SPACE


cdef bint is_plain(str word, list languages) except -1:
    """Whether `word` has only letters that one engine weighs against its other words."""
    cdef set scripts = set()
    cdef Py_UCS4 character
    for character in word:
        if role_of(character) == HAN and not FIRST_COMMON_HAN <= character <= LAST_COMMON_HAN:
            return False
        if character != KANA_LENGTH:  # it has no script
            scripts.add(script_in(letter_properties(character)))
            if not languages and role_of(character) < THAI:
                return False
    return not languages or any([scripts <= native for native in languages])


cdef inline void mark_cuts(uint8_t* cuts, Text text, const Py_ssize_t* ends, Py_ssize_t count) noexcept nogil:
    """Set the engine's cuts, but for those between a plain letter and its mark. The last end is that of `text`."""
    cdef Py_ssize_t i, end
    cdef uint32_t after
    memset(cuts, 0, text.length + 1)
    for i in range(count - 1):
        end = ends[i]
        after = char_at(text, end)
        cuts[end] = not (
            break_class(after) != PLAIN and is_simple_letter(after) and is_simple_letter(char_at(text, end - 1))
        )
    cuts[0] = cuts[text.length] = 1


cdef inline void apply_rule(Text text, uint8_t* cuts, Py_ssize_t start, Span span) noexcept nogil:
    """Move the cuts inside and around the span at `start` as its rule says."""
    cdef bint was_cut = False
    cdef Py_ssize_t i
    for i in range(span.kept + 1, span.end):
        was_cut |= cuts[i]
        cuts[i] = 0
    if span.rule == CLUSTER or span.rule == LETTERS:
        return
    if span.rule == APART:
        cuts[start] |= is_other_symbol(peek(text, start - 1), char_at(text, start))
        cuts[span.end] |= is_other_symbol(peek(text, span.end), char_at(text, start))
    elif span.rule == BLANK:
        cuts[span.end] |= was_cut
    elif (
        span.rule == ALONE
        or was_cut
        or not (cuts[start] or binds(text, start - 1, -1, span.rule))
        or not (cuts[span.end] or binds(text, span.end, 1, span.rule))
    ):
        isolate(text, cuts, start, span.end)


cdef inline bint is_other_symbol(uint32_t neighbour, uint32_t symbol) noexcept nogil:
    return neighbour != symbol and role_of(neighbour) == SYMBOL and break_class(neighbour) == PLAIN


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
        return is_one_of(character, "-'&+#_.") or character == APOSTROPHE
    if character == ord("%") or character == WIDE_PERCENT:
        return outwards > 0
    return is_one_of(character, "-_") and role_at(text, neighbour + outwards) >= LETTER


cdef int emit_cuts(Workspace* work, const uint8_t* cuts, Py_ssize_t stop) except -1 nogil:
    cdef Py_ssize_t i, count = 0
    for i in range(1, stop + 1):
        count += cuts[i]
    reserve(&work.ends, (count + 1) * sizeof(Py_ssize_t))
    cdef Py_ssize_t* ends = token_ends(work)
    count = token_count(work)
    for i in range(1, stop + 1):  # each offset is written, and kept only if counted: a branch could not be predicted
        ends[count] = i
        count += cuts[i]
    keep_tokens(work, count)
    return 0
