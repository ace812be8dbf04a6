/* simd/floats.h in NEON. */
#include <arm_neon.h>

typedef float32x4_t Floats;
enum { LANES = 4, TILE_ROWS = 4, TILE_VECTORS = 4 }; /* 16 of the 32 registers hold sums */

INLINE Floats vload(const float* from) { return vld1q_f32(from); }
INLINE void vstore(float* to, Floats x) { vst1q_f32(to, x); }
INLINE Floats vsplat(float x) { return vdupq_n_f32(x); }
INLINE Floats vadd(Floats a, Floats b) { return vaddq_f32(a, b); }
INLINE Floats vsub(Floats a, Floats b) { return vsubq_f32(a, b); }
INLINE Floats vmul(Floats a, Floats b) { return vmulq_f32(a, b); }
INLINE Floats vdiv(Floats a, Floats b) { return vdivq_f32(a, b); }
INLINE Floats vsqrt(Floats x) { return vsqrtq_f32(x); }
INLINE Floats vfused(Floats a, Floats b, Floats c) { return vfmaq_f32(c, a, b); }
/* Not NEON's own maximum and minimum, which treat zeros and NaN otherwise. */
INLINE Floats vmax(Floats a, Floats b) { return vbslq_f32(vcgtq_f32(a, b), a, b); }
INLINE Floats vmin(Floats a, Floats b) { return vbslq_f32(vcltq_f32(a, b), a, b); }

INLINE Floats vzero_below(Floats value, Floats x, Floats limit) {
    return vbslq_f32(vcltq_f32(x, limit), vdupq_n_f32(0), value);
}

INLINE Floats vas_exponent(Floats x) {
    return vreinterpretq_f32_u32(vshlq_n_u32(vreinterpretq_u32_f32(x), MANTISSA_BITS));
}

INLINE void transpose_four(float* to, ptrdiff_t to_pitch, const float* from, ptrdiff_t from_pitch) {
    float block[16];
    for (int i = 0; i < 4; i++) vst1q_f32(block + 4 * i, vld1q_f32(from + i * from_pitch));
    float32x4x4_t columns = vld4q_f32(block);
    for (int i = 0; i < 4; i++) vst1q_f32(to + i * to_pitch, columns.val[i]);
}
