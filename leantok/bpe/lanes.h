/* The smallest of a lane's keys. */
#pragma once
#include <stdint.h>

#if (defined(__SSE2__) || defined(_M_X64)) && !defined(LEANTOK_PORTABLE)
#include <emmintrin.h>

/* Every x86-64 has a vector minimum for floats but not for 32-bit integers. The keys are the bit patterns of ordinary
   positive floats, which sort as the integers do. `count` is a multiple of 16. */
static inline uint32_t leantok_smallest(const uint32_t* keys, int count) {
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

#else

static inline uint32_t leantok_smallest(const uint32_t* keys, int count) {
    uint32_t smallest = keys[0];
    for (int i = 0; i < count; i++) smallest = keys[i] < smallest ? keys[i] : smallest;
    return smallest;
}

#endif
