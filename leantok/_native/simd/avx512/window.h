/* What ../window.h needs, in AVX-512: a window is one vector, and a comparison gives its mask. */
#pragma once
#include <immintrin.h>

typedef __m512i Bytes64;

WITH_AVX512 LEANTOK_INLINE Bytes64 load_bytes(const uint8_t* text) { return _mm512_loadu_si512(text); }

WITH_AVX512 LEANTOK_INLINE uint64_t high_bits(Bytes64 bytes) { return _mm512_movepi8_mask(bytes); }

WITH_AVX512 LEANTOK_INLINE uint64_t equal(Bytes64 bytes, int value) {
    return _mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8((char)value));
}

/* Moves `first` to 0, so that one unsigned comparison tests both ends of the range. */
WITH_AVX512 LEANTOK_INLINE uint64_t within(Bytes64 bytes, int first, int last) {
    __m512i moved = _mm512_sub_epi8(bytes, _mm512_set1_epi8((char)first));
    return _mm512_cmple_epu8_mask(moved, _mm512_set1_epi8((char)(last - first)));
}

/* A byte's low half picks its row, and its high half the bit. A byte past ASCII picks a row of zeros. */
WITH_AVX512 LEANTOK_INLINE uint64_t among(Bytes64 bytes, const AsciiSet* set) {
    __m512i rows = _mm512_broadcast_i32x4(_mm_loadu_si128((const __m128i*)set->rows));
    __m512i bit_for_half = _mm512_set1_epi64((long long)0x8040201008040201ULL);
    __m512i high_halves = _mm512_and_si512(_mm512_srli_epi16(bytes, 4), _mm512_set1_epi8(0x0F));
    return _mm512_test_epi8_mask(_mm512_shuffle_epi8(rows, bytes), _mm512_shuffle_epi8(bit_for_half, high_halves));
}

/* Packs the indices of the set bits, a byte each, with the one instruction that needs VBMI2 (Ice Lake, Zen 4). */
__attribute__((target("avx512f,avx512bw,avx512vbmi2,popcnt")))
static int list_by_packing(uint64_t bits, Py_ssize_t base, Py_ssize_t* out) {
    const __m512i counting = _mm512_set_epi64(0x3F3E3D3C3B3A3938, 0x3736353433323130, 0x2F2E2D2C2B2A2928,
                                              0x2726252423222120, 0x1F1E1D1C1B1A1918, 0x1716151413121110,
                                              0x0F0E0D0C0B0A0908, 0x0706050403020100);
    enum { LANES = 8, GROUP = 3 * LANES };
    __m512i indices = _mm512_mask_compress_epi8(counting, bits, counting), bases = _mm512_set1_epi64(base);
    int count = (int)_mm_popcnt_u64(bits), written = 0;
    do {
        __m512i widened = _mm512_cvtepu8_epi64(_mm512_castsi512_si128(indices));
        _mm512_storeu_si512(out + written, _mm512_add_epi64(bases, widened));
        indices = _mm512_alignr_epi64(indices, indices, 1);
        written += LANES;
    } while (written < GROUP || written < count);
    return count;
}

static inline int list_bits(uint64_t bits, Py_ssize_t base, Py_ssize_t* out) {
    return __builtin_cpu_supports("avx512vbmi2") ? list_by_packing(bits, base, out) : list_bits_avx2(bits, base, out);
}
