"""Unicode's Normalization Form C, as `tokenizers` makes it: the same text, and the same origin for each character.

Nearly all text is in NFC already, so a quick check runs ahead, and only the characters round a doubt are rebuilt.
"""

from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport qsort

from leantok._native.bits cimport load64
from leantok._native.buffer cimport append, release
from leantok._native.text cimport is_continuation, read_utf8, write_utf8
from leantok.bpe.passage cimport DOCUMENT_START, clear, copy, insert, release_draft, rewritten

cdef extern from "nfc_tables.h" nogil:
    enum:
        NFC_DECOMPOSITIONS
        NFC_COMPOSITIONS
    unsigned nfc_class(uint32_t code_point)  # the combining class, plus UNSTABLE
    const uint32_t nfc_decomposable[]
    const uint32_t nfc_decompositions[]
    const uint64_t nfc_pairs[]
    const uint32_t nfc_composites[]

cdef enum:
    UNSTABLE = 256
    LONGEST = 4
    SYLLABLE = 0xAC00  # Hangul: syllables are numbered by initial, vowel and final
    INITIAL = 0x1100
    VOWEL = 0x1161
    FINAL = 0x11A7
    INITIALS = 19
    VOWELS = 21
    FINALS = 28

ctypedef fused key_t:
    uint32_t
    uint64_t


cdef struct Letter:
    uint32_t code_point
    uint32_t combining
    Py_ssize_t order  # keeps the sort stable
    int32_t consumes  # characters of the original


def to_nfc(bytes text not None):
    """The NFC of valid UTF-8."""
    cdef Passage passage = Passage(text, len(text), NULL, DOCUMENT_START)
    cdef Draft draft = Draft(Buffer(NULL, 0, 0), Buffer(NULL, 0, 0))
    cdef Buffer scratch = Buffer(NULL, 0, 0)
    try:
        normalize(&passage, &draft, &scratch)
        return passage.text[:passage.size]
    finally:
        release_draft(&draft)
        release(&scratch)


def is_boundary(uint32_t code_point):
    """Whether the text before this character and the text from it on are normalised apart."""
    return nfc_class(code_point) == 0


cdef int normalize(Passage* passage, Draft* draft, Buffer* scratch) except -1 nogil:
    cdef const uint8_t* text = passage.text
    cdef Py_ssize_t start, stop, copied = 0, size = passage.size
    cdef uint32_t code_point
    cdef int width
    clear(draft)
    while True:
        start = stop = first_doubt(text, copied, size)
        if start == size:
            break
        while start > copied and (is_continuation(text[start]) or class_at(text + start)):
            start -= 1
        while stop < size:
            width = read_utf8(text + stop, &code_point)
            if not nfc_class(code_point):
                break
            stop += width
        copy(draft, passage[0], copied, start)
        rebuild(passage[0], start, stop, draft, scratch)
        copied = stop
    if copied:
        copy(draft, passage[0], copied, size)
        passage[0] = rewritten(draft, passage[0])
    return 0


cdef inline unsigned class_at(const uint8_t* text) noexcept nogil:
    cdef uint32_t code_point
    read_utf8(text, &code_point)
    return nfc_class(code_point)


cdef Py_ssize_t first_doubt(const uint8_t* text, Py_ssize_t i, Py_ssize_t size) noexcept nogil:
    """The offset of the first character from `i` on that fails the quick check, or `size`."""
    cdef unsigned current, previous = 0
    cdef uint32_t code_point
    cdef int width
    while i < size:
        if text[i] < 0x80:
            i += 1
            while i + 8 <= size and not load64(text + i) & 0x8080808080808080ULL:
                i += 8
            previous = 0
        elif 0xE4 <= text[i] <= 0xE9:  # U+4000 to U+9FFF: Han
            i += 3
            previous = 0
        else:
            width = read_utf8(text + i, &code_point)
            current = nfc_class(code_point)
            if (current >= UNSTABLE) | ((current - 1 < previous - 1) & (previous != 0)):  # or out of order
                return i
            i += width
            previous = current
    return size


cdef int rebuild(Passage passage, Py_ssize_t start, Py_ssize_t stop, Draft* draft, Buffer* scratch) except -1 nogil:
    cdef Py_ssize_t i = start, origin = start
    cdef uint32_t code_point
    cdef uint8_t encoded[4]
    cdef int32_t _character
    scratch.size = 0
    while i < stop:
        i += read_utf8(passage.text + i, &code_point)
        decompose(code_point, scratch)
    cdef Letter* letters = <Letter*>scratch.data
    cdef Py_ssize_t count = scratch.size // sizeof(Letter)
    reorder(letters, count)
    for i in range(compose(letters, count)):
        # A letter stands for the next character of the original, or, if it consumes none, for the one before.
        insert(draft, passage, origin if letters[i].consumes else max(origin - 1, 0), encoded,
               write_utf8(encoded, letters[i].code_point))
        for _character in range(letters[i].consumes):
            origin += read_utf8(passage.text + origin, &code_point)
    return 0


cdef inline Py_ssize_t search(const key_t* keys, Py_ssize_t count, key_t key) noexcept nogil:
    cdef Py_ssize_t low = 0, high = count, middle
    while low < high:
        middle = (low + high) // 2
        if keys[middle] < key:
            low = middle + 1
        else:
            high = middle
    return low if low < count and keys[low] == key else -1


cdef int decompose(uint32_t code_point, Buffer* letters) except -1 nogil:
    """Append the parts of a character. A Hangul syllable stays whole, since its parts would only join again."""
    cdef Py_ssize_t i, found = search(<const uint32_t*>nfc_decomposable, NFC_DECOMPOSITIONS, code_point)
    cdef Letter letter
    for i in range(1 if found < 0 else LONGEST):
        if found >= 0:
            code_point = nfc_decompositions[LONGEST * found + i]
            if not code_point:
                break
        letter = Letter(code_point, nfc_class(code_point) % UNSTABLE, letters.size, i == 0)
        append(letters, &letter, sizeof(Letter))
    return 0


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
    if SYLLABLE <= first < SYLLABLE + INITIALS * VOWELS * FINALS and FINAL < second < FINAL + FINALS:
        return first + second - FINAL if (first - SYLLABLE) % FINALS == 0 else 0
    cdef Py_ssize_t found = search(<const uint64_t*>nfc_pairs, NFC_COMPOSITIONS, <uint64_t>first << 21 | second)
    return 0 if found < 0 else nfc_composites[found]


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
