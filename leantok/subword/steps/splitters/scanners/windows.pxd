# What the scanners share for reading a window of 64 bytes at once. It is inline because each is a few instructions.
#
# A Mask has a bit for each byte, the first byte's lowest. A character is marked at its first byte.

from libc.stdint cimport uint8_t, uint64_t

from leantok._native.bits cimport take_lowest
from leantok._native.simd.dispatch cimport SimdLevel
from leantok.subword.steps.splitters.scanners.characters cimport (
    BLANK, CASELESS, LOWER, MARK, NUMBER, OTHER, UPPER, Cursor, code_point_at, split_class,
)

ctypedef uint64_t Mask

cdef extern from "leantok/_native/simd/window.h" nogil:
    enum:
        WINDOW_SIZE
        WINDOW_READS
    ctypedef struct Window:
        Mask upper, lower, caseless, mark, digit, blank, newline, han, space, apostrophe, slash, continuation, unknown
    ctypedef struct AsciiSet:
        uint8_t rows[16]
    bint has_windows(SimdLevel level)
    void classify_window(SimdLevel level, Cursor text, Window* window)
    Mask find_ascii(SimdLevel level, Cursor text, const AsciiSet* characters)
    int write_offsets(SimdLevel level, Mask bits, Py_ssize_t base, Py_ssize_t* out)


cdef struct Findings:  # of a window that begins where a chunk does
    Mask starts  # of chunks; right only below the lowest doubt
    Mask doubts  # places that need more context than the masks give


cdef inline void add_ascii(AsciiSet* characters, bytes added) noexcept:
    cdef uint8_t character
    for character in added:
        characters.rows[character % 16] |= 1 << (character // 16)


cdef inline Mask bit(size_t index) noexcept nogil:
    return <Mask>1 << index


cdef inline Mask byte_after(Mask places) noexcept nogil:
    return places << 1


cdef inline Mask byte_before(Mask places) noexcept nogil:
    return places >> 1


cdef inline Mask end_of_runs(Mask firsts, Mask runs) noexcept nogil:
    """The first place, at or past each of `firsts`, that is not in `runs`. Adding carries each bit through its run."""
    return (firsts + runs) & ~runs


cdef inline Mask character_after(const Window* window, Mask characters) noexcept nogil:
    return end_of_runs(byte_after(characters), window.continuation)


cdef inline Mask run_starts(const Window* window, Mask characters) noexcept nogil:
    """Those of `characters` that do not follow another of them."""
    return characters & ~character_after(window, characters)


cdef inline Mask look_up_unknown(Cursor text, Window* window) noexcept nogil:
    """Classify what SIMD left. Returns the numbers and spaces among them, since the rules take those for one byte."""
    cdef Mask rest = window.unknown, wide = 0, place
    cdef size_t index
    cdef int found
    while rest:
        index = take_lowest(&rest)
        place = bit(index)
        found = split_class(code_point_at(text + index))
        window.caseless |= place * (found == CASELESS)  # a product, since a branch on the class would be a guess
        window.mark |= place * (found == MARK)
        if not found & (CASELESS | MARK | OTHER):
            window.upper |= place * (found == UPPER)
            window.lower |= place * (found == LOWER)
            window.blank |= place * (found == BLANK)
            wide |= place * (found == BLANK or found == NUMBER)
    return wide


cdef inline Mask all_but(const Window* window, Mask letters) noexcept nogil:
    r"""`[^\s\p{N}letters]`"""
    return ~(letters | window.digit | window.blank | window.newline | window.continuation)


cdef inline Mask symbol_starts(const Window* window, Mask symbols) noexcept nogil:
    """Where ` ?[symbols]+` begins with a symbol. Where it begins with its space, the rules for spaces find it."""
    return run_starts(window, symbols) & ~byte_after(window.space)


cdef inline Mask digit_starts(const Window* window, int most) noexcept nogil:
    r"""Where `\p{N}{1,most}` begins: at the start of each number, and at every `most` digits from there."""
    cdef Mask starts = 0, groups = window.digit & ~byte_after(window.digit)
    while groups:
        starts |= groups
        for _ in range(most):
            groups = byte_after(groups) & window.digit
    return starts


cdef inline Findings find_spaces(const Window* window, Mask after_symbol, Mask like_the_end) noexcept nogil:
    r"""Where `\s*[\r\n]|\s+(?!\S)|\s` begins. To white space before it, `like_the_end` is as the end of the text."""
    cdef Mask white = window.blank | window.newline
    # A symbol keeps the line ends after it. Adding 1 at the start of such a run of them clears the run.
    cdef Mask free_newlines = window.newline & (window.newline + (window.newline & after_symbol))
    cdef Mask free = window.blank | free_newlines
    cdef Mask last_blanks = window.blank & ~byte_before(white | like_the_end)
    cdef Mask indentation = window.blank & byte_after(free_newlines)  # a later line end may take it too
    return Findings((free & ~byte_after(free)) | last_blanks, indentation)


cdef inline Findings find_chunks(const Window* window, Mask letters, Mask symbols, int digits) noexcept nogil:
    r"""What GPT-4's pattern and its heirs share: `[^\r\n\p{L}\p{N}]?letters+`, digits, symbols and spaces."""
    cdef Findings found = find_spaces(window, character_after(window, symbols), 0)
    cdef Mask openers = symbol_starts(window, symbols)
    cdef Mask after_prefix = byte_after(window.blank) | character_after(window, openers)
    found.starts |= openers | (run_starts(window, letters) & ~after_prefix) | digit_starts(window, digits)
    return found


cdef inline Mask possible_contractions(const Window* window, Mask letters, Mask symbols) noexcept nogil:
    """The apostrophes that would begin a chunk, and have a letter next."""
    return symbol_starts(window, symbols) & window.apostrophe & byte_before(letters)
