/* simd/floats.h in AVX2 with FMA. */
#include <immintrin.h>

typedef __m256 Floats;
enum { LANES = 8, TILE_ROWS = 6, TILE_VECTORS = 2 }; /* 12 of the 16 registers hold sums */

INLINE Floats vload(const float* from) { return _mm256_loadu_ps(from); }
INLINE void vstore(float* to, Floats x) { _mm256_storeu_ps(to, x); }
INLINE Floats vsplat(float x) { return _mm256_set1_ps(x); }
INLINE Floats vadd(Floats a, Floats b) { return _mm256_add_ps(a, b); }
INLINE Floats vsub(Floats a, Floats b) { return _mm256_sub_ps(a, b); }
INLINE Floats vmul(Floats a, Floats b) { return _mm256_mul_ps(a, b); }
INLINE Floats vdiv(Floats a, Floats b) { return _mm256_div_ps(a, b); }
INLINE Floats vsqrt(Floats x) { return _mm256_sqrt_ps(x); }
INLINE Floats vfused(Floats a, Floats b, Floats c) { return _mm256_fmadd_ps(a, b, c); }
INLINE Floats vmax(Floats a, Floats b) { return _mm256_max_ps(a, b); }
INLINE Floats vmin(Floats a, Floats b) { return _mm256_min_ps(a, b); }

INLINE Floats vzero_below(Floats value, Floats x, Floats limit) {
    return _mm256_andnot_ps(_mm256_cmp_ps(x, limit, _CMP_LT_OQ), value);
}

INLINE Floats vas_exponent(Floats x) {
    return _mm256_castsi256_ps(_mm256_slli_epi32(_mm256_castps_si256(x), MANTISSA_BITS));
}

INLINE void transpose_four(float* to, ptrdiff_t to_pitch, const float* from, ptrdiff_t from_pitch) {
    __m128 rows[4];
    for (int i = 0; i < 4; i++) rows[i] = _mm_loadu_ps(from + i * from_pitch);
    _MM_TRANSPOSE4_PS(rows[0], rows[1], rows[2], rows[3]);
    for (int i = 0; i < 4; i++) _mm_storeu_ps(to + i * to_pitch, rows[i]);
}
