/* Decoding the BPE trainer's tape, eight positions at a time: each of eight lanes reads the symbol that a token would
   have if one started at its position, and the lanes where one does are packed together. */
#pragma once
#include "leantok/_native/simd/dispatch.h"
#include "leantok/_native/simd/portable/tape.h"
#include "leantok/_native/simd/set_bits.h"

#ifdef LEANTOK_HAS_AVX
#include <immintrin.h>

/* Lane i: the symbol of a token that starts at text[i]. Bit i of `bits` says whether one does. */
WITH_AVX2 static inline __m256i tape_symbols_avx2(const uint8_t* text, uint32_t bits) {
    const __m256i four_from_own_position = _mm256_setr_epi32(0x03020100, 0x04030201, 0x05040302, 0x06050403,
                                                             0x07060504, 0x08070605, 0x09080706, 0x0A090807);
    const __m256i low_byte_four_times = _mm256_setr_epi32(0, 0x04040404, 0x08080808, 0x0C0C0C0C,
                                                          0, 0x04040404, 0x08080808, 0x0C0C0C0C);
    const __m256i past_own_bit = _mm256_setr_epi32(1, 2, 3, 4, 5, 6, 7, 8);
    const __m256i k_bits_in_byte_k = _mm256_set1_epi32(0x07030100);

    __m256i sixteen_bytes = _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i*)text));
    __m256i words = _mm256_shuffle_epi8(sixteen_bytes, four_from_own_position);
    /* Byte k of a word is the token's own unless another token starts in the k positions after its first. */
    __m256i later_starts = _mm256_srlv_epi32(_mm256_set1_epi32((int)bits), past_own_bit);
    __m256i passed = _mm256_and_si256(_mm256_shuffle_epi8(later_starts, low_byte_four_times), k_bits_in_byte_k);
    return _mm256_and_si256(words, _mm256_cmpeq_epi8(passed, _mm256_setzero_si256()));
}

WITH_AVX2 static size_t decode_tape_avx2(const uint8_t* text, const uint8_t* starts, size_t start, size_t stop,
                                         size_t wanted, uint32_t* positions, uint32_t* symbols) {
    size_t at = (start + 7) / 8 * 8; /* groups begin at a whole byte of the bits */
    size_t count = decode_tape_portable(text, starts, start, at < stop ? at : stop, wanted, positions, symbols);
    while (count < wanted && at + TAPE_GROUP <= stop) {
        for (int step = 0; step < TAPE_GROUP / TAPE_LANES; step++, at += TAPE_LANES) {
            uint32_t bits = leantok_load32(starts + at / 8);
            uint8_t own_bits = (uint8_t)bits;
            __m256i lanes = _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i*)&SET_BITS[own_bits]));
            __m256i packed = _mm256_permutevar8x32_epi32(tape_symbols_avx2(text + at, bits), lanes);
            _mm256_storeu_si256((__m256i*)(symbols + count), packed);
            _mm256_storeu_si256((__m256i*)(positions + count), _mm256_add_epi32(lanes, _mm256_set1_epi32((int)at)));
            count += (size_t)__builtin_popcount(own_bits);
        }
    }
    if (count >= wanted) return count;
    return count + decode_tape_portable(text, starts, at, stop, wanted - count, positions + count, symbols + count);
}
#endif
