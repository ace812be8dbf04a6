"""SentencePiece's compiled normalisation rules, read in place.

The table is the byte size of a double array, the array (in darts-clone's layout), and the replacements.
"""

cimport cython
from cpython.memoryview cimport PyMemoryView_GET_BUFFER
from libc.string cimport memchr

from leantok._native.bits cimport load32
from leantok._native.bitset cimport has_bit, set_bit
from leantok._native.text cimport is_continuation, read_utf8, write_utf8

cdef enum:
    UNIT_SIZE = 4
    MAX_RULE = 256  # bytes of a rule's text, and of its replacement; the standard rules stay under 40
    BLOCK = 16      # bytes of ASCII that are passed over at once
    PLANE = 0x10000
    LAST_BYTES = 64  # that may end a character

# The fields of a unit. A leaf is a flag and a value; any other unit has the rest.
cdef uint32_t IS_LEAF = 1U << 31
cdef uint32_t LABEL = IS_LEAF | 0xFF  # with the flag, so that no byte leads to a leaf
cdef uint32_t ENDS_RULE = 1 << 8
cdef uint32_t FAR_CHILDREN = 1 << 9  # the offset counts blocks of 256 units
cdef int OFFSET_SHIFT = 10


cdef inline size_t offset_of(uint32_t unit) noexcept nogil:
    """A child's index is its parent's, xor this, xor its label."""
    return (unit >> OFFSET_SHIFT) << (8 if unit & FAR_CHILDREN else 0)


@cython.final
cdef class CharsMap:
    """An empty table has no rules."""

    def __cinit__(self, data):
        self.owner = memoryview(data).cast("B")
        cdef const uint8_t* table = <const uint8_t*>PyMemoryView_GET_BUFFER(self.owner).buf
        cdef size_t size = len(self.owner)
        if not size:
            return
        cdef size_t array_size = load32(table) if size > UNIT_SIZE else 0
        if not array_size or array_size % UNIT_SIZE or array_size >= size - UNIT_SIZE:
            raise ValueError(f"the precompiled normalisation rules are damaged: {size:,} bytes hold no table")
        self.units = table + UNIT_SIZE
        self.unit_count = array_size // UNIT_SIZE
        self.replacements = self.units + array_size
        self.replacements_size = size - UNIT_SIZE - array_size
        try:
            self.replacements[:self.replacements_size].decode("utf-8")
        except UnicodeDecodeError:
            raise ValueError("the precompiled normalisation rules are damaged: a replacement is not UTF-8") from None
        mark_openers(self)
        self.keeps_ascii = keeps_ascii(self)

    cdef Py_ssize_t next_match(self, const uint8_t* text, Py_ssize_t start, Py_ssize_t stop,
                               Py_ssize_t size) noexcept nogil:
        cdef uint32_t code_point, value
        cdef int width
        if not self.unit_count:
            return stop
        while start < stop:
            if text[start] < 0x80 and self.keeps_ascii:
                start = past_printable_ascii(text, start, stop)
            width = read_utf8(text + start, &code_point)
            if code_point >= PLANE or has_bit(self.openers, code_point):
                if walk(self, text + start, size - start, False, &value):
                    break
            start += width
        return start

    cdef Rule match(self, const uint8_t* text, Py_ssize_t size, bint longest) noexcept nogil:
        cdef Rule none = Rule(0, NULL, 0)
        cdef uint32_t value = 0
        size = walk(self, text, size, longest, &value) if self.unit_count else 0
        if not size or value >= self.replacements_size or is_continuation(self.replacements[value]):
            return none
        cdef const uint8_t* start = self.replacements + value
        cdef size_t room = min(self.replacements_size - value, <size_t>MAX_RULE)
        cdef const uint8_t* end = <const uint8_t*>memchr(start, 0, room)
        return none if end == NULL else Rule(size, start, end - start)


cdef inline size_t root_of(CharsMap rules) noexcept nogil:
    return offset_of(load32(rules.units))


cdef inline bint follow(CharsMap rules, size_t* node, uint8_t byte, uint32_t* unit) noexcept nogil:
    """Move `node` on to its child by `byte`, if it has one, and give that child's unit."""
    cdef size_t index = node[0] ^ byte
    if index >= rules.unit_count:
        return False
    unit[0] = load32(rules.units + UNIT_SIZE * index)
    node[0] = index ^ offset_of(unit[0])
    return unit[0] & LABEL == byte and byte != 0


cdef inline Py_ssize_t walk(CharsMap rules, const uint8_t* text, Py_ssize_t size, bint longest,
                            uint32_t* value) noexcept nogil:
    """The size of the match, or 0. `value` gets the offset of its replacement."""
    cdef size_t node = root_of(rules)
    cdef Py_ssize_t i, matched = 0
    cdef uint32_t unit = 0
    for i in range(min(size, <Py_ssize_t>MAX_RULE)):
        if not follow(rules, &node, text[i], &unit):
            break
        if unit & ENDS_RULE and node < rules.unit_count and (i + 1 == size or not is_continuation(text[i + 1])):
            value[0] = load32(rules.units + UNIT_SIZE * node) & ~IS_LEAF
            matched = i + 1
            if not longest:
                break
    return matched


# Most text meets no rule. Two tests, made from the table, pass over it without a walk.


cdef void mark_openers(CharsMap rules) noexcept nogil:
    cdef uint8_t character[4]
    cdef uint32_t unit = 0, code_point = 0
    cdef size_t node
    cdef int width, followed
    while code_point < PLANE:
        width = write_utf8(character, code_point)
        node = root_of(rules)
        followed = 0
        while followed < width and follow(rules, &node, character[followed], &unit):
            followed += 1
        if followed == width:
            set_bit(rules.openers, code_point)
        code_point += 1 if followed >= width - 1 else LAST_BYTES  # so many share the start that no rule has


cdef bint keeps_ascii(CharsMap rules) noexcept nogil:
    cdef uint32_t unit = 0
    cdef size_t node, child
    cdef int first, second
    for first in range(0x20, 0x7F):
        node = root_of(rules)
        if not follow(rules, &node, first, &unit):
            continue
        if unit & ENDS_RULE:
            return False
        for second in range(0x20, 0x7F):
            child = node
            if follow(rules, &child, second, &unit):
                return False
    return True


cdef inline bint is_printable(uint8_t byte) noexcept nogil:
    return (byte >= 0x20) & (byte < 0x7F)


cdef inline bint is_printable_block(const uint8_t* block) noexcept nogil:
    cdef uint8_t others = 0
    cdef int i
    for i in range(BLOCK):
        others |= not is_printable(block[i])
    return not others


cdef inline Py_ssize_t past_printable_ascii(const uint8_t* text, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
    """The offset of the last byte of the printable ASCII at `start`, where a rule may begin; else `start`."""
    cdef Py_ssize_t end = start
    while stop - end >= BLOCK and is_printable_block(text + end):
        end += BLOCK
    while end < stop and is_printable(text[end]):
        end += 1
    return max(end - 1, start)
