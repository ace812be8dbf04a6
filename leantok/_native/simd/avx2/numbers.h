/* simd/numbers.h in AVX2. */
#include <immintrin.h>

#include "leantok/_native/simd/set_bits.h"

typedef uint32_t Numbers __attribute__((vector_size(32)));
enum { WIDTH = 8 };

INLINE Numbers load_numbers(const uint32_t* from) { return (Numbers)_mm256_loadu_si256((const __m256i*)from); }
INLINE Numbers load_small(const uint8_t* from) { return (Numbers)_mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i*)from)); }
INLINE void store_numbers(uint32_t* to, Numbers x) { _mm256_storeu_si256((__m256i*)to, (__m256i)x); }
INLINE Numbers in_each_lane(uint32_t x) { return (Numbers){0} + x; }
INLINE Numbers counting_from(uint32_t first) { return (Numbers){0, 1, 2, 3, 4, 5, 6, 7} + first; }
INLINE Numbers at_most(Numbers x, Numbers limit) { return (Numbers)_mm256_min_epu32((__m256i)x, (__m256i)limit); }
INLINE Numbers if_below(Numbers x, Numbers limit) { return x & (Numbers)(x < limit); }
INLINE Lanes where_equal(Numbers a, Numbers b) { return (Lanes)_mm256_movemask_ps((__m256)(a == b)); }
INLINE Lanes where_zero(Numbers x) { return where_equal(x, in_each_lane(0)); }

INLINE Numbers carry_of_product(Numbers a, Numbers b) {
    __m256i even = _mm256_mul_epu32((__m256i)a, (__m256i)b), odd = _mm256_mul_epu32(_mm256_srli_epi64((__m256i)a, 32), (__m256i)b);
    return (Numbers)_mm256_blend_epi32(_mm256_srli_epi64(even, 32), odd, 0xAA);
}

INLINE void store_lanes(uint32_t* to, Numbers x, Lanes chosen) {
    Numbers order = load_small((const uint8_t*)&SET_BITS[chosen]);
    store_numbers(to, (Numbers)_mm256_permutevar8x32_epi32((__m256i)x, (__m256i)order));
}

/* The gathers are plain loads, each into every lane, that blends join. On a Zen 3 that is quicker than the instruction,
   which some of Intel's microcode slows down too. Reading the indices back from memory is quicker than extracting them. */

INLINE __m256i OWN(gather_four)(const uint32_t* table, const volatile uint32_t* index) {
    __m256i first = _mm256_blend_epi32(_mm256_set1_epi32((int)table[index[0]]), _mm256_set1_epi32((int)table[index[1]]), 0x22);
    __m256i last = _mm256_blend_epi32(_mm256_set1_epi32((int)table[index[2]]), _mm256_set1_epi32((int)table[index[3]]), 0x88);
    return _mm256_blend_epi32(first, last, 0xCC);
}

INLINE Numbers gather(const uint32_t* table, Numbers index) {
    uint32_t indices[WIDTH];
    store_numbers(indices, index);
    return (Numbers)_mm256_blend_epi32(OWN(gather_four)(table, indices), OWN(gather_four)(table, indices + 4), 0xF0);
}

INLINE __m256 OWN(gather_two)(const uint64_t* table, const volatile uint32_t* index) {
    __m256i first = _mm256_set1_epi64x((long long)table[index[0]]), last = _mm256_set1_epi64x((long long)table[index[1]]);
    return (__m256)_mm256_blend_epi32(first, last, 0xCC);
}

INLINE void gather_halves(const uint64_t* table, Numbers index, Numbers* low, Numbers* high) {
    uint32_t indices[WIDTH];
    store_numbers(indices, index);
    /* A shuffle keeps to each half of a vector, so one has the entries for lanes 0, 1, 4 and 5, and one the others. */
    __m256 one = _mm256_blend_ps(OWN(gather_two)(table, indices), OWN(gather_two)(table, indices + 4), 0xF0);
    __m256 other = _mm256_blend_ps(OWN(gather_two)(table, indices + 2), OWN(gather_two)(table, indices + 6), 0xF0);
    *low = (Numbers)_mm256_shuffle_ps(one, other, _MM_SHUFFLE(2, 0, 2, 0));
    *high = (Numbers)_mm256_shuffle_ps(one, other, _MM_SHUFFLE(3, 1, 3, 1));
}
