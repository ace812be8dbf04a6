/* simd/floats.h in plain C: one lane. */
typedef float Floats;
enum { LANES = 1, TILE_ROWS = 4, TILE_VECTORS = 4 };

INLINE Floats vload(const float* from) { return *from; }
INLINE void vstore(float* to, Floats x) { *to = x; }
INLINE Floats vsplat(float x) { return x; }
INLINE Floats vadd(Floats a, Floats b) { return a + b; }
INLINE Floats vsub(Floats a, Floats b) { return a - b; }
INLINE Floats vmul(Floats a, Floats b) { return a * b; }
INLINE Floats vdiv(Floats a, Floats b) { return a / b; }
INLINE Floats vsqrt(Floats x) { return sqrtf(x); }
INLINE Floats vfused(Floats a, Floats b, Floats c) { return fmaf(a, b, c); }
INLINE Floats vmax(Floats a, Floats b) { return a > b ? a : b; }
INLINE Floats vmin(Floats a, Floats b) { return a < b ? a : b; }
INLINE Floats vzero_below(Floats value, Floats x, Floats limit) { return x < limit ? 0.0f : value; }

INLINE Floats vas_exponent(Floats x) {
    uint32_t bits;
    memcpy(&bits, &x, sizeof bits);
    bits <<= MANTISSA_BITS;
    memcpy(&x, &bits, sizeof bits);
    return x;
}

INLINE void transpose_four(float* to, ptrdiff_t to_pitch, const float* from, ptrdiff_t from_pitch) {
    for (int row = 0; row < 4; row++)
        for (int column = 0; column < 4; column++) to[column * to_pitch + row] = from[row * from_pitch + column];
}
