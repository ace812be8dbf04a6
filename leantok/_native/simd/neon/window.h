/* What ../window.h needs, in NEON. */
#pragma once
#include <arm_neon.h>

/* Dealt out: byte i is in vector i % 4. NEON cannot gather a bit from each byte, and this order makes it cheap. */
typedef uint8x16x4_t Bytes64;

LEANTOK_INLINE Bytes64 load_bytes(const uint8_t* text) { return vld4q_u8(text); }

/* Shifts with insertion stack the top bits of four neighbours in half a byte, and a narrowing shift joins the halves. */
LEANTOK_INLINE uint64_t high_bits(Bytes64 bytes) {
    uint8x16_t first_pair = vsriq_n_u8(bytes.val[1], bytes.val[0], 1);
    uint8x16_t second_pair = vsriq_n_u8(bytes.val[3], bytes.val[2], 1);
    uint8x16_t four = vsriq_n_u8(second_pair, first_pair, 2);
    uint8x16_t in_both_halves = vsriq_n_u8(four, four, 4);
    return vget_lane_u64(vreinterpret_u64_u8(vshrn_n_u16(vreinterpretq_u16_u8(in_both_halves), 4)), 0);
}

LEANTOK_INLINE uint64_t equal(Bytes64 bytes, int value) {
    for (int i = 0; i < 4; i++) bytes.val[i] = vceqq_u8(bytes.val[i], vdupq_n_u8((uint8_t)value));
    return high_bits(bytes);
}

/* Moves `first` to 0, so that one unsigned comparison tests both ends of the range. */
LEANTOK_INLINE uint64_t within(Bytes64 bytes, int first, int last) {
    for (int i = 0; i < 4; i++)
        bytes.val[i] = vcleq_u8(vsubq_u8(bytes.val[i], vdupq_n_u8((uint8_t)first)), vdupq_n_u8((uint8_t)(last - first)));
    return high_bits(bytes);
}

/* A byte's low half picks its row, and its high half the bit. For a byte past ASCII, that bit is shifted out. */
LEANTOK_INLINE uint64_t among(Bytes64 bytes, const AsciiSet* set) {
    uint8x16_t rows = vld1q_u8(set->rows);
    for (int i = 0; i < 4; i++) {
        uint8x16_t row = vqtbl1q_u8(rows, vandq_u8(bytes.val[i], vdupq_n_u8(0x0F)));
        uint8x16_t bit = vshlq_u8(vdupq_n_u8(1), vreinterpretq_s8_u8(vshrq_n_u8(bytes.val[i], 4)));
        bytes.val[i] = vtstq_u8(row, bit);
    }
    return high_bits(bytes);
}

static int list_bits(uint64_t bits, Py_ssize_t base, Py_ssize_t* out) {
    enum { GROUP = 8 };
    const uint64_t last_bit = 1ULL << 63; /* the count of zeros is undefined for 0 */
    int count = __builtin_popcountll(bits);
    do {
        for (int i = 0; i < GROUP; i++) {
            out[i] = base + __builtin_ctzll(bits | last_bit);
            bits &= bits - 1;
        }
        out += GROUP;
    } while (bits);
    return count;
}
