/* simd/floats.h in AVX-512. */
#include <immintrin.h>

typedef __m512 Floats;
enum { LANES = 16, TILE_ROWS = 8, TILE_VECTORS = 2 }; /* 16 sums keep both FMA units busy */

INLINE Floats vload(const float* from) { return _mm512_loadu_ps(from); }
INLINE void vstore(float* to, Floats x) { _mm512_storeu_ps(to, x); }
INLINE Floats vsplat(float x) { return _mm512_set1_ps(x); }
INLINE Floats vadd(Floats a, Floats b) { return _mm512_add_ps(a, b); }
INLINE Floats vsub(Floats a, Floats b) { return _mm512_sub_ps(a, b); }
INLINE Floats vmul(Floats a, Floats b) { return _mm512_mul_ps(a, b); }
INLINE Floats vdiv(Floats a, Floats b) { return _mm512_div_ps(a, b); }
INLINE Floats vsqrt(Floats x) { return _mm512_sqrt_ps(x); }
INLINE Floats vfused(Floats a, Floats b, Floats c) { return _mm512_fmadd_ps(a, b, c); }
INLINE Floats vmax(Floats a, Floats b) { return _mm512_max_ps(a, b); }
INLINE Floats vmin(Floats a, Floats b) { return _mm512_min_ps(a, b); }

INLINE Floats vzero_below(Floats value, Floats x, Floats limit) {
    return _mm512_maskz_mov_ps(_mm512_cmp_ps_mask(x, limit, _CMP_NLT_UQ), value);
}

INLINE Floats vas_exponent(Floats x) {
    return _mm512_castsi512_ps(_mm512_slli_epi32(_mm512_castps_si512(x), MANTISSA_BITS));
}

INLINE void transpose_four(float* to, ptrdiff_t to_pitch, const float* from, ptrdiff_t from_pitch) {
    avx2_transpose_four(to, to_pitch, from, from_pitch);
}
