"""The table that lets merging start from characters, which saves two merges in three on Thai and CJK.

A character's bytes may be merged ahead of time unless a neighbour could take one of its pieces first. That needs a
merge across its edge which comes before the character's own, so the table lists, for each side, the neighbouring bytes
beside which such a merge exists: the hazards. There the encoder starts from the bytes.
"""

from libc.stdint cimport uint16_t
from libc.string cimport memset

from leantok._native.bitset cimport has_bit, set_bit
from leantok._native.text cimport is_continuation, read_utf8, write_utf8
from leantok.subword.models.bpe.layout cimport (
    BLOCK_BITS, BLOCKS, BYTE_SYMBOLS, HAZARD_SHIFT, HAZARDS_SIZE, Character, merged,
)
from leantok.subword.vocab.sections cimport new_words, words
from leantok.subword.vocab.tokens cimport NOTHING, token_text

cdef enum:
    LEFT = 0
    RIGHT = 1
    BYTE_SET_SIZE = 32
    BLOCK = 1 << BLOCK_BITS
    ROWS = 256  # of hazards, on each side

cdef bytes EVERY_BYTE = b"\xff" * BYTE_SET_SIZE, NO_BYTE = bytes(BYTE_SET_SIZE)


cdef class Table:
    cdef bytearray blocks, characters
    cdef tuple rows  # for each side, {set of bytes: its row}

    def __cinit__(self):
        self.blocks = bytearray(BLOCKS * sizeof(uint16_t))
        self.characters = bytearray(BLOCK * sizeof(Character))
        self.rows = {EVERY_BYTE: 0, NO_BYTE: 1}, {EVERY_BYTE: 0, NO_BYTE: 1}  # so a zeroed character stays as bytes

    cdef int put(self, uint32_t code_point, Character character) except -1:
        cdef uint16_t* block = <uint16_t*><char*>self.blocks + (code_point >> BLOCK_BITS)
        if not block[0]:
            block[0] = len(self.characters) // (BLOCK * sizeof(Character))
            self.characters += bytes(BLOCK * sizeof(Character))
        (<Character*><char*>self.characters)[block[0] * BLOCK + code_point % BLOCK] = character
        return 0

    cdef uint32_t row(self, int side, const uint8_t* hazard) except? 0:
        """The row of a set of bytes, in the top byte. When the rows run out, it is that of every byte."""
        cdef dict rows = self.rows[side]
        if len(rows) == ROWS:
            return <uint32_t>rows.get(hazard[:BYTE_SET_SIZE], 0) << HAZARD_SHIFT
        return <uint32_t>rows.setdefault(hazard[:BYTE_SET_SIZE], len(rows)) << HAZARD_SHIFT

    cdef dict sections(self):
        cdef bytearray hazards = bytearray(2 * HAZARDS_SIZE)
        cdef int side, row, byte
        for side in range(2):
            for hazard, row in self.rows[side].items():
                for byte in range(256):
                    hazards[side * HAZARDS_SIZE + (row << 8 | byte)] = has_bit(<bytes>hazard, byte)
        return {"char_blocks": self.blocks, "characters": self.characters, "char_hazards": hazards}


cdef dict tabulate_characters(const Tokens* tokens, const uint32_t* ids, const Parts* parts, uint32_t count):
    """For a vocabulary that starts from characters: each is its own symbol, wherever it stands."""
    cdef Table table = Table()
    cdef uint32_t symbol, code_point
    for symbol in range(<uint32_t>BYTE_SYMBOLS, count):
        if parts[symbol].left == NOTHING:
            read_utf8(token_text(tokens, ids[symbol]), &code_point)
            table.put(code_point, Character(table.row(LEFT, NO_BYTE) | symbol, table.row(RIGHT, NO_BYTE)))
    return table.sections()


cdef struct Crossings:  # for each symbol and side, the merges that join it to another character there, in order
    uint32_t* heads  # two for each symbol: the first such merge on each side, or 0
    uint32_t* links  # two for each merge: the next in its list
    const Parts* parts
    const Edges* edges


cdef inline uint8_t neighbour(const Crossings* crossings, uint32_t merge, int side) noexcept:
    """The byte that a merge finds on that side of its other part."""
    cdef Parts parts = crossings.parts[merge]
    return crossings.edges[parts.left].last if side == LEFT else crossings.edges[parts.right].first


cdef void mark(uint8_t* hazard, const Crossings* crossings, uint32_t piece, int side, uint32_t before) noexcept:
    """Add the neighbours on that side that take `piece` by a merge earlier than `before`."""
    cdef uint32_t merge = crossings.heads[2 * piece + side]
    while 0 < merge < before:
        set_bit(hazard, neighbour(crossings, merge, side))
        merge = crossings.links[2 * merge + side]


cdef dict tabulate_bytes(const Pairs* pairs, const Parts* parts, const Edges* edges, uint32_t count):
    """For a byte-level vocabulary: the characters of two and three bytes."""
    cdef bytearray heads = new_words(2 * count), links = new_words(2 * count)
    cdef Crossings crossings = Crossings(words(heads), words(links), parts, edges)
    cdef uint32_t merge, piece, code_point
    cdef int side
    for merge in reversed(range(<uint32_t>BYTE_SYMBOLS, count)):
        if not is_continuation(neighbour(&crossings, merge, RIGHT)):
            for side in range(2):
                piece = parts[merge].right if side == LEFT else parts[merge].left
                crossings.links[2 * merge + side] = crossings.heads[2 * piece + side]
                crossings.heads[2 * piece + side] = merge

    cdef Table table = Table()
    cdef Character character
    cdef uint8_t hazards[2][BYTE_SET_SIZE]
    for code_point in range(0x80, 0x10000):
        memset(hazards, 0, sizeof(hazards))
        memset(&hazards[RIGHT][0x80 // 8], 0xFF, 0x40 // 8)  # a stray continuation byte, which the lists leave out
        character = merge_alone(pairs, &crossings, code_point, hazards)
        if character.first:
            character.first |= table.row(LEFT, hazards[LEFT])
            character.second |= table.row(RIGHT, hazards[RIGHT])
            table.put(code_point, character)
    return table.sections()


cdef Character merge_alone(const Pairs* pairs, const Crossings* crossings, uint32_t code_point,
                           uint8_t[BYTE_SET_SIZE]* hazards) noexcept:
    """What the bytes of a character merge into, or zeros if they don't; each piece on the way adds its `hazards`."""
    cdef uint8_t text[4]
    cdef int width = write_utf8(text, code_point)
    cdef uint32_t front = merged(pairs, text[0], text[1])
    cdef uint32_t back = merged(pairs, text[1], text[2]) if width == 3 else NOTHING
    cdef uint32_t first = min(front, back), whole = first
    if first == NOTHING:
        return Character(0, 0)
    cdef int near = LEFT if front <= back else RIGHT  # the side at which the first merge is made
    cdef uint32_t near_byte = text[0 if near == LEFT else width - 1]
    cdef uint32_t far_byte = text[width - 1 if near == LEFT else 0]
    if width == 3:
        whole = merged(pairs, first, far_byte) if near == LEFT else merged(pairs, far_byte, first)
    cdef uint32_t last = first if whole == NOTHING else max(first, whole)

    mark(hazards[near], crossings, near_byte, near, first)
    mark(hazards[near], crossings, first, near, last)
    mark(hazards[1 - near], crossings, far_byte, 1 - near, last)
    if whole == NOTHING:
        return Character(first, far_byte) if near == LEFT else Character(far_byte, first)
    mark(hazards[LEFT], crossings, whole, LEFT, last)
    mark(hazards[RIGHT], crossings, whole, RIGHT, last)
    return Character(whole, 0)
