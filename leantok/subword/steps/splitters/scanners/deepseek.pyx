r"""DeepSeek V3's three splits, in one pass.

The first takes out numbers, and the second runs of Han and kana. The third then works inside each piece:

    ascii_symbol[A-Za-z]+|[^\r\n\p{L}\p{P}\p{S}]?[\p{L}\p{M}]+| ?[\p{P}\p{S}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+

It matches no control or unassigned character by itself, so a run of those is a chunk.
"""

from libc.stdint cimport uint8_t, uint32_t

from leantok._native.bits cimport take_lowest
from leantok._native.unicode cimport Co, category
from leantok.subword.steps.splitters.scanners.characters cimport (
    ASCII_SMALL, BLANK, CASELESS, LETTER, MARK, NUMBER, OTHER, SPACE, Cursor, after, before,
    class_at, code_point_at, skip, skip_digits, skip_line_ends, skip_one_space, space_end, split_class,
)
from leantok.subword.steps.splitters.scanners.scanner cimport Scanner
from leantok.subword.steps.splitters.scanners.windows cimport (
    AsciiSet, Findings, Mask, Window, add_ascii, all_but, bit, byte_after, byte_before, character_after, digit_starts,
    end_of_runs, find_ascii, find_spaces, look_up_unknown, run_starts, symbol_starts,
)

cdef enum:
    WORD = 1 << 8     # a letter or a mark
    SYMBOL = 1 << 9   # punctuation too
    CONTROL = 1 << 10
    IN_CJK = 3        # a class that is shifted by this is that of a character which the second split takes
    CJK = (WORD | SYMBOL | CONTROL) << IN_CJK
    DIGITS = 3


cdef inline bint is_cjk(uint32_t code_point) noexcept nogil:
    return 0x4E00 <= code_point <= 0x9FA5 or 0x3040 <= code_point <= 0x30FF


cdef inline int classify(uint32_t code_point) noexcept nogil:
    cdef int found = split_class(code_point)
    if found & (LETTER | MARK):
        found = WORD
    elif found == OTHER:
        found = CONTROL if category(code_point) <= Co else SYMBOL
    return found << IN_CJK if is_cjk(code_point) else found


cdef inline bint is_ascii_letter(uint8_t byte) noexcept nogil:
    return c"a" <= (byte | ASCII_SMALL) <= c"z"


cdef inline Cursor control_end(int control, int word, Cursor at, Cursor stop) noexcept nogil:
    """A run of controls, but for the last if a word takes that as its prefix. Then, if there is only one, the word."""
    cdef Cursor end = skip(classify, control, at, stop)
    if class_at(classify, end, stop) != word:
        return end
    return before(end) if before(end) > at else skip(classify, word, end, stop)


cdef class DeepSeek(Scanner):
    cdef AsciiSet controls

    def __init__(self):
        self.steady_classes = CASELESS
        add_ascii(&self.controls, bytes([byte for byte in range(0x80) if classify(byte) == CONTROL]))

    cdef Cursor chunk_end(self, Cursor at, Cursor stop) noexcept nogil:
        cdef int first = class_at(classify, at, stop)
        if first == NUMBER:
            return skip_digits(DIGITS, at, stop)
        if first == CONTROL:
            return control_end(CONTROL, WORD, at, stop)
        if first == CONTROL << IN_CJK:
            return control_end(first, WORD << IN_CJK, at, stop)
        if first & (WORD | CJK):
            return skip(classify, first, at, stop)

        cdef Cursor end = after(at)
        if first == SYMBOL and end == at + 1 and end < stop and is_ascii_letter(end[0]):
            while end < stop and is_ascii_letter(end[0]):
                end += 1
            return end
        if first == BLANK and class_at(classify, end, stop) == WORD:
            return skip(classify, WORD, end, stop)

        cdef Cursor body = skip_one_space(at)
        end = skip(classify, SYMBOL, body, stop)
        if end > body:
            return skip_line_ends(end, stop)

        end = skip(classify, SPACE, at, stop)
        return space_end(at, end, end == stop or class_at(classify, end, stop) & (NUMBER | CJK))

    cdef Findings find_starts(self, Cursor text, Window* window) noexcept nogil:
        cdef Mask odd = look_up_unknown(text, window) | find_ascii(self.level, text, &self.controls)
        cdef Mask cjk = window.han, rest = window.unknown
        cdef size_t index
        cdef int found_class
        while rest:
            index = take_lowest(&rest)
            found_class = classify(code_point_at(text + index))
            cjk |= bit(index) * (found_class == WORD << IN_CJK)
            odd |= bit(index) * ((found_class & (CONTROL | (CONTROL | SYMBOL) << IN_CJK)) != 0)

        cdef Mask letters = (window.upper | window.lower | window.caseless | window.mark) & ~cjk
        cdef Mask symbols = all_but(window, letters | cjk)
        cdef Mask openers = symbol_starts(window, symbols)

        # An ASCII symbol that begins a chunk takes the ASCII letters after it, and any other letter begins the next.
        cdef Mask ascii_letters = (window.upper | window.lower) & ~window.unknown
        cdef Mask taken = byte_after(openers) & ascii_letters
        cdef Mask words = run_starts(window, letters) & ~(byte_after(window.blank) | taken)
        words |= letters & end_of_runs(taken, ascii_letters)

        cdef Findings found = find_spaces(window, character_after(window, symbols), window.digit | cjk)
        found.starts |= words | openers | run_starts(window, cjk) | digit_starts(window, DIGITS)
        found.doubts |= odd | byte_before(odd)  # a blank's chunk depends on the character after it
        return found

    cdef bint always_apart(self, Cursor left, Cursor right, Cursor stop) noexcept nogil:
        cdef int first = class_at(classify, left, stop), second = class_at(classify, right, stop)
        if first == second:
            return False
        if first & (NUMBER | WORD | (WORD | SYMBOL) << IN_CJK) or second == NUMBER:
            return True
        if (first & CJK != 0) != (second & CJK != 0):
            return True
        return not first & SPACE and second == BLANK
