# The symbols that merging starts from: a character's own where no neighbour is a hazard, and else its bytes.
# The text may be any bytes, and may begin inside a character.
# It is inline: it sees every byte that is merged, and in a kernel of its own it made Thai a few percent slower.

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

from leantok._native.bits cimport load32, load64
from leantok._native.bitset cimport byte_pair, has_bit
from leantok._native.text cimport is_continuation, read_utf8
from leantok.subword.models.bpe.layout cimport BLOCK_BITS, HAZARD_SHIFT, HAZARDS_SIZE, Merges

cdef enum:
    HALF = 32          # a Character is held in one word, with `first` in its low half
    MAX_WRITTEN = 4    # symbols, for one character
    # Masks for a window: the next four bytes of text, with the first in the low bits.
    THREE_BYTE_TAGS = 0xC0C0F0  # the bits that UTF-8 fixes in a character of three bytes,
    THREE_BYTE_FORM = 0x8080E0  # their values,
    ABOVE_TWO_BYTES = 0x200F    # and those of which one is set unless two bytes would have held it


cdef inline uint8_t byte_at(uint32_t window, int i) noexcept nogil:
    return window >> (8 * i)


cdef inline uint64_t character_of(const Merges* merges, size_t block, size_t offset) noexcept nogil:
    return load64(merges.characters + ((<size_t>merges.blocks[block] << BLOCK_BITS) | offset))


cdef inline uint64_t is_hazard(const Merges* merges, uint64_t character, size_t before, size_t after) noexcept nogil:
    """1 if the byte before a character or the byte after it may take a part of it first; else 0."""
    cdef size_t left_row = <uint32_t>character >> HAZARD_SHIFT
    cdef size_t right_row = character >> (HALF + HAZARD_SHIFT)
    return 1 & (merges.hazards[left_row << 8 | before] | merges.hazards[HAZARDS_SIZE + (right_row << 8 | after)])


cdef inline uint64_t symbols_of(uint64_t character) noexcept nogil:
    """Both halves, without their rows of hazards."""
    cdef uint64_t symbol_mask = (1 << HAZARD_SHIFT) - 1
    return character & (symbol_mask << HALF | symbol_mask)


cdef inline bint is_three_bytes(uint32_t window) noexcept nogil:
    """Whether a window begins with a character of three bytes, as those of Thai and CJK are."""
    return (window & THREE_BYTE_TAGS) == THREE_BYTE_FORM and (window & ABOVE_TWO_BYTES) != 0


cdef inline uint64_t character_in(const Merges* merges, uint32_t window) noexcept nogil:
    """The first two bytes of such a character give its block, and the third its place there."""
    cdef size_t block = (window & 0x0F) << 6 | (window >> 8) & 0x3F
    return character_of(merges, block, (window >> 16) & 0x3F)


cdef inline uint32_t* write_three_bytes(uint32_t* out, const uint8_t* text, uint64_t character,
                                        uint64_t as_bytes) noexcept nogil:
    """Write a character's symbols or, if `as_bytes` is 1, its bytes, and return their end.

    A branch here would be a guess. So a mask picks the first two, and the third is written whether it counts or not.
    """
    cdef uint64_t pair = symbols_of(character)
    cdef uint64_t first_bytes = text[0] | (<uint64_t>text[1] << HALF)
    cdef uint32_t third = text[2]
    pair ^= (pair ^ first_bytes) & -as_bytes
    memcpy(out, &pair, sizeof(pair))
    out[2] = third
    return out + 1 + (pair >> HALF != 0) + as_bytes


cdef inline int valid_width(const uint8_t* text, Py_ssize_t size, uint32_t* code_point) noexcept nogil:
    """The length of the character of several bytes that begins `text`, or 0 if there is no valid one."""
    cdef int i, width = 2 + (text[0] >= 0xE0) + (text[0] >= 0xF0)
    if not 0xC2 <= text[0] <= 0xF4 or size < width:
        return 0
    for i in range(1, width):
        if not is_continuation(text[i]):
            return 0
    read_utf8(text, code_point)
    cdef uint32_t least = 0x80 if width == 2 else 0x800 if width == 3 else 0x10000
    return width if least <= code_point[0] < 0x110000 else 0


cdef inline Py_ssize_t first_symbols(const Merges* merges, const uint8_t** position, const uint8_t* stop,
                                     const uint8_t* readable, uint32_t* symbols, Py_ssize_t room) noexcept nogil:
    """Write the symbols of whole characters from `position` to `stop`, move it past them, and return how many.

    Bytes up to `readable` may be looked at. A neighbour from another chunk can only make a needless hazard.
    """
    cdef const uint8_t* text = position[0]
    cdef const uint8_t* window_stop = stop + (stop < readable)
    cdef uint32_t* out = symbols
    cdef uint32_t* full = symbols + room - MAX_WRITTEN
    cdef uint64_t character, pair, hazard
    cdef uint32_t window, code_point = 0
    cdef size_t before = 0
    cdef int width, i
    while text < stop and out <= full:
        if text[0] < 0x80:
            before = text[0]
            out[0] = before
            out += 1
            text += 1
            continue
        window = load32(text) if window_stop - text >= 4 else 0
        if is_three_bytes(window):
            character = character_in(merges, window)
            hazard = is_hazard(merges, character, before, byte_at(window, 3))
            out = write_three_bytes(out, text, character, hazard)
            before = byte_at(window, 2)
            text += 3
            continue
        width = valid_width(text, stop - text, &code_point)
        character = character_of(merges, code_point >> BLOCK_BITS, code_point % (1 << BLOCK_BITS)) if width else 0
        if not width or is_hazard(merges, character, before, text[width] if text + width < stop else 0):
            width = max(width, 1)
            for i in range(width):
                out[i] = text[i]
            out += width
        else:
            pair = symbols_of(character)
            memcpy(out, &pair, sizeof(pair))
            out += 1 + (pair >> HALF != 0)
        before = text[width - 1]
        text += width
    position[0] = text
    return out - symbols


cdef inline Py_ssize_t settled_symbols(const Merges* merges, const uint8_t** position, const uint8_t* stop,
                                       const uint8_t* readable, uint32_t* symbols) noexcept nogil:
    """The same, at the start of a chunk, for the characters of three bytes that no merge joins to the next.

    Their symbols are final. With a vocabulary that knows little of a script, that is most of its text.
    """
    cdef const uint8_t* text = position[0]
    cdef const uint8_t* window_stop = stop + (stop < readable)
    cdef uint32_t* out = symbols
    cdef uint32_t window
    cdef uint64_t character
    while window_stop - text >= 4:
        window = load32(text)
        if not is_three_bytes(window) or has_bit(merges.joined, byte_pair(text[2], text[3])):
            break
        character = character_in(merges, window)
        out = write_three_bytes(out, text, character, <uint32_t>character == 0)
        text += 3
    position[0] = text
    return out - symbols
