"""Finding added tokens in text: the leftmost, and of those the longest."""

from libc.string cimport memchr

from leantok._native.bitset cimport byte_pair, has_bit, set_bit
from leantok._native.buffer cimport allocate, free
from leantok._native.text cimport is_continuation, read_utf8
from leantok._native.unicode cimport Lu, Nl, Pc, category, is_space

cdef enum:
    BLOCK = 64  # bytes of text that are passed over at once


cdef class Matcher:
    """`tokens` maps each spelling, in UTF-8 and not empty, to its AddedToken.

    With `spaces_are_marks`, a space in the text stands for SentencePiece's mark, and no token strips it.
    """

    def __cinit__(self, dict tokens not None, bint spaces_are_marks):
        self.texts, self.count, self.spaces_are_marks = sorted(tokens), len(tokens), spaces_are_marks
        self.spellings = <Spelling*>allocate(self.count, sizeof(Spelling))
        cdef Py_ssize_t i
        cdef int second
        cdef const uint8_t* text
        for i, spelling in enumerate(self.texts):
            token, text = tokens[spelling], <bytes?>spelling
            self.spellings[i] = Spelling(text, len(spelling), token.id, token.lstrip, token.rstrip, token.single_word)
            if len(spelling) > 1:
                set_bit(self.pairs, byte_pair(text[0], text[1]))
            else:
                for second in range(256):
                    set_bit(self.pairs, byte_pair(text[0], second))
        first_bytes = {spelling[0] for spelling in self.texts}
        self.first_count = len(first_bytes)
        for i, first in enumerate((sorted(first_bytes) * FEW)[:FEW]):
            self.first_bytes[i] = first

    def __dealloc__(self):
        free(self.spellings)

    cdef bint find(self, const uint8_t* text, Py_ssize_t size, Match* match) noexcept nogil:
        cdef Py_ssize_t start = next_candidate(self, text, match.resume, size), stop
        cdef const Spelling* spelling
        while start < size:
            spelling = longest(self.spellings, self.count, text + start, size - start)
            stop = start + (spelling.size if spelling != NULL else 1)
            if spelling != NULL and not (spelling.single_word and touches_word(text, start, stop, size)):
                match.resume, match.token = stop, spelling.token
                if spelling.lstrip:
                    start = strip_left(self, text, max(start, match.stop), match.stop)
                if spelling.rstrip:
                    stop = strip_right(self, text, max(stop, match.stop), size)
                match.start, match.stop = min(start, stop), stop
                return True
            start = next_candidate(self, text, stop, size)
        return False


cdef inline bint has_any(const uint8_t* block, const uint8_t* wanted) noexcept nogil:
    """Whether BLOCK bytes have one of FEW. With no branch, a compiler makes a few vector instructions of it."""
    cdef uint8_t found = 0
    cdef int i, j
    for j in range(FEW):
        for i in range(BLOCK):
            found |= block[i] == wanted[j]
    return found


cdef inline Py_ssize_t next_candidate(Matcher matcher, const uint8_t* text, Py_ssize_t i,
                                      Py_ssize_t size) noexcept nogil:
    cdef const uint8_t* found
    if matcher.first_count == 1:
        found = <const uint8_t*>memchr(text + i, matcher.first_bytes[0], size - i)
        return size if found == NULL else found - text
    while matcher.first_count <= FEW and size - i >= BLOCK and not has_any(text + i, matcher.first_bytes):
        i += BLOCK
    while i + 1 < size and not has_bit(matcher.pairs, byte_pair(text[i], text[i + 1])):
        i += 1
    return i


cdef inline Py_ssize_t first_above(const Spelling* spellings, Py_ssize_t low, Py_ssize_t high,
                                   Py_ssize_t depth, int byte) noexcept nogil:
    """Of the spellings from `low` to `high`, the first whose byte at `depth` is above `byte`."""
    cdef Py_ssize_t middle
    while low < high:
        middle = (low + high) // 2
        if spellings[middle].text[depth] <= byte:
            low = middle + 1
        else:
            high = middle
    return low


cdef const Spelling* longest(const Spelling* spellings, Py_ssize_t count, const uint8_t* text,
                             Py_ssize_t size) noexcept nogil:
    """The longest spelling that `text` begins with. Each byte narrows the range of those that still may be."""
    cdef const Spelling* best = NULL
    cdef Py_ssize_t depth = 0, low = 0, high = count
    while low < high and depth < size:
        low = first_above(spellings, low, high, depth, text[depth] - 1)
        high = first_above(spellings, low, high, depth, text[depth])
        depth += 1
        if low < high and spellings[low].size == depth:
            best = spellings + low
            low += 1
    return best


cdef inline Py_ssize_t read_before(const uint8_t* text, Py_ssize_t end, uint32_t* code_point) noexcept nogil:
    """Decode the character that ends at `end`, and return its offset."""
    end -= 1
    while is_continuation(text[end]):
        end -= 1
    read_utf8(text + end, code_point)
    return end


cdef inline bint strips(Matcher matcher, uint32_t code_point) noexcept nogil:
    return is_space(code_point) and not (code_point == c" " and matcher.spaces_are_marks)


cdef Py_ssize_t strip_left(Matcher matcher, const uint8_t* text, Py_ssize_t start, Py_ssize_t limit) noexcept nogil:
    cdef uint32_t code_point
    cdef Py_ssize_t before
    while start > limit:
        before = read_before(text, start, &code_point)
        if not strips(matcher, code_point):
            break
        start = before
    return start


cdef Py_ssize_t strip_right(Matcher matcher, const uint8_t* text, Py_ssize_t stop, Py_ssize_t size) noexcept nogil:
    cdef uint32_t code_point
    cdef int width
    while stop < size:
        width = read_utf8(text + stop, &code_point)
        if not strips(matcher, code_point):
            break
        stop += width
    return stop


cdef inline bint is_word(uint32_t code_point) noexcept nogil:
    """Unicode's word characters: letters, marks, digits, connectors, the two joiners and the enclosed letters."""
    cdef bint joiner = 0x200C <= code_point <= 0x200D
    cdef bint circled = 0x24B6 <= code_point <= 0x24E9
    cdef bint squared = 0x1F130 <= code_point <= 0x1F189 and (code_point - 0x1F130) % 32 < 26  # three rows of A to Z
    return Lu <= category(code_point) <= Nl or category(code_point) == Pc or joiner or circled or squared


cdef bint touches_word(const uint8_t* text, Py_ssize_t start, Py_ssize_t stop, Py_ssize_t size) noexcept nogil:
    cdef uint32_t before = 0, after = 0
    if start:
        read_before(text, start, &before)
    if stop < size:
        read_utf8(text + stop, &after)
    return is_word(before) or is_word(after)
