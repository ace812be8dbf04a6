"""The patterns of GPT-2 and GPT-4, and their variants."""

from libc.stdint cimport uint8_t, uint32_t

from leantok._native.bits cimport take_lowest
from leantok._native.bitset cimport has_bit, set_bit
from leantok.subword.steps.splitters.scanners.characters cimport (
    CASELESS, LETTER, MARK, NEWLINE, NUMBER, OTHER, SPACE, Cursor, after, all_but_last_space, class_at, code_point_at,
    plain_class, skip, skip_contraction, skip_digits, skip_line_ends, skip_one_space, space_end,
)
from leantok.subword.steps.splitters.scanners.scanner cimport Scanner
from leantok.subword.steps.splitters.scanners.windows cimport (
    Findings, Mask, Window, all_but, bit, byte_after, byte_before, find_chunks, look_up_unknown, possible_contractions,
    run_starts, symbol_starts,
)


cdef class Gpt(Scanner):
    """Combining marks count as symbols. With `marks` all count as letters, and otherwise those that are `chosen`."""

    cdef int letters, symbols  # sets of classes
    cdef bytearray chosen_set  # a bit for each code point below `chosen_end`
    cdef const uint8_t* chosen
    cdef uint32_t chosen_end

    def __init__(self, *, bint marks=False, str chosen=""):
        self.letters = LETTER | MARK if marks else LETTER
        self.steady_classes = self.letters
        self.symbols = OTHER if marks else OTHER | MARK
        self.chosen_end = ord(max(chosen)) + 1 if chosen else 0
        self.chosen_set = bytearray(self.chosen_end // 8 + 1)
        self.chosen = self.chosen_set
        for mark in chosen:
            set_bit(self.chosen_set, ord(mark))

    cdef bint always_apart(self, Cursor left, Cursor right, Cursor stop) noexcept nogil:
        if class_of(self, left, stop) & LETTER and class_of(self, right, stop) & self.symbols & MARK:
            return True
        return Scanner.always_apart(self, left, right, stop)


cdef inline bint is_chosen(Gpt scanner, Cursor mark) noexcept nogil:
    cdef uint32_t code_point = code_point_at(mark)
    return code_point < scanner.chosen_end and has_bit(scanner.chosen, code_point)


cdef inline int class_of(Gpt scanner, Cursor at, Cursor stop) noexcept nogil:
    cdef int found = class_at(plain_class, at, stop)
    return CASELESS if found == MARK and is_chosen(scanner, at) else found


cdef inline Cursor skip_run(Gpt scanner, int classes, Cursor at, Cursor stop) noexcept nogil:
    """`[classes]*`"""
    if not scanner.chosen_end:
        return skip(plain_class, classes, at, stop)
    while class_of(scanner, at, stop) & classes:
        at = after(at)
    return at


cdef inline Mask find_letters(Gpt scanner, Cursor text, const Window* window) noexcept nogil:
    cdef Mask letters = window.upper | window.lower | window.caseless | (window.mark if scanner.letters & MARK else 0)
    cdef Mask marks = window.mark if scanner.chosen_end else 0
    cdef size_t index
    while marks:
        index = take_lowest(&marks)
        letters |= bit(index) * is_chosen(scanner, text + index)
    return letters


cdef class Gpt2(Gpt):
    r"""`contraction| ?letters+| ?\p{N}+| ?symbols+|\s+(?!\S)|\s+`"""

    cdef Cursor chunk_end(self, Cursor at, Cursor stop) noexcept nogil:
        cdef Cursor end = skip_contraction(at, stop, False)
        if end > at:
            return end
        cdef Cursor body = skip_one_space(at)
        cdef int first = class_of(self, body, stop)
        if first & self.letters:
            return skip_run(self, self.letters, body, stop)
        if first & ~SPACE:
            return skip_run(self, NUMBER if first == NUMBER else self.symbols, body, stop)
        end = skip(plain_class, SPACE, at, stop)
        return end if end == stop else all_but_last_space(at, end)

    cdef Findings find_starts(self, Cursor text, Window* window) noexcept nogil:
        cdef Mask wide = look_up_unknown(text, window)
        cdef Mask letters = find_letters(self, text, window)
        cdef Mask symbols = all_but(window, letters)
        cdef Mask white = window.blank | window.newline
        cdef Mask words = run_starts(window, letters) | (window.digit & ~byte_after(window.digit))
        cdef Mask inner_white = byte_after(white) & byte_before(white)
        cdef Mask starts = (words & ~byte_after(window.space)) | symbol_starts(window, symbols) | (white & ~inner_white)
        return Findings(starts, wide | byte_after(possible_contractions(window, letters, symbols)))


cdef class Gpt4(Gpt):
    r"""`(?i:contraction)|[^\r\n\p{L}\p{N}]?letters+|\p{N}{1,digits}| ?symbols+[\r\n]*|\s*[\r\n]|\s+(?!\S)|\s+`

    With `final_space`, white space that ends the text is one chunk, as in cl100k.
    """

    cdef int digits
    cdef bint final_space

    def __init__(self, *, int digits, bint marks=False, str chosen="", bint final_space=False):
        super().__init__(marks=marks, chosen=chosen)
        self.digits = digits
        self.final_space = final_space

    cdef Cursor chunk_end(self, Cursor at, Cursor stop) noexcept nogil:
        cdef Cursor end = skip_contraction(at, stop, True)
        if end > at:
            return end

        cdef int first = class_of(self, at, stop)
        if first == NUMBER:
            return skip_digits(self.digits, at, stop)

        cdef Cursor body = at if first & (self.letters | NEWLINE) else after(at)
        end = skip_run(self, self.letters, body, stop)
        if end > body:
            return end

        body = skip_one_space(at)
        end = skip_run(self, self.symbols, body, stop)
        if end > body:
            return skip_line_ends(end, stop)

        end = skip(plain_class, SPACE, at, stop)
        return end if end == stop and self.final_space else space_end(at, end, end == stop)

    cdef Findings find_starts(self, Cursor text, Window* window) noexcept nogil:
        cdef Mask wide = look_up_unknown(text, window)
        cdef Mask letters = find_letters(self, text, window)
        cdef Mask symbols = all_but(window, letters)
        cdef Findings found = find_chunks(window, letters, symbols, self.digits)
        found.doubts |= wide | byte_after(possible_contractions(window, letters, symbols))
        return found
