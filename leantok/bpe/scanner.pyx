"""The known split patterns, written by hand.

`chunk_end` follows a pattern one character at a time, and is complete. `window_starts` finds the chunks of 64 bytes at
once with bit arithmetic, and hands the rare cases that need more context to `chunk_end`.
"""

from cpython.unicode cimport PyUnicode_DecodeUTF8
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from leantok._native.bits cimport trailing_zeros
from leantok._native.interrupt cimport check_interrupt
from leantok._native.text cimport is_continuation, read_utf8

cdef extern from "split_classes.h" nogil:
    enum:
        UPPER "SPLIT_UPPER"
        LOWER "SPLIT_LOWER"
        CASELESS "SPLIT_CASELESS"
        MARK "SPLIT_MARK"
        NUMBER "SPLIT_NUMBER"
        BLANK "SPLIT_BLANK"
        NEWLINE "SPLIT_NEWLINE"
        OTHER "SPLIT_OTHER"
    int split_class(uint32_t code_point)

cdef extern from "window.h" nogil:
    enum: WINDOW_READS
    ctypedef struct Window:
        uint64_t upper, lower, caseless, mark, digit, blank, newline, space, apostrophe, slash, continuation, unknown
    bint has_windows()
    void classify_window(const uint8_t* text, Window* window)
    int write_offsets(uint64_t bits, Py_ssize_t base, Py_ssize_t* out)

cdef enum:
    LETTER = UPPER | LOWER | CASELESS
    SPACE = BLANK | NEWLINE
    ROUND = 512  # chunks that the functions for Python scan at a time

ctypedef const uint8_t* Cursor


# One character at a time

cdef inline int class_at(Cursor at, Cursor stop) noexcept nogil:
    """0 at the end of the text."""
    cdef uint32_t code_point
    if at == stop:
        return 0
    read_utf8(at, &code_point)
    return split_class(code_point)


cdef inline Cursor after(Cursor at) noexcept nogil:
    return at + 1 + (at[0] >= 0xC0) + (at[0] >= 0xE0) + (at[0] >= 0xF0)


cdef inline Cursor before(Cursor at) noexcept nogil:
    at -= 1
    while is_continuation(at[0]):
        at -= 1
    return at


cdef inline Cursor skip(int classes, Cursor at, Cursor stop) noexcept nogil:
    cdef uint32_t code_point
    cdef int size
    while at < stop:
        size = read_utf8(at, &code_point)
        if not split_class(code_point) & classes:
            break
        at += size
    return at


cdef Cursor skip_contraction(Cursor at, Cursor stop, bint any_case) noexcept nogil:
    """Past 's, 't, 'm, 'd, 'll, 've or 're, if one is at `at`."""
    if stop - at < 2 or at[0] != b"'":
        return at
    cdef uint8_t fold = 0x20 if any_case else 0
    cdef uint8_t first = at[1] | fold, second = at[2] | fold if stop - at > 2 else 0
    if first in b"stmd":
        return at + 2
    if (first == b"l" and second == b"l") or (first in b"vr" and second == b"e"):
        return at + 3
    return at + 3 if any_case and at[1] == 0xC5 and at[2] == 0xBF else at  # U+017F, the long s, folds to s


cdef Cursor space_end(int scanner, Cursor at, Cursor stop) noexcept nogil:
    """White space ends after its last line end, or else leaves its last character to the chunk that follows."""
    cdef Cursor end = skip(SPACE, at, stop), line = end
    if scanner & FAMILY != GPT2 and not (end == stop and scanner & FINAL_SPACE):
        while line > at and (line - 1)[0] not in b"\r\n":
            line -= 1
        if line > at:
            return line
    return end if end == stop or before(end) == at else before(end)


cdef Cursor cased_word_end(Cursor at, Cursor stop) noexcept nogil:
    """Capitals, then small letters; marks and caseless letters pass for both."""
    cdef Cursor end = skip(UPPER | CASELESS | MARK, at, stop), last = end
    if class_at(end, stop) == LOWER:
        return skip(LOWER | CASELESS | MARK, end, stop)
    while last > at and class_at(before(last), stop) == UPPER:  # the expression backtracks to end on a small letter
        last = before(last)
    return last if last > at else end


cdef Cursor gpt2_chunk_end(Cursor at, Cursor stop) noexcept nogil:
    cdef Cursor end = skip_contraction(at, stop, False), body = at + (at[0] == b" ")
    if end > at:
        return end
    cdef int first = class_at(body, stop)
    if first & ~SPACE:
        return skip(LETTER if first & LETTER else NUMBER if first == NUMBER else MARK | OTHER, body, stop)
    return space_end(GPT2, at, stop)


cdef Cursor chunk_end(int scanner, Cursor at, Cursor stop) noexcept nogil:
    if scanner & FAMILY == GPT2:
        return gpt2_chunk_end(at, stop)
    cdef bint cased = scanner & FAMILY == CASED
    cdef Cursor end = at if cased else skip_contraction(at, stop, True)
    if end > at:
        return end

    cdef int first = class_at(at, stop), letters = LETTER | MARK if cased or scanner & MARKS else LETTER
    if first == NUMBER:
        for _ in range(scanner // DIGIT & 3):
            if class_at(end, stop) == NUMBER:
                end = after(end)
        return end

    cdef Cursor body = at if first & (letters | NEWLINE) else after(at)
    if class_at(body, stop) & letters:
        if not cased:
            return skip(letters, body, stop)
        end = cased_word_end(body, stop)
        return end if scanner & NO_CONTRACTIONS else skip_contraction(end, stop, True)

    body = at + (at[0] == b" ")
    end = skip(OTHER if scanner & MARKS else OTHER | MARK, body, stop)
    if end == body:
        return space_end(scanner, at, stop)
    while end < stop and (end[0] in b"\r\n" or (cased and end[0] == b"/")):
        end += 1
    return end


# 64 bytes at a time. Bit i stands for byte i, so `x << 1` reads "comes after x" and `x >> 1` "comes before x".

cdef inline uint64_t next_character(uint64_t firsts, uint64_t continuation) noexcept nogil:
    """Each bit moved to the next character: a carry runs through the continuation bytes."""
    return ((firsts << 1) + continuation) & ~continuation


cdef inline uint64_t look_up_unknown(Cursor text, Window* window) noexcept nogil:
    """Classify what SIMD left. Returns the numbers and spaces among them, since the rules take those for one byte."""
    cdef uint64_t bit, rest = window.unknown, wide = 0
    cdef uint32_t code_point
    cdef int found
    while rest:
        bit = rest & (0 - rest)
        read_utf8(text + trailing_zeros(rest), &code_point)
        rest ^= bit
        found = split_class(code_point)
        window.caseless |= bit * (found == CASELESS)
        window.mark |= bit * (found == MARK)
        if not found & (CASELESS | MARK | OTHER):
            window.upper |= bit * (found == UPPER)
            window.lower |= bit * (found == LOWER)
            window.blank |= bit * (found == BLANK)
            wide |= bit * (found == BLANK or found == NUMBER)
    return wide


cdef inline uint64_t window_starts(int scanner, Cursor text, uint64_t* doubts) noexcept nogil:
    """Where chunks start in the 64 bytes from the start of one. Right up to the lowest bit of `doubts`, exclusive."""
    cdef Window w
    classify_window(text, &w)
    doubts[0] = look_up_unknown(text, &w) | 1ULL << 63

    cdef bint cased = scanner & FAMILY == CASED
    cdef uint64_t letter = w.upper | w.lower | w.caseless | (w.mark if cased or scanner & MARKS else 0)
    cdef uint64_t space = w.blank | w.newline
    cdef uint64_t other = ~(letter | w.digit | space | w.continuation)
    cdef uint64_t after_letter = next_character(letter, w.continuation)
    cdef uint64_t after_other = next_character(other, w.continuation)
    cdef uint64_t words = letter & ~after_letter, numbers = w.digit & ~(w.digit << 1)
    cdef uint64_t starts = other & ~after_other & ~(w.space << 1)
    cdef uint64_t contractions = starts & w.apostrophe & letter >> 1

    if scanner & FAMILY == GPT2:
        doubts[0] |= contractions << 1
        return starts | (words | numbers) & ~(w.space << 1) | space & ~(space << 1 & space >> 1)

    starts |= words & ~(w.blank << 1 | next_character(starts, w.continuation))
    cdef int digits = scanner // DIGIT & 3
    while numbers:
        starts |= numbers
        for _ in range(digits):
            numbers = numbers << 1 & w.digit
    space &= ~(((w.newline & after_other) + w.newline ^ w.newline) & w.newline)  # punctuation keeps its line ends
    starts |= space & ~(space << 1) | w.blank & ~((w.blank | w.newline) >> 1)
    doubts[0] |= w.blank & (w.newline & space) << 1  # a later line end may take this indentation too

    if cased:
        starts |= w.upper & next_character(w.lower, w.continuation)
        doubts[0] |= (contractions & after_letter | w.mark & after_other | w.slash & w.newline << 1
                      | w.upper & next_character(w.caseless | w.mark, w.continuation))
    else:
        doubts[0] |= contractions << 1
    return starts


cdef Py_ssize_t scan(int scanner, const uint8_t* text, Py_ssize_t start, Py_ssize_t stop,
                     Py_ssize_t* ends, Py_ssize_t capacity) noexcept nogil:
    if scanner & FAMILY == WHOLE:
        ends[0] = stop
        return start < stop

    cdef bint simd = has_windows() and not scanner & PORTABLE
    cdef Py_ssize_t count = 0, doubt = -1
    cdef uint8_t[WINDOW_READS + 1] padded
    cdef uint64_t starts, doubts
    cdef Cursor window
    while start < stop and count < capacity:
        if not simd or start <= doubt or (count == 0 and capacity < 64):
            start = ends[count] = chunk_end(scanner, text + start, text + stop) - text
            count += 1
            continue
        if capacity - count < 64:
            break
        window = text + start
        if stop - start < WINDOW_READS:  # to the rules, the end of the text looks like more space
            memset(padded, b" ", sizeof(padded))
            window = <Cursor>memcpy(padded, window, stop - start)
        starts = window_starts(scanner, window, &doubts)
        doubt = start + trailing_zeros(doubts)
        if doubt >= stop:
            doubts = 1ULL << (stop - start)
            starts = starts & (doubts - 1) | doubts
        else:
            starts &= (doubts & (0 - doubts)) - 1
        starts &= ~1ULL
        if starts:
            count += write_offsets(starts, start, ends + count)
            start = ends[count - 1]
            if doubts == 1ULL << 63:  # only the window's edge: the next window sees past it
                doubt = -1
    return count


def split(int scanner, bytes data not None):
    """The chunks of `data`, which is valid UTF-8, as a list of str."""
    cdef const char* text = data
    cdef Py_ssize_t[ROUND] ends
    cdef Py_ssize_t i, start = 0
    chunks = []
    while start < len(data):
        check_interrupt()
        for i in range(scan(scanner, <Cursor>text, start, len(data), ends, ROUND)):
            chunks.append(PyUnicode_DecodeUTF8(text + start, ends[i] - start, NULL))
            start = ends[i]
    return chunks


cdef bint always_apart(Cursor left, Cursor right, Cursor stop) noexcept nogil:
    """Whether a chunk ends between two neighbouring characters in every pattern and context."""
    cdef int first = class_at(left, stop), second = class_at(right, stop)
    if first & LETTER:
        return not second & (LETTER | MARK) and right[0] != b"'"
    if first == NUMBER:
        return second != NUMBER
    return not first & SPACE and second & (NUMBER | BLANK)


cdef Py_ssize_t last_settled_end(int scanner, Cursor text, Cursor stop) noexcept nogil:
    """More text can change the last two chunks alone. White space is no place to cut: it changes at a text's end."""
    cdef Cursor end, at = text
    cdef Py_ssize_t settled = 0, previous = 0, latest = 0
    while at < stop:
        end = chunk_end(scanner, at, stop)
        settled, previous = previous, latest
        if (class_at(at, stop) | class_at(before(end), stop)) & ~SPACE:
            latest = end - text
        at = end
    return settled


def last_cut(int scanner, bytes data not None):
    """A late offset in `data` at which a document keeps its chunks if it is cut, whatever follows; 0 if there is none.

    `data` is valid UTF-8 from the start of a chunk, except that its last character may be incomplete.
    """
    cdef Cursor text = <Cursor><const char*>data, stop = text + len(data)
    if scanner & FAMILY == WHOLE or not data:
        return 0
    cdef Cursor right = before(stop)
    cdef Py_ssize_t cut = 0
    with nogil:
        if after(right) > stop:
            stop = right
        right = before(stop) if stop > text else text
        while right > text and not always_apart(before(right), right, stop):
            right = before(right)
        cut = right - text if right > text else last_settled_end(scanner, text, stop)
    return cut
