/* Decoding the BPE trainer's tape, eight positions at a time: a table lists where tokens start among them, and each
   lane then picks the bytes of one token. */
#pragma once
#include "leantok/_native/simd/dispatch.h"
#include "leantok/_native/simd/portable/tape.h"
#include "leantok/_native/simd/set_bits.h"

#ifdef LEANTOK_HAS_NEON
#include <arm_neon.h>

/* Lane i: the symbol of the token that starts at text[offsets[i]]. Bit j of `bits` says whether one starts at text[j]. */
static inline uint32x4_t tape_symbols_neon(uint8x16_t text, uint32_t bits, uint32x4_t offsets) {
    const uint32_t in_every_byte = 0x01010101;
    const uint32x4_t k_in_byte_k = vdupq_n_u32(0x03020100);
    const uint8x16_t k_bits_in_byte_k = vreinterpretq_u8_u32(vdupq_n_u32(0x07030100));
    const uint8x16_t low_byte_four_times = {0, 0, 0, 0, 4, 4, 4, 4, 8, 8, 8, 8, 12, 12, 12, 12};

    uint8x16_t words = vqtbl1q_u8(text, vreinterpretq_u8_u32(vmlaq_n_u32(k_in_byte_k, offsets, in_every_byte)));
    /* Byte k of a word is the token's own unless another token starts in the k positions after its first. */
    uint32x4_t later_starts = vshlq_u32(vdupq_n_u32(bits >> 1), vnegq_s32(vreinterpretq_s32_u32(offsets)));
    uint8x16_t passed = vtstq_u8(vqtbl1q_u8(vreinterpretq_u8_u32(later_starts), low_byte_four_times), k_bits_in_byte_k);
    return vreinterpretq_u32_u8(vbicq_u8(words, passed));
}

static size_t decode_tape_neon(const uint8_t* text, const uint8_t* starts, size_t start, size_t stop, size_t wanted,
                               uint32_t* positions, uint32_t* symbols) {
    size_t at = (start + 7) / 8 * 8; /* groups begin at a whole byte of the bits */
    size_t count = decode_tape_portable(text, starts, start, at < stop ? at : stop, wanted, positions, symbols);
    while (count < wanted && at + TAPE_GROUP <= stop) {
        for (int step = 0; step < TAPE_GROUP / TAPE_LANES; step++, at += TAPE_LANES) {
            uint32_t bits = leantok_load32(starts + at / 8);
            uint8_t own_bits = (uint8_t)bits;
            uint8x16_t sixteen_bytes = vld1q_u8(text + at);
            uint16x8_t offsets = vmovl_u8(vcreate_u8(SET_BITS[own_bits]));
            uint32x4_t low = vmovl_u16(vget_low_u16(offsets)), high = vmovl_high_u16(offsets);
            uint32x4_t base = vdupq_n_u32((uint32_t)at);
            uint32x4x2_t found = {{tape_symbols_neon(sixteen_bytes, bits, low), tape_symbols_neon(sixteen_bytes, bits, high)}};
            vst1q_u32_x2(symbols + count, found);
            vst1q_u32_x2(positions + count, ((uint32x4x2_t){{vaddq_u32(low, base), vaddq_u32(high, base)}}));
            count += (size_t)__builtin_popcount(own_bits);
        }
    }
    if (count >= wanted) return count;
    return count + decode_tape_portable(text, starts, at, stop, wanted - count, positions + count, symbols + count);
}
#endif
