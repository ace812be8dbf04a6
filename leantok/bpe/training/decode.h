/* Decoding the tokens that start in a word of the bits (see symbols.pxd), eight bytes at a time. */
#pragma once
#include "leantok/_native/bits.h"

#if defined(__x86_64__) && defined(__GNUC__)
#include <immintrin.h>

static inline int can_decode_wide(void) { return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("popcnt"); }

/* SET_BITS[b] has the numbers of the bits that are set in b, in rising order, one in each byte. */
#define BIT(b, i) ((b) >> (i) & 1)
#define BELOW(b, i) (BIT(b, 0) * (i > 0) + BIT(b, 1) * (i > 1) + BIT(b, 2) * (i > 2) + BIT(b, 3) * (i > 3) + \
                     BIT(b, 4) * (i > 4) + BIT(b, 5) * (i > 5) + BIT(b, 6) * (i > 6))
#define PLACE(b, i) ((uint64_t)(BIT(b, i) * i) << 8 * BELOW(b, i))
#define ROW(b) (PLACE(b, 1) | PLACE(b, 2) | PLACE(b, 3) | PLACE(b, 4) | PLACE(b, 5) | PLACE(b, 6) | PLACE(b, 7))
#define ROWS4(b) ROW(b), ROW(b + 1), ROW(b + 2), ROW(b + 3)
#define ROWS16(b) ROWS4(b), ROWS4(b + 4), ROWS4(b + 8), ROWS4(b + 12)
#define ROWS64(b) ROWS16(b), ROWS16(b + 16), ROWS16(b + 32), ROWS16(b + 48)
static const uint64_t SET_BITS[256] = {ROWS64(0), ROWS64(64), ROWS64(128), ROWS64(192)};

/* Write the position and symbol of each token that starts in the 64 bytes from `base`, and return how many there are.
   Up to eight more entries may be overwritten, and 8 more bytes of text and 3 of the bits are read. */
__attribute__((target("avx2,popcnt"))) static size_t decode_wide(const uint8_t* text, const uint8_t* starts,
                                                                 size_t base, uint32_t* positions, uint32_t* symbols) {
    const __m256i four_bytes = _mm256_setr_epi32(0x03020100, 0x04030201, 0x05040302, 0x06050403,
                                                 0x07060504, 0x08070605, 0x09080706, 0x0A090807);
    const __m256i low_byte = _mm256_setr_epi32(0, 0x04040404, 0x08080808, 0x0C0C0C0C,
                                               0, 0x04040404, 0x08080808, 0x0C0C0C0C);
    const __m256i shifts = _mm256_setr_epi32(1, 2, 3, 4, 5, 6, 7, 8);
    const __m256i passed = _mm256_set1_epi32(0x07030100); /* a token's byte k is its own unless one of k bits is set */
    size_t count = 0;
    for (size_t at = base; at < base + 64; at += 8) {
        uint32_t bits = leantok_load32(starts + at / 8);
        __m256i words = _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i*)(text + at)));
        __m256i later = _mm256_shuffle_epi8(_mm256_srlv_epi32(_mm256_set1_epi32((int)bits), shifts), low_byte);
        __m256i own = _mm256_cmpeq_epi8(_mm256_and_si256(later, passed), _mm256_setzero_si256());
        __m256i chosen = _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i*)&SET_BITS[bits & 0xFF]));
        words = _mm256_and_si256(_mm256_shuffle_epi8(words, four_bytes), own);
        _mm256_storeu_si256((__m256i*)(symbols + count), _mm256_permutevar8x32_epi32(words, chosen));
        _mm256_storeu_si256((__m256i*)(positions + count), _mm256_add_epi32(chosen, _mm256_set1_epi32((int)at)));
        count += (size_t)__builtin_popcount(bits & 0xFF);
    }
    return count;
}

#else
static inline int can_decode_wide(void) { return 0; }
#define decode_wide(text, starts, base, positions, symbols) 0
#endif
