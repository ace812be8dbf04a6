# The distinct chunks as the trainer merges them: one byte array, and a bit for each byte where a token starts.
#
# A token keeps the bytes that its parts had, and its symbol (its ID plus one) is in the first four of them. So a merge
# clears one bit and writes one number, no token moves, and a byte of text costs nine bits. Two bytes hold only symbols
# below 65,536: for a larger vocabulary every token starts with at least two.

cimport cython
from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy

from leantok._native.bits cimport leading_zeros, load32, load64, trailing_zeros
from leantok._native.buffer cimport Buffer

cdef extern from * nogil:
    """
    static const uint32_t SYMBOL_MASKS[5] = {0, 0xFF, 0xFFFF, 0xFFFFFF, 0xFFFFFFFF};
    """
    const uint32_t SYMBOL_MASKS[5]  # by a token's width

cdef enum:
    SEPARATOR = 0  # the symbol before each chunk, and after the last
    ORIGIN = 64    # where the first separator is: a search of the bits may read eight bytes back
    WINDOW = 512


cdef struct Tape:
    uint8_t* text
    uint8_t* starts  # the bit after the last separator is set too


cdef struct Weight:  # the count of the chunks from `start` up to the next Weight's
    uint64_t start
    uint64_t count


cdef struct Window:  # a stretch of tokens, decoded: pair i, for i below `pairs`, is symbols i and i + 1
    size_t resume    # where the next stretch starts; set it to ORIGIN to begin
    int pairs
    uint32_t positions[WINDOW + 72]
    uint32_t symbols[WINDOW + 72]


@cython.final
cdef class Symbols:
    cdef Buffer text, starts
    cdef Buffer weights             # Weight, by start; the last has a start past every position
    cdef readonly size_t size       # the position after the last separator
    cdef readonly size_t tokens     # separators included
    cdef readonly int narrowest     # the fewest bytes of a token
    cdef bint portable              # decode without SIMD

    cdef int extend(self, size_t extra) except -1 nogil
    cdef int weigh(self, uint64_t count) except -1 nogil
    cdef void close(self) noexcept nogil
    cdef int add_chunk(self, const uint8_t* chunk, size_t size, bint tokenized) except -1 nogil
    cdef int take(self, Symbols other) except -1 nogil
    cdef void clear(self) noexcept nogil
    cdef bint read(self, Window* window) noexcept nogil


cdef inline Tape tape_of(Symbols symbols) noexcept nogil:
    return Tape(<uint8_t*>symbols.text.data, <uint8_t*>symbols.starts.data)


cdef inline const Weight* weight_at(const Weight* earlier, size_t position) noexcept nogil:
    while earlier[1].start <= position:
        earlier += 1
    return earlier


cdef inline uint64_t pair_key(uint32_t left, uint32_t right) noexcept nogil:
    return <uint64_t>left << 32 | right


cdef inline size_t next_start(Tape tape, size_t position) noexcept nogil:
    position += 1
    cdef uint64_t bits = load64(tape.starts + (position >> 3)) >> (position & 7)
    while bits == 0:
        position += 56
        bits = load64(tape.starts + (position >> 3)) >> (position & 7)
    return position + trailing_zeros(bits)


cdef inline size_t previous_start(Tape tape, size_t position) noexcept nogil:
    position -= 1
    cdef uint64_t bits = load64(tape.starts + (position >> 3) - 7) << (7 - (position & 7))
    while bits == 0:
        position -= 56
        bits = load64(tape.starts + (position >> 3) - 7) << (7 - (position & 7))
    return position - leading_zeros(bits)


cdef inline uint32_t symbol_mask(size_t width) noexcept nogil:
    return SYMBOL_MASKS[min(width, <size_t>4)]


cdef inline uint32_t symbol_at(Tape tape, size_t start, size_t end) noexcept nogil:
    return load32(tape.text + start) & symbol_mask(end - start)


cdef struct Joint:  # a merge that has been made at one place
    size_t before   # where the token before it starts
    uint32_t left   # that token's symbol
    uint32_t right  # the symbol of the token after it


cdef inline void fuse(Tape tape, size_t start, size_t middle, size_t end, uint32_t symbol) noexcept nogil:
    """Make one token of the two that meet at `middle`."""
    cdef uint16_t high = symbol >> 16, low = <uint16_t>symbol
    # No load and no branch. In a token of under four bytes `high` is 0, and `low` overwrites it where they overlap.
    memcpy(tape.text + min(start + 2, end - 2), &high, 2)
    memcpy(tape.text + start, &low, 2)
    tape.starts[middle >> 3] &= ~(1 << (middle & 7))


cdef inline bint join(Tape tape, size_t start, uint64_t key, uint32_t symbol, Joint* joint) noexcept nogil:
    """Merge the pair `key` at `start` into `symbol`, unless an earlier merge has taken one of its tokens."""
    cdef uint64_t nearby = load64(tape.starts + (start >> 3) - 2)  # nearly always, all five starts are in this word
    cdef int offset = 16 + (start & 7)
    cdef uint64_t earlier = nearby << (64 - offset), own = nearby >> offset
    cdef uint64_t second = own & (own - 1), third = second & (second - 1), fourth = third & (third - 1)
    cdef size_t middle, end, after
    if not own & 1:
        return False
    if fourth and earlier:
        joint.before = start - 1 - leading_zeros(earlier)
        middle, end = start + trailing_zeros(second), start + trailing_zeros(third)
        after = start + trailing_zeros(fourth)
    else:
        joint.before, middle = previous_start(tape, start), next_start(tape, start)
        end = next_start(tape, middle)
        after = 0  # looked for only if the pair is still there
    if pair_key(symbol_at(tape, start, middle), symbol_at(tape, middle, end)) != key:
        return False
    joint.left = symbol_at(tape, joint.before, start)
    joint.right = symbol_at(tape, end, after if after else next_start(tape, end))
    fuse(tape, start, middle, end, symbol)
    return True
