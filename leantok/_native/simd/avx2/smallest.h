#pragma once
#include <emmintrin.h>
#include <stdint.h>

/* This keeps to what every x86-64 has, so that it is inlined in a loop that a call would slow down. There, floats have
   a vector minimum and 32-bit integers do not. The keys are the bit patterns of ordinary positive floats, which sort as
   the integers do. */
static inline uint32_t smallest_avx2(const uint32_t* keys, int count) {
    const float* values = (const float*)keys;
    __m128 a = _mm_loadu_ps(values), b = _mm_loadu_ps(values + 4);
    __m128 c = _mm_loadu_ps(values + 8), d = _mm_loadu_ps(values + 12);
    for (int i = 16; i < count; i += 16) {
        a = _mm_min_ps(a, _mm_loadu_ps(values + i));
        b = _mm_min_ps(b, _mm_loadu_ps(values + i + 4));
        c = _mm_min_ps(c, _mm_loadu_ps(values + i + 8));
        d = _mm_min_ps(d, _mm_loadu_ps(values + i + 12));
    }
    a = _mm_min_ps(_mm_min_ps(a, b), _mm_min_ps(c, d));
    a = _mm_min_ps(a, _mm_movehl_ps(a, a));
    a = _mm_min_ss(a, _mm_shuffle_ps(a, a, 1));
    return (uint32_t)_mm_cvtsi128_si32(_mm_castps_si128(a));
}
