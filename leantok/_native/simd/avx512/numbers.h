/* simd/numbers.h in AVX-512. */
#include <immintrin.h>

typedef uint32_t Numbers __attribute__((vector_size(64)));
enum { WIDTH = 16 };

INLINE Numbers load_numbers(const uint32_t* from) { return (Numbers)_mm512_loadu_si512(from); }
INLINE Numbers load_small(const uint8_t* from) { return (Numbers)_mm512_cvtepu8_epi32(_mm_loadu_si128((const __m128i*)from)); }
INLINE void store_numbers(uint32_t* to, Numbers x) { _mm512_storeu_si512(to, (__m512i)x); }
INLINE Numbers in_each_lane(uint32_t x) { return (Numbers){0} + x; }
INLINE Numbers counting_from(uint32_t first) { return (Numbers){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15} + first; }
INLINE Numbers at_most(Numbers x, Numbers limit) { return (Numbers)_mm512_min_epu32((__m512i)x, (__m512i)limit); }
INLINE Numbers if_below(Numbers x, Numbers limit) { return x & (Numbers)(x < limit); }
INLINE Lanes where_equal(Numbers a, Numbers b) { return _mm512_cmpeq_epi32_mask((__m512i)a, (__m512i)b); }
INLINE Lanes where_zero(Numbers x) { return where_equal(x, in_each_lane(0)); }

INLINE Numbers carry_of_product(Numbers a, Numbers b) {
    __m512i even = _mm512_mul_epu32((__m512i)a, (__m512i)b), odd = _mm512_mul_epu32(_mm512_srli_epi64((__m512i)a, 32), (__m512i)b);
    return (Numbers)_mm512_mask_blend_epi32(0xAAAA, _mm512_srli_epi64(even, 32), odd);
}

INLINE void store_lanes(uint32_t* to, Numbers x, Lanes chosen) {
    store_numbers(to, (Numbers)_mm512_maskz_compress_epi32((__mmask16)chosen, (__m512i)x));
}

/* As in AVX2, the gathers are plain loads. Here a mask puts each in its lane, so that few blends are left. */

INLINE __m512i OWN(gather_four)(const uint32_t* table, const volatile uint32_t* index) {
    __m512i four = _mm512_set1_epi32((int)table[index[0]]);
    for (int i = 1; i < 4; i++) four = _mm512_mask_set1_epi32(four, (__mmask16)(0x1111 << i), (int)table[index[i]]);
    return four;
}

INLINE Numbers gather(const uint32_t* table, Numbers index) {
    uint32_t indices[WIDTH];
    store_numbers(indices, index);
    __m512i first = _mm512_mask_blend_epi32(0xF0F0, OWN(gather_four)(table, indices), OWN(gather_four)(table, indices + 4));
    __m512i last = _mm512_mask_blend_epi32(0xF0F0, OWN(gather_four)(table, indices + 8), OWN(gather_four)(table, indices + 12));
    return (Numbers)_mm512_mask_blend_epi32(0xFF00, first, last);
}

INLINE __m512i OWN(gather_four_wide)(const uint64_t* table, const volatile uint32_t* index) {
    __m512i four = _mm512_set1_epi64((long long)table[index[0]]);
    for (int i = 1; i < 4; i++) four = _mm512_mask_set1_epi64(four, (__mmask8)(0x11 << i), (long long)table[index[i]]);
    return four;
}

INLINE __m512i OWN(gather_eight_wide)(const uint64_t* table, const uint32_t* indices) {
    return _mm512_mask_blend_epi64(0xF0, OWN(gather_four_wide)(table, indices), OWN(gather_four_wide)(table, indices + 4));
}

INLINE void gather_halves(const uint64_t* table, Numbers index, Numbers* low, Numbers* high) {
    uint32_t indices[WIDTH];
    store_numbers(indices, index);
    __m512i first = OWN(gather_eight_wide)(table, indices), last = OWN(gather_eight_wide)(table, indices + 8);
    Numbers even = counting_from(0) << 1;
    *low = (Numbers)_mm512_permutex2var_epi32(first, (__m512i)even, last);
    *high = (Numbers)_mm512_permutex2var_epi32(first, (__m512i)(even + 1), last);
}
