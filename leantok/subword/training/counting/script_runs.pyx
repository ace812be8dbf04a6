"""Unicode scripts, and the places where SentencePiece lets no token cross: before a space, and between scripts."""

from cpython.array cimport array
from libc.stdint cimport int64_t, uint8_t, uint32_t

from leantok._native.buffer cimport Buffer, append, release
from leantok._native.text cimport read_utf8
from leantok._native.unicode cimport is_letter, is_mark

cdef extern from "scripts.h" nogil:
    enum:
        SCRIPT_INHERITED
        SCRIPT_HAN
        SCRIPT_HIRAGANA
        SCRIPT_KATAKANA
    const char* SCRIPT_NAMES
    int script "leantok_script"(uint32_t code_point)

cdef enum:
    ANY_SCRIPT = -1         # of a run that any character may join
    CLOSED = -2             # of one that none may
    SPACE = 0x20
    MARK = 0x2581           # SentencePiece's space
    LONG_VOWEL = 0x30FC     # of kana, though its script is Common
    FULL_WIDTH_ZERO = 0xFF10

SCRIPTS = tuple(SCRIPT_NAMES.decode().split())


cdef struct Rules:  # sentencepiece's options of these names
    bint split_by_unicode_script
    bint split_by_number
    bint split_digits


def script_of(uint32_t code_point):
    """Its name in SCRIPTS; "unknown" for a code point that is not assigned."""
    return SCRIPTS[script(code_point)]


def is_letter_or_mark(uint32_t code_point):
    return is_letter(code_point) or is_mark(code_point)


def combining_marks():
    """All of them, in order."""
    cdef uint32_t code_point
    return [chr(code_point) for code_point in range(0x110000) if is_mark(code_point)]


cdef inline bint is_digit(uint32_t character) noexcept nogil:
    return c"0" <= character <= c"9" or FULL_WIDTH_ZERO <= character <= FULL_WIDTH_ZERO + 9


cdef inline int script_in_run(uint32_t character, int run, Rules rules) noexcept nogil:
    """The script that `character` counts as, after a run of the script `run`. Japanese counts as one."""
    cdef int own = script(character)
    if is_digit(character) and rules.split_digits:
        return CLOSED
    if not rules.split_by_unicode_script or (is_digit(character) and not rules.split_by_number):
        return ANY_SCRIPT
    if own == SCRIPT_INHERITED:
        return ANY_SCRIPT if run == CLOSED else run
    if own == SCRIPT_HIRAGANA or own == SCRIPT_KATAKANA or character == LONG_VOWEL:
        return SCRIPT_HAN
    return own


cdef int cut_chunk(const uint8_t* text, int64_t at, int64_t stop, Rules rules, Buffer* ends) except -1 nogil:
    cdef int own, run = ANY_SCRIPT
    cdef int64_t start = at
    cdef uint32_t character
    cdef int size
    cdef bint begins
    while at < stop:
        size = read_utf8(text + at, &character)
        if character == SPACE or character == MARK:
            own = ANY_SCRIPT
            begins = True
        else:
            own = script_in_run(character, run, rules)
            begins = own == CLOSED or run == CLOSED or (own != run and own != ANY_SCRIPT and run != ANY_SCRIPT)
        if begins and at > start:
            append(ends, &at, sizeof(at))
        run = own
        at += size
    return append(ends, &stop, sizeof(stop))


def run_ends(bytes data not None, array ends not None, bint split_by_unicode_script=True, bint split_by_number=True,
             bint split_digits=False):
    """The end of each run in the chunks of UTF-8 that end at `ends`. A space begins a run, of whatever follows it."""
    cdef const uint8_t* text = data
    cdef Rules rules = Rules(split_by_unicode_script, split_by_number, split_digits)
    cdef Buffer found = Buffer(NULL, 0, 0)
    cdef Py_ssize_t i, count = len(ends)
    cdef int64_t start = 0
    try:
        with nogil:
            for i in range(count):
                cut_chunk(text, start, ends.data.as_longlongs[i], rules, &found)
                start = ends.data.as_longlongs[i]
        return array("q", found.data[:found.size] if found.size else b"")
    finally:
        release(&found)
