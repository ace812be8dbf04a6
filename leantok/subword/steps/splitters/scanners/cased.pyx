"""The patterns in which a capital after a small letter begins a chunk: o200k's, Tekken's and Kimi's."""

from libc.stdint cimport uint32_t

from leantok._native.bits cimport take_lowest
from leantok.subword.steps.splitters.scanners.characters cimport (
    CASELESS, LETTER, LOWER, MARK, NEWLINE, NUMBER, OTHER, SPACE, UPPER, Classifier, Cursor, after, before, class_at,
    code_point_at, plain_class, skip, skip_contraction, skip_digits, skip_one_space, space_end, split_class,
)
from leantok.subword.steps.splitters.scanners.scanner cimport Scanner
from leantok.subword.steps.splitters.scanners.windows cimport (
    Findings, Mask, Window, all_but, bit, byte_after, character_after, find_chunks, look_up_unknown,
    possible_contractions, run_starts,
)

cdef extern from "han.h" nogil:
    bint is_han(uint32_t code_point)

cdef enum:
    CAPITALS = UPPER | CASELESS | MARK  # marks and caseless letters pass for both
    SMALLS = LOWER | CASELESS | MARK
    HAN = 1 << 8  # a class of Kimi's own


cdef class Cased(Scanner):
    r"""`[^\r\n\p{L}\p{N}]?(capitals*smalls+|capitals+smalls*)(?i:contraction)?`, then the rest as in GPT-4's.

    Without `contractions`, a word takes none. With `slashes`, symbols take `[\r\n/]*` after them.
    """

    cdef int digits
    cdef bint contractions, slashes

    def __init__(self, *, int digits, bint contractions, bint slashes):
        self.digits = digits
        self.contractions = contractions
        self.slashes = slashes
        self.steady_classes = LOWER

    cdef Cursor chunk_end(self, Cursor at, Cursor stop) noexcept nogil:
        return cased_chunk_end(self, plain_class, at, stop)

    cdef Findings find_starts(self, Cursor text, Window* window) noexcept nogil:
        cdef Mask wide = look_up_unknown(text, window)
        cdef Findings found = find_cased_starts(self, window, 0)
        found.doubts |= wide
        return found


cdef class Kimi(Cased):
    r"""`\p{Han}+`, then o200k's pattern with no Han in a word and no slash after symbols."""

    def __init__(self):
        super().__init__(digits=3, contractions=True, slashes=False)

    cdef Cursor chunk_end(self, Cursor at, Cursor stop) noexcept nogil:
        cdef Cursor end = skip(han_or_not, HAN, at, stop)
        return end if end > at else cased_chunk_end(self, class_with_han_apart, at, stop)

    cdef Findings find_starts(self, Cursor text, Window* window) noexcept nogil:
        cdef Mask doubts = look_up_unknown(text, window)
        cdef Mask han = window.han, rest = window.unknown
        cdef size_t index
        while rest:
            index = take_lowest(&rest)
            han |= bit(index) * is_han(code_point_at(text + index))
        doubts |= han & ~window.caseless  # Han's numerals, radicals and marks may belong to a run of their own class
        window.caseless &= ~han

        cdef Findings found = find_cased_starts(self, window, han)
        return Findings(found.starts | run_starts(window, han), found.doubts | doubts)

    cdef bint always_apart(self, Cursor left, Cursor right, Cursor stop) noexcept nogil:
        cdef bint both_han = is_han(code_point_at(left)) and is_han(code_point_at(right))
        return not both_han and Scanner.always_apart(self, left, right, stop)


cdef inline int han_or_not(uint32_t code_point) noexcept nogil:
    return HAN if is_han(code_point) else OTHER


cdef inline int class_with_han_apart(uint32_t code_point) noexcept nogil:
    """No word takes a Han letter, or a Han mark. Such a mark is still a symbol."""
    cdef int found = split_class(code_point)
    if found & (LETTER | MARK) and is_han(code_point):
        return OTHER if found == MARK else HAN
    return found


cdef inline Cursor word_end(Classifier classify, Cursor at, Cursor stop) noexcept nogil:
    """`capitals*smalls+|capitals+smalls*`"""
    cdef Cursor end = skip(classify, CAPITALS, at, stop)
    if class_at(classify, end, stop) == LOWER:
        return skip(classify, SMALLS, end, stop)
    cdef Cursor last_small = end  # the first alternative backtracks, to end on a letter that passes for small
    while last_small > at and class_at(classify, before(last_small), stop) == UPPER:
        last_small = before(last_small)
    return last_small if last_small > at else end


cdef inline Cursor cased_chunk_end(Cased scanner, Classifier classify, Cursor at, Cursor stop) noexcept nogil:
    cdef int first = class_at(classify, at, stop)
    if first == NUMBER:
        return skip_digits(scanner.digits, at, stop)

    cdef Cursor end, body = at if first & (LETTER | MARK | NEWLINE) else after(at)
    if class_at(classify, body, stop) & (LETTER | MARK):
        end = word_end(classify, body, stop)
        return skip_contraction(end, stop, True) if scanner.contractions else end

    body = skip_one_space(at)
    end = skip(classify, OTHER | MARK, body, stop)
    if end > body:
        while end < stop and (end[0] in b"\r\n" or (scanner.slashes and end[0] == c"/")):
            end += 1
        return end

    end = skip(classify, SPACE, at, stop)
    return space_end(at, end, end == stop)


cdef inline Findings find_cased_starts(Cased scanner, const Window* window, Mask apart) noexcept nogil:
    """The characters `apart` are neither letters nor symbols."""
    cdef Mask letters = window.upper | window.lower | window.caseless | window.mark
    cdef Mask symbols = all_but(window, letters | apart)
    cdef Findings found = find_chunks(window, letters, symbols, scanner.digits)
    found.starts |= window.upper & character_after(window, window.lower)
    found.doubts |= window.upper & character_after(window, window.caseless | window.mark)  # depends on what follows
    found.doubts |= window.mark & character_after(window, symbols)  # it may be one more symbol
    if scanner.contractions:
        found.doubts |= possible_contractions(window, letters, symbols) & character_after(window, letters)
    if scanner.slashes:
        found.doubts |= window.slash & byte_after(window.newline)
    return found
