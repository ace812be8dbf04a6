/* Decoding the BPE trainer's tape, a token at a time. */
#pragma once
#include "leantok/_native/bits.h"

enum {
    TAPE_SYMBOL_BYTES = 4, /* a token's symbol is in its first bytes, this many at most */
    TAPE_STRIDE = 48,      /* positions for each load of the bits, which then has those of the last symbol too */
    TAPE_LANES = 8,        /* positions that a vector body takes at a time: one byte of the bits */
    TAPE_GROUP = 64        /* and between two looks at the count */
};

/* By a token's width: the part of a 32-bit load that is its symbol. */
static const uint32_t TAPE_SYMBOL_MASKS[TAPE_SYMBOL_BYTES + 1] = {0, 0xFF, 0xFFFF, 0xFFFFFF, 0xFFFFFFFF};

static inline size_t decode_tape_portable(const uint8_t* text, const uint8_t* starts, size_t start, size_t stop,
                                          size_t wanted, uint32_t* positions, uint32_t* symbols) {
    size_t count = 0;
    for (; start < stop && count < wanted; start += TAPE_STRIDE) {
        size_t length = stop - start < TAPE_STRIDE ? stop - start : TAPE_STRIDE;
        uint64_t bits = leantok_load64(starts + start / 8) >> start % 8;
        for (uint64_t left = bits & (((uint64_t)1 << length) - 1); left; left &= left - 1) {
            int offset = leantok_trailing_zeros(left);
            uint64_t later_starts = bits >> offset & ~(uint64_t)1;
            int width = leantok_trailing_zeros(later_starts | 1 << TAPE_SYMBOL_BYTES);
            positions[count] = (uint32_t)(start + offset);
            symbols[count] = leantok_load32(text + start + offset) & TAPE_SYMBOL_MASKS[width];
            count++;
        }
    }
    return count;
}
