/* The smallest of a BPE lane's keys. `count` is a multiple of 16. */
#pragma once
#include "dispatch.h"
#include "portable/smallest.h"
#ifdef LEANTOK_HAS_AVX
#include "avx2/smallest.h"
#elif defined(LEANTOK_HAS_NEON)
#include "neon/smallest.h"
#endif

static inline uint32_t leantok_smallest(SimdLevel level, const uint32_t* keys, int count) {
#ifdef LEANTOK_HAS_AVX
    if (__builtin_expect(level >= SIMD_AVX2, 1)) return smallest_avx2(keys, count);
#elif defined(LEANTOK_HAS_NEON)
    if (__builtin_expect(level == SIMD_NEON, 1)) return smallest_neon(keys, count);
#endif
    (void)level;
    return smallest_portable(keys, count);
}
