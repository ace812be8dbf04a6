"""Unicode's four normal forms, as `tokenizers` makes them: the same text, and the same origin for each character.

Most text is in the wanted form already, so a quick check runs ahead, and only the characters round a doubt are rebuilt.
"""

from libc.stdint cimport int32_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.stdlib cimport qsort

from leantok._native.bits cimport load64
from leantok._native.buffer cimport Buffer, append
from leantok._native.sorted_keys cimport search
from leantok._native.text cimport is_continuation, read_utf8, utf8_width, write_utf8
from leantok.subword.steps.passage cimport Passage, clear, copy, insert, replace, rewritten
from leantok.subword.steps.stage cimport Rewriter, Workspace

cdef extern from "normal_forms.h" nogil:
    enum:  # flags above the combining class
        NOT_COMPOSED  # NFC may change the character, or join it to the one before
        CANONICAL     # it has a canonical decomposition
        COMPATIBLE    # its compatibility decomposition is another
    enum:
        DECOMPOSITIONS
        COMPOSITIONS
    unsigned form_properties(uint32_t code_point)
    const uint32_t decomposition_keys[]  # twice the code point, plus 1 for compatibility
    const uint16_t decomposition_starts[]
    const uint32_t decomposition_parts[]
    const uint64_t composition_pairs[]
    const uint32_t composites[]

cdef enum:
    COMBINING_CLASS = 0xFF
    CODE_POINT_BITS = 21
    HAN_FIRST_LEAD = 0xE4  # U+4000 to U+9FFF, which no form changes
    HAN_LAST_LEAD = 0xE9
    SYLLABLE = 0xAC00  # Hangul: syllables are numbered by initial, vowel and final
    INITIAL = 0x1100
    VOWEL = 0x1161
    FINAL = 0x11A7
    INITIALS = 19
    VOWELS = 21
    FINALS = 28
    SYLLABLES = INITIALS * VOWELS * FINALS

cdef uint64_t BEYOND_ASCII = 0x8080808080808080ULL

# A form is the properties that matter to it.
cdef dict FORMS = {
    "nfc": COMBINING_CLASS | NOT_COMPOSED,
    "nfkc": COMBINING_CLASS | NOT_COMPOSED | COMPATIBLE,
    "nfd": COMBINING_CLASS | CANONICAL,
    "nfkd": COMBINING_CLASS | CANONICAL | COMPATIBLE,
}


cdef struct Letter:
    uint32_t code_point
    uint32_t combining
    Py_ssize_t order  # keeps the sort stable
    int32_t consumes  # characters of the original


cdef class NormalForm(Rewriter):
    """The step's action names the form. A character with none of the form's properties is stable: text is
    normalised apart before it and from it on.
    """

    cdef unsigned form

    def __init__(self, step):
        self.form = FORMS[step.action]

    cdef int rewrite(self, Passage* passage, Workspace* space) except -1 nogil:
        cdef const uint8_t* text = passage.text
        cdef Py_ssize_t start, stop, copied = 0, size = passage.size
        clear(&space.draft)
        while True:
            start = stop = first_doubt(self.form, text, copied, size)
            if start == size:
                break
            while start > copied and (is_continuation(text[start]) or not is_stable(self.form, text + start)):
                start -= 1
            while stop < size and not is_stable(self.form, text + stop):
                stop += utf8_width(text[stop])
            copy(&space.draft, passage[0], copied, start)
            rebuild(self.form, passage[0], start, stop, space)
            copied = stop
        if copied:
            copy(&space.draft, passage[0], copied, size)
            passage[0] = rewritten(&space.draft, passage[0])
        return 0

    def is_local(self, str left, str right):
        stretches = left, right[:1], right[1:]
        return all([any([not form_properties(ord(letter)) & self.form for letter in part]) for part in stretches])


cdef inline bint is_stable(unsigned form, const uint8_t* character) noexcept nogil:
    cdef uint32_t code_point
    read_utf8(character, &code_point)
    return not form_properties(code_point) & form


cdef Py_ssize_t first_doubt(unsigned form, const uint8_t* text, Py_ssize_t i, Py_ssize_t size) noexcept nogil:
    """The offset of the first character from `i` on that fails the quick check, or `size`."""
    cdef unsigned current, previous = 0
    cdef uint32_t code_point
    cdef int width
    while i < size:
        if text[i] < 0x80:
            i += 1
            while i + 8 <= size and not load64(text + i) & BEYOND_ASCII:
                i += 8
            previous = 0
        elif HAN_FIRST_LEAD <= text[i] <= HAN_LAST_LEAD:
            i += 3
            previous = 0
        else:
            width = read_utf8(text + i, &code_point)
            current = form_properties(code_point) & form
            # A flag, or 0 < current < previous. Thai's marks come at random, so this is one branch and not three.
            if (current > COMBINING_CLASS) | ((current != 0) & (current < previous)):
                return i
            i += width
            previous = current
    return size


cdef int rebuild(unsigned form, Passage passage, Py_ssize_t start, Py_ssize_t stop, Workspace* space) except -1 nogil:
    cdef Py_ssize_t i = start, origin = start
    cdef uint32_t code_point
    cdef uint8_t encoded[4]
    cdef int32_t _character
    cdef int width
    space.scratch.size = 0
    while i < stop:
        i += read_utf8(passage.text + i, &code_point)
        decompose(form, code_point, &space.scratch)
    cdef Letter* letters = <Letter*>space.scratch.data
    cdef Py_ssize_t count = space.scratch.size // sizeof(Letter)
    reorder(letters, count)
    if form & NOT_COMPOSED:
        count = compose(letters, count)
    for i in range(count):
        # A letter stands for the next character of the original, or, if it consumes none, for the one before.
        width = write_utf8(encoded, letters[i].code_point)
        if letters[i].consumes:
            insert(&space.draft, passage, origin, encoded, width)
        else:
            replace(&space.draft, passage, origin, encoded, width)
        for _character in range(letters[i].consumes):
            origin += utf8_width(passage.text[origin])
    return 0


cdef int decompose(unsigned form, uint32_t code_point, Buffer* letters) except -1 nogil:
    """Append the parts of a character."""
    cdef unsigned properties = form_properties(code_point)
    cdef bint compatible = (properties & form & COMPATIBLE) != 0
    cdef uint32_t syllable = code_point - SYLLABLE
    cdef Py_ssize_t i, found
    if syllable < SYLLABLES and form & CANONICAL:  # a composed form would only join the parts again
        add_letter(letters, INITIAL + syllable // (VOWELS * FINALS), True)
        add_letter(letters, VOWEL + syllable // FINALS % VOWELS, False)
        return add_letter(letters, FINAL + syllable % FINALS, False) if syllable % FINALS else 0
    if syllable < SYLLABLES or not (compatible or properties & CANONICAL):
        return add_letter(letters, code_point, True)
    found = search(<const uint32_t*>decomposition_keys, DECOMPOSITIONS, <uint32_t>(2 * code_point + compatible))
    for i in range(decomposition_starts[found], decomposition_starts[found + 1]):
        add_letter(letters, decomposition_parts[i], i == decomposition_starts[found])
    return 0


cdef inline int add_letter(Buffer* letters, uint32_t code_point, bint first_part) except -1 nogil:
    cdef Letter letter = Letter(code_point, form_properties(code_point) & COMBINING_CLASS, letters.size, first_part)
    return append(letters, &letter, sizeof(Letter))


cdef int by_class(const void* one, const void* other) noexcept nogil:
    cdef const Letter* a = <const Letter*>one
    cdef const Letter* b = <const Letter*>other
    if a.combining != b.combining:
        return -1 if a.combining < b.combining else 1
    return (a.order > b.order) - (a.order < b.order)


cdef void reorder(Letter* letters, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t i, run = 0
    for i in range(count + 1):
        if i == count or not letters[i].combining:
            if i - run > 1:
                qsort(letters + run, i - run, sizeof(Letter), by_class)
            run = i + 1


cdef uint32_t composite(uint32_t first, uint32_t second) noexcept nogil:
    """The character that two make, or 0."""
    if INITIAL <= first < INITIAL + INITIALS and VOWEL <= second < VOWEL + VOWELS:
        return SYLLABLE + ((first - INITIAL) * VOWELS + second - VOWEL) * FINALS
    if SYLLABLE <= first < SYLLABLE + SYLLABLES and FINAL < second < FINAL + FINALS:
        return first + second - FINAL if (first - SYLLABLE) % FINALS == 0 else 0
    cdef uint64_t pair = <uint64_t>first << CODE_POINT_BITS | second
    cdef Py_ssize_t found = search(<const uint64_t*>composition_pairs, COMPOSITIONS, pair)
    return 0 if found < 0 else composites[found]


cdef Py_ssize_t compose(Letter* letters, Py_ssize_t count) noexcept nogil:
    """Join each letter to the last starter, where it can and nothing blocks it. Returns how many are left."""
    cdef Py_ssize_t i, left = 0, starter = -1
    cdef uint32_t joined
    for i in range(count):
        if starter >= 0 and (starter == left - 1 or letters[left - 1].combining < letters[i].combining):
            joined = composite(letters[starter].code_point, letters[i].code_point)
            if joined:
                letters[starter].code_point = joined
                letters[starter].consumes += letters[i].consumes
                continue
        if not letters[i].combining:
            starter = left
        letters[left] = letters[i]
        left += 1
    return left
