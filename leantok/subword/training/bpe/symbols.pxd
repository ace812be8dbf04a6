# The distinct chunks as they are merged: the tape, one byte array with a bit set at each byte where a token starts.
#
# A token keeps the bytes that its parts had, and its symbol (its ID plus one) is in the first four of them. So a merge
# clears one bit and writes one number, no token moves, and a byte of text costs nine bits. Two bytes hold only symbols
# below 65,536: for a larger vocabulary every token starts with at least two.
#
# The functions here run for each place that is merged, in several kernels, so they are inline.

cimport cython
from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy

from leantok._native.bits cimport leading_zeros, load32, load64, trailing_zeros
from leantok._native.buffer cimport Buffer
from leantok._native.simd.dispatch cimport SimdLevel

cdef extern from "leantok/_native/simd/portable/tape.h" nogil:
    enum:
        SYMBOL_BYTES "TAPE_SYMBOL_BYTES"
    const uint32_t* SYMBOL_MASKS "TAPE_SYMBOL_MASKS"

cdef enum:
    SEPARATOR = 0                 # the symbol before each chunk, and after the last
    ORIGIN = 64                   # where the first separator is: a search of the bits may read eight bytes back
    WINDOW = 512                  # tokens that are decoded at once, about
    MOST_PAIRS = WINDOW + 64      # in a window
    WINDOW_ROOM = MOST_PAIRS + 8  # the decoder's last store may pass its last token
    SURE_BITS = 56                # of a 64-bit load of the bits, these are left after any shift within a byte
    LOOK_BACK = 2                 # bytes of the bits before a place that `join` loads with the place's own


cdef struct Tape:
    uint8_t* text
    uint8_t* starts  # the bit after the last separator is set too


cdef struct Weight:  # the count of the chunks from `start` up to the next Weight's
    uint64_t start
    uint64_t count


cdef struct Window:  # a stretch of tokens, decoded: pair i, for i below `pairs`, is symbols i and i + 1
    size_t resume    # where the next stretch starts; set it to ORIGIN to begin
    int pairs
    uint32_t positions[WINDOW_ROOM]
    uint32_t symbols[WINDOW_ROOM]


cdef struct Joint:  # a merge that has been made at one place
    size_t before   # where the token before it starts
    uint32_t left   # that token's symbol
    uint32_t right  # the symbol of the token after it


@cython.final
cdef class Symbols:
    cdef Buffer text, starts     # the tape
    cdef Buffer weights          # Weight, by start; the last has a start past every position
    cdef readonly size_t size    # the position after the last separator
    cdef readonly size_t tokens  # separators included
    cdef readonly int narrowest  # the fewest bytes of a token
    cdef SimdLevel level

    cdef bint read(self, Window* window) noexcept nogil
    cdef bint read_until(self, Window* window, size_t stop) noexcept nogil


cdef inline Tape tape_of(Symbols symbols) noexcept nogil:
    return Tape(<uint8_t*>symbols.text.data, <uint8_t*>symbols.starts.data)


cdef inline const Weight* weight_at(const Weight* earlier, size_t position) noexcept nogil:
    while earlier[1].start <= position:
        earlier += 1
    return earlier


cdef inline uint32_t symbol_of(uint32_t id) noexcept nogil:
    return id + 1


cdef inline uint32_t id_of(uint32_t symbol) noexcept nogil:
    return symbol - 1


cdef inline uint64_t pair_key(uint32_t left, uint32_t right) noexcept nogil:
    """Two symbols as one number, which sorts by the left one first."""
    return <uint64_t>left << 32 | right


cdef inline uint32_t left_of(uint64_t key) noexcept nogil:
    return key >> 32


cdef inline uint32_t right_of(uint64_t key) noexcept nogil:
    return <uint32_t>key


cdef inline uint64_t as_in_window(uint64_t key) noexcept nogil:
    """What one 64-bit load gives where a window has the pair, which spares a scan from making each pair's key."""
    return pair_key(right_of(key), left_of(key))


cdef inline size_t next_start(Tape tape, size_t position) noexcept nogil:
    cdef uint64_t bits
    position += 1
    while True:
        bits = load64(tape.starts + position // 8) >> position % 8  # the lowest is that of `position`
        if bits:
            return position + trailing_zeros(bits)
        position += SURE_BITS


cdef inline size_t previous_start(Tape tape, size_t position) noexcept nogil:
    cdef uint64_t bits
    position -= 1
    while True:
        bits = load64(tape.starts + position // 8 - 7) << (7 - position % 8)  # the highest is that of `position`
        if bits:
            return position - leading_zeros(bits)
        position -= SURE_BITS


cdef inline uint32_t symbol_at(Tape tape, size_t start, size_t end) noexcept nogil:
    return load32(tape.text + start) & SYMBOL_MASKS[min(end - start, <size_t>SYMBOL_BYTES)]


cdef inline void fuse(Tape tape, size_t start, size_t middle, size_t end, uint32_t symbol) noexcept nogil:
    """Make one token of the two that meet at `middle`."""
    cdef uint16_t high = symbol >> 16, low = <uint16_t>symbol
    # This writes the symbol in the token's first bytes, four at most, with no load and no branch. In a token of under
    # four bytes `high` is 0, and `low` overwrites it where they overlap.
    memcpy(tape.text + min(start + 2, end - 2), &high, 2)
    memcpy(tape.text + start, &low, 2)
    tape.starts[middle // 8] &= ~(1 << middle % 8)


cdef inline uint64_t without_lowest(uint64_t bits) noexcept nogil:
    return bits & (bits - 1)


cdef inline bint join(Tape tape, size_t start, uint64_t key, uint32_t symbol, Joint* joint) noexcept nogil:
    """Merge the pair `key` at `start` into `symbol`, unless an earlier merge has taken one of its tokens."""
    # A merge needs five starts: of the token before, of its two, and of the two after. Nearly always they are in one
    # word of the bits, and then one load does the work of four searches that would each wait for the last.
    cdef uint64_t nearby = load64(tape.starts + start // 8 - LOOK_BACK)
    cdef int offset = 8 * LOOK_BACK + start % 8
    cdef uint64_t earlier = nearby << (64 - offset)
    cdef uint64_t from_start = nearby >> offset
    cdef uint64_t from_middle = without_lowest(from_start)
    cdef uint64_t from_end = without_lowest(from_middle)
    cdef uint64_t from_after = without_lowest(from_end)
    cdef size_t middle, end, after = 0
    if not from_start & 1:
        return False
    if from_after and earlier:
        joint.before = start - 1 - leading_zeros(earlier)
        middle = start + trailing_zeros(from_middle)
        end = start + trailing_zeros(from_end)
        after = start + trailing_zeros(from_after)
    else:
        joint.before = previous_start(tape, start)
        middle = next_start(tape, start)
        end = next_start(tape, middle)  # this may be the end of the tape, so `after` waits until the pair is found
    if pair_key(symbol_at(tape, start, middle), symbol_at(tape, middle, end)) != key:
        return False
    joint.left = symbol_at(tape, joint.before, start)
    joint.right = symbol_at(tape, end, after if after else next_start(tape, end))
    fuse(tape, start, middle, end, symbol)
    return True
