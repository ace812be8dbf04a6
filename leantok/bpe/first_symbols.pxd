# The symbols that merging starts from: a character's own where no neighbour is a hazard, and else its bytes.
# The text may be any bytes, and may begin inside a character.

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

from leantok._native.bits cimport load32, load64
from leantok._native.text cimport is_continuation, read_utf8
from leantok.bpe.model cimport BLOCK_BITS, HAZARD_SHIFT, HAZARDS_SIZE, Model, has_bit


cdef inline uint64_t character_of(const Model* model, size_t block, size_t offset) noexcept nogil:
    return load64(model.characters + (<size_t>model.blocks[block] << BLOCK_BITS | offset))


cdef inline uint64_t is_hazard(const Model* model, uint64_t character, size_t before, size_t after) noexcept nogil:
    return 1 & (
        model.hazards[<uint32_t>character >> HAZARD_SHIFT << 8 | before]
        | model.hazards[HAZARDS_SIZE + (character >> 32 + HAZARD_SHIFT << 8 | after)]
    )


cdef inline uint64_t symbols_of(uint64_t character) noexcept nogil:
    return character & 0x00FFFFFF00FFFFFFULL


cdef inline bint is_three_bytes(uint32_t window) noexcept nogil:
    """Whether four bytes begin with a character of three, as those of Thai and CJK are."""
    return window & 0xC0C0F0 == 0x8080E0 and window & 0x200F != 0


cdef inline uint64_t character_in(const Model* model, uint32_t window) noexcept nogil:
    return character_of(model, (window & 0x0F) << 6 | window >> 8 & 0x3F, window >> 16 & 0x3F)


cdef inline uint32_t* write_three_bytes(uint32_t* out, const uint8_t* text, uint64_t character,
                                        uint64_t as_bytes) noexcept nogil:
    """Write a character's symbols or, if `as_bytes` is 1, its bytes. A branch here would be a guess."""
    cdef uint64_t pair = symbols_of(character)
    cdef uint32_t third = text[2]
    pair ^= (pair ^ (text[0] | <uint64_t>text[1] << 32)) & -as_bytes
    memcpy(out, &pair, sizeof(pair))
    out[2] = third
    return out + 1 + (pair >> 32 != 0) + as_bytes


cdef inline int valid_width(const uint8_t* text, Py_ssize_t size, uint32_t* code_point) noexcept nogil:
    """The length of the character of several bytes that begins `text`, or 0 if there is no valid one."""
    cdef int i, width = 2 + (text[0] >= 0xE0) + (text[0] >= 0xF0)
    if not 0xC2 <= text[0] <= 0xF4 or size < width:
        return 0
    for i in range(1, width):
        if not is_continuation(text[i]):
            return 0
    read_utf8(text, code_point)
    return width if width == 2 or (0x800U if width == 3 else 0x10000U) <= code_point[0] < 0x110000 else 0


cdef inline Py_ssize_t first_symbols(const Model* model, const uint8_t** position, const uint8_t* stop,
                                     const uint8_t* readable, uint32_t* symbols, Py_ssize_t room) noexcept nogil:
    """Write the symbols of whole characters from `position` to `stop`, move it past them, and return how many.

    Bytes up to `readable` may be looked at. A neighbour from another chunk can only make a needless hazard.
    """
    cdef const uint8_t* text = position[0]
    cdef const uint8_t* window_stop = stop + (stop < readable)
    cdef uint32_t* out = symbols
    cdef uint32_t* full = symbols + room - 4
    cdef uint64_t character, pair
    cdef uint32_t window, code_point = 0
    cdef size_t before = 0
    cdef int width, i
    while text < stop and out <= full:
        if text[0] < 0x80:
            before = out[0] = text[0]
            out += 1
            text += 1
            continue
        window = load32(text) if window_stop - text >= 4 else 0
        if is_three_bytes(window):
            character = character_in(model, window)
            out = write_three_bytes(out, text, character, is_hazard(model, character, before, window >> 24))
            before = window >> 16 & 0xFF
            text += 3
            continue
        width = valid_width(text, stop - text, &code_point)
        character = character_of(model, code_point >> BLOCK_BITS, code_point % (1 << BLOCK_BITS)) if width else 0
        if not width or is_hazard(model, character, before, text[width] if text + width < stop else 0):
            width = max(width, 1)
            for i in range(width):
                out[i] = text[i]
            out += width
        else:
            pair = symbols_of(character)
            memcpy(out, &pair, sizeof(pair))
            out += 1 + (pair >> 32 != 0)
        before = text[width - 1]
        text += width
    position[0] = text
    return out - symbols


cdef inline Py_ssize_t settled_symbols(const Model* model, const uint8_t** position, const uint8_t* stop,
                                       const uint8_t* readable, uint32_t* symbols) noexcept nogil:
    """The same, at the start of a chunk, for the characters of three bytes that no merge joins to the next.

    Their symbols are final. With a vocabulary that knows little of a script, that is most of its text.
    """
    cdef const uint8_t* text = position[0]
    cdef const uint8_t* window_stop = stop + (stop < readable)
    cdef uint32_t* out = symbols
    cdef uint32_t window
    while window_stop - text >= 4:
        window = load32(text)
        if not is_three_bytes(window) or has_bit(model.joined, text[2] << 8 | text[3]):
            break
        out = write_three_bytes(out, text, character_in(model, window), <uint32_t>character_in(model, window) == 0)
        text += 3
    position[0] = text
    return out - symbols
