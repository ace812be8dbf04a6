"""Text as people type it: an engine that cuts a copy in the usual spelling, and maps the cuts back.

A quick check lets clean text skip the copy. The copy is never longer than the text, and each of its characters
remembers where it came from.
"""

from cpython.unicode cimport PyUnicode_4BYTE_KIND, PyUnicode_FromKindAndData
from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memmove

from leantok._native.buffer cimport allocate, free, reserve
from leantok._native.sorted_keys cimport search
from leantok._native.text cimport Text, char_at, char_t, subtext, view
from leantok.words.engine cimport (
    STRIDE, Engine, Payload, Workspace, emit, keep_tokens, payload_count, payloads, token_count, token_ends,
)
from leantok.words.graphemes cimport CONTROL, LATIN, SPACE, break_class, role_at, role_of

from leantok.words.lexicon.entries import Entry

cdef extern from "spellings.h" nogil:
    enum:  # kinds of character
        USUAL "TYPED_USUAL"
        VARIANT "TYPED_VARIANT"             # it always stands for its `usual_form`
        WIDE "TYPED_WIDE"                   # a full-width letter or digit
        TRADITIONAL "TYPED_TRADITIONAL"
        AMBIGUOUS "TYPED_AMBIGUOUS"         # traditional, except in one of `KEEPING_PAIRS`
        INVISIBLE "TYPED_INVISIBLE"
        VOICING "TYPED_VOICING"             # a kana's mark, standing apart
        JAMO "TYPED_JAMO"                   # the vowel or the final consonant of a decomposed syllable
        SARA_E "TYPED_SARA_E"               # the rest are Thai
        VOWEL_MARK "TYPED_VOWEL_MARK"
        TONE "TYPED_TONE"
        NIKHAHIT "TYPED_NIKHAHIT"
        SARA_A "TYPED_SARA_A"
        SARA_AA "TYPED_SARA_AA"
        SARA_AM "TYPED_SARA_AM"
        LAKKHANGYAO "TYPED_LAKKHANGYAO"
        KINDS "TYPED_KINDS"
    enum:
        KEEPING_PAIR_COUNT
        FIRST_KANA
        KANA_COUNT
    const uint64_t* KEEPING_PAIRS           # left << 32 | right, sorted
    const uint16_t* VOICED_KANA             # by kana; 0 if it takes no such mark
    const uint16_t* SEMI_VOICED_KANA
    uint32_t kind_of "leantok_typed_kind"(uint32_t code_point)
    uint32_t usual_form "leantok_usual_form"(uint32_t code_point)

cdef enum:
    LOOKAHEAD = 256     # characters past a pause that may have had a say in it
    MAX_MARKS = 4       # how far back a Thai mark looks for its place
    FULL_STOP = 0x3002
    VOICING_MARK = 0x3099   # it and the semi-voicing mark come twice, combining and then spacing

cdef enum:  # Thai
    RU = 0x0E24
    LU = 0x0E26
    LETTER_AA = 0x0E32
    LETTER_AM = 0x0E33
    LETTER_AE = 0x0E41

cdef enum:  # a Hangul syllable is numbered by its initial, its vowel and its final, of which 0 is none
    FIRST_INITIAL = 0x1100
    FIRST_VOWEL = 0x1161
    BEFORE_FINALS = 0x11A7
    FIRST_SYLLABLE = 0xAC00
    INITIALS = 19
    VOWELS = 21
    FINALS = 28

OPTIONAL_RULES = {"narrow": 1 << WIDE, "simplified": 1 << TRADITIONAL | 1 << AMBIGUOUS}


cdef struct Rules:
    uint32_t replaced           # the set of kinds that give way to their usual form
    uint32_t suspect[KINDS]     # by kind: the set of kinds that, after it, may not be the usual spelling


cdef struct Copy:
    uint32_t* characters
    Py_ssize_t* origins     # for each character and for the end, its offset in the text
    Py_ssize_t length


cdef class SpellingEngine(Engine):
    """`inner` on the usual spelling. `rules` names those of "narrow" and "simplified" that its dictionary wants.

    It may cut inside a grapheme cluster, as `inner` may: a `RepairEngine` belongs around it.
    """

    cdef Engine inner
    cdef Rules rules

    def __cinit__(self, Engine inner not None, rules=()):
        self.inner = inner
        self.needs_gil = inner.needs_gil
        self.rules = rules_named(rules)

    cdef Py_ssize_t cut_some(self, Text text, Workspace* work) except -1 nogil:
        cdef Py_ssize_t first_token = token_count(work), first_payload = payload_count(work)
        cdef Py_ssize_t stop = min(text.length, <Py_ssize_t>STRIDE)
        if is_usual(&self.rules, subtext(text, 0, stop)):
            stop = self.inner.cut_next(text, 0, text.length, work)
            # Only now is it known how far a long text was read.
            if text.length <= STRIDE or is_usual(&self.rules, subtext(text, 0, min(stop + LOOKAHEAD, text.length))):
                return stop
            keep_tokens(work, first_token)
            work.payloads.size = first_payload * sizeof(Payload)
        stop = next_pause(text, stop)
        self.cut_copy(subtext(text, 0, stop), work)
        return stop

    cdef int cut_copy(self, Text text, Workspace* work) except -1 nogil:
        cdef Py_ssize_t first_token = token_count(work), first_payload = payload_count(work)
        cdef Copy copy = Copy(NULL, NULL, 0)
        try:
            respell(&self.rules, text, &copy)
            self.inner.cut(Text(copy.characters, copy.length, sizeof(uint32_t)), 0, copy.length, work)
            map_ends_back(&copy, text, work, first_token)
            map_payloads_back(&copy, text, work, first_payload)
        finally:
            release_copy(&copy)
        return 0


def usual_spelling(text, rules=()):
    """`text` as a `SpellingEngine` with these `rules` shows it to its inner engine."""
    cdef Rules chosen = rules_named(rules)
    cdef Copy copy = Copy(NULL, NULL, 0)
    if is_usual(&chosen, view(text)):
        return text
    try:
        respell(&chosen, view(text), &copy)
        return PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, copy.characters, copy.length)
    finally:
        release_copy(&copy)


def with_usual_spellings(entries, rules=()):
    """`entries`, each followed by its like in the usual spelling, where that differs: the inner engine needs both."""
    cdef list both = []
    for entry in entries:
        both.append(entry)
        usual = usual_spelling(entry.surface, rules)
        if usual != entry.surface:
            both.append(Entry(usual, *entry.fields()[1:]))
    return both


def has_traditional(str characters not None):
    """Whether any of `characters` is one that only traditional Chinese has."""
    cdef Py_UCS4 character
    for character in characters:
        if kind_of(character) == TRADITIONAL:
            return True
    return False


cdef Rules rules_named(names) except *:
    cdef Rules rules
    cdef int kind
    rules.replaced = 1 << VARIANT
    for name in names:
        rules.replaced |= OPTIONAL_RULES[name]
    for kind in range(KINDS):
        rules.suspect[kind] = rules.replaced | 1 << INVISIBLE | 1 << VOICING | 1 << JAMO | 1 << LAKKHANGYAO
    for kind in range(SARA_E, KINDS):
        rules.suspect[kind] |= 1 << kind  # doubled
    rules.suspect[<int>TONE] |= 1 << VOWEL_MARK
    rules.suspect[<int>NIKHAHIT] |= 1 << TONE | 1 << SARA_AA | 1 << SARA_AM
    for kind in range(SARA_A, SARA_AM + 1):
        rules.suspect[kind] |= 1 << TONE
    return rules


cdef bint is_usual(const Rules* rules, Text text) noexcept nogil:
    """True if `respell` would change nothing. It may be False even so."""
    if text.kind == 1:
        return has_no_suspect(rules, <const uint8_t*>text.data, text.length)
    if text.kind == 2:
        return has_no_suspect(rules, <const uint16_t*>text.data, text.length)
    return has_no_suspect(rules, <const uint32_t*>text.data, text.length)


cdef inline bint has_no_suspect(const Rules* rules, const char_t* text, Py_ssize_t length) noexcept nogil:
    cdef uint32_t kind, found = 0, suspect = rules.suspect[<int>USUAL]
    cdef Py_ssize_t i
    for i in range(length):
        kind = kind_of(text[i])
        found |= suspect & (1U << kind)
        suspect = rules.suspect[kind]
    return found == 0


cdef Py_ssize_t next_pause(Text text, Py_ssize_t start) noexcept nogil:
    """The first place from `start` on that follows whitespace or a full stop; failing that, a stride further."""
    cdef Py_ssize_t i, stop = min(start + STRIDE, text.length)
    for i in range(start, stop):
        if char_at(text, i - 1) == FULL_STOP or (role_at(text, i - 1) == SPACE and role_at(text, i) != SPACE):
            return i
    return stop


cdef int respell(const Rules* rules, Text text, Copy* copy) except -1 nogil:
    """Fill the empty `copy`, which is the caller's to release."""
    cdef uint32_t character
    cdef Py_ssize_t i
    copy.characters = <uint32_t*>allocate(text.length, sizeof(uint32_t))
    copy.origins = <Py_ssize_t*>allocate(text.length + 1, sizeof(Py_ssize_t))
    for i in range(text.length):
        character = char_at(text, i)
        copy.origins[copy.length] = i
        if kind_of(character) != USUAL:
            character = replacement_at(rules, text, i)
            if copy.length and absorb(copy, character):
                continue
        copy.characters[copy.length] = character
        copy.length += 1
    copy.origins[copy.length] = text.length
    return 0


cdef void release_copy(Copy* copy) noexcept nogil:
    free(copy.characters)
    free(copy.origins)


cdef inline uint32_t replacement(const Rules* rules, uint32_t character) noexcept nogil:
    """What `character` stands for wherever it is."""
    if kind_of(character) == VARIANT:
        character = usual_form(character)  # which may be traditional in turn
    cdef uint32_t kind = kind_of(character)
    return usual_form(character) if rules.replaced & (1U << kind) and kind != AMBIGUOUS else character


cdef inline uint32_t replacement_at(const Rules* rules, Text text, Py_ssize_t i) noexcept nogil:
    """What `text[i]` stands for beside its neighbours."""
    cdef uint32_t character = replacement(rules, char_at(text, i))
    if kind_of(character) != AMBIGUOUS or not rules.replaced & (1 << AMBIGUOUS):
        return character
    if i > 0 and is_keeping_pair(replacement(rules, char_at(text, i - 1)), character):
        return character
    if i + 1 < text.length and is_keeping_pair(character, replacement(rules, char_at(text, i + 1))):
        return character
    return usual_form(character)


cdef bint is_keeping_pair(uint64_t left, uint64_t right) noexcept nogil:
    cdef uint64_t pair = left << 32 | right
    return search(KEEPING_PAIRS, KEEPING_PAIR_COUNT, pair) >= 0


cdef inline bint absorb(Copy* copy, uint32_t character) noexcept nogil:
    """Work `character` into the end of `copy`, which is not empty, or return False if it simply comes next."""
    cdef uint32_t kind = kind_of(character), composed
    cdef uint32_t* last = copy.characters + copy.length - 1
    if kind < INVISIBLE:
        return False
    if kind == INVISIBLE:  # elsewhere it has a meaning: in an emoji, or in the spelling of Persian and Hindi
        return role_of(last[0]) >= LATIN
    if kind == VOWEL_MARK or kind == TONE:
        return place_thai_mark(copy, character)
    if kind == LAKKHANGYAO and last[0] != RU and last[0] != LU:  # it only looks like sara aa
        return absorb(copy, LETTER_AA) or insert(copy, copy.length, LETTER_AA)
    if kind == VOICING:
        composed = voiced(last[0], character)
    elif kind == JAMO:
        composed = with_jamo(last[0], character)
    else:
        composed = thai_pair(last[0], character)
    if composed:
        last[0] = composed
    return composed != 0


cdef inline uint32_t voiced(uint32_t kana, uint32_t mark) noexcept nogil:
    """The kana that the two make, or 0."""
    if kana - FIRST_KANA >= KANA_COUNT:
        return 0
    return SEMI_VOICED_KANA[kana - FIRST_KANA] if (mark - VOICING_MARK) % 2 else VOICED_KANA[kana - FIRST_KANA]


cdef inline uint32_t with_jamo(uint32_t before, uint32_t jamo) noexcept nogil:
    """The syllable that the two make, or 0."""
    cdef uint32_t initial = before - FIRST_INITIAL, syllable = before - FIRST_SYLLABLE
    if jamo < BEFORE_FINALS:
        return FIRST_SYLLABLE + (initial * VOWELS + jamo - FIRST_VOWEL) * FINALS if initial < INITIALS else 0
    return before + jamo - BEFORE_FINALS if syllable < INITIALS * VOWELS * FINALS and syllable % FINALS == 0 else 0


cdef inline uint32_t thai_pair(uint32_t before, uint32_t vowel) noexcept nogil:
    """The one vowel that the two are meant as, or 0."""
    cdef uint32_t kind = kind_of(vowel)
    if kind_of(before) == NIKHAHIT and (kind == SARA_AA or kind == SARA_AM):
        return LETTER_AM
    if before != vowel:
        return 0
    return LETTER_AE if kind == SARA_E else vowel


cdef bint place_thai_mark(Copy* copy, uint32_t mark) noexcept nogil:
    """The order is vowel mark, tone, following vowel. A mark that is there already is dropped."""
    cdef uint32_t comes_later = 1 << NIKHAHIT | 1 << SARA_A | 1 << SARA_AA | 1 << SARA_AM
    cdef Py_ssize_t place = copy.length
    if kind_of(mark) == VOWEL_MARK:
        comes_later = 1 << TONE
    while place > max(1, copy.length - MAX_MARKS) and comes_later & (1U << kind_of(copy.characters[place - 1])):
        place -= 1
    if copy.characters[place - 1] == mark or kind_of(copy.characters[place - 1]) == kind_of(mark) == TONE:
        copy.characters[place - 1] = mark  # of two tones, the second is the correction
        return True
    return insert(copy, place, mark)


cdef bint insert(Copy* copy, Py_ssize_t place, uint32_t character) noexcept nogil:
    """Return True. The origins stay where they are, so that they go on rising."""
    memmove(copy.characters + place + 1, copy.characters + place, (copy.length - place) * sizeof(uint32_t))
    copy.characters[place] = character
    copy.length += 1
    return True


cdef inline Py_ssize_t visible_end(const Copy* copy, Text text, Py_ssize_t end) noexcept nogil:
    """Where in `text` a token ends that ends at `end` in the copy, less the zero-width spaces that follow it."""
    cdef Py_ssize_t offset = copy.origins[end]
    while offset > copy.origins[end - 1] + 1 and break_class(char_at(text, offset - 1)) == CONTROL:
        offset -= 1
    return offset


cdef int map_ends_back(const Copy* copy, Text text, Workspace* work, Py_ssize_t first) except -1 nogil:
    """What was dropped stays with the token before it, but zero-width spaces between two tokens make a third."""
    cdef Py_ssize_t i, end, count = token_count(work) - first
    # The old ends move up by their count, so that writing up to two for each never overtakes reading them.
    reserve(&work.ends, (count + 1) * sizeof(Py_ssize_t))
    cdef Py_ssize_t* old_ends = token_ends(work) + first + count
    memmove(old_ends, token_ends(work) + first, count * sizeof(Py_ssize_t))
    keep_tokens(work, first)
    for i in range(count):
        end = old_ends[i]
        if visible_end(copy, text, end) < copy.origins[end]:
            emit(work, visible_end(copy, text, end))
        emit(work, copy.origins[end])
    return 0


cdef void map_payloads_back(const Copy* copy, Text text, Workspace* work, Py_ssize_t first) noexcept nogil:
    cdef Payload* payload
    cdef Py_ssize_t i
    for i in range(first, payload_count(work)):
        payload = payloads(work) + i
        payload.start = copy.origins[payload.start]
        payload.end = visible_end(copy, text, payload.end)
