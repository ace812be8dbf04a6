/* Which instruction sets this build has bodies for, and which of them this processor runs. */
#pragma once

typedef enum { SIMD_PORTABLE, SIMD_NEON, SIMD_AVX2, SIMD_AVX512 } SimdLevel;

#if defined(__x86_64__) && defined(__GNUC__)

/* The bodies are compiled for their own set, function by function, so that the rest runs on any x86-64. */
#define LEANTOK_HAS_AVX 1
#define WITH_AVX2 __attribute__((target("avx2,fma,bmi,bmi2,popcnt")))
#define WITH_AVX512 __attribute__((target("avx512f,avx512bw,avx512vl,avx512dq,avx2,fma,bmi,bmi2,popcnt")))

static inline SimdLevel leantok_best_simd(void) {
    if (!(__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi") &&
          __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("popcnt")))
        return SIMD_PORTABLE;
    if (!(__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
          __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq")))
        return SIMD_AVX2;
    return SIMD_AVX512;
}

#elif defined(__aarch64__) && defined(__GNUC__)

#define LEANTOK_HAS_NEON 1
static inline SimdLevel leantok_best_simd(void) { return SIMD_NEON; } /* every 64-bit Arm has it */

#else

static inline SimdLevel leantok_best_simd(void) { return SIMD_PORTABLE; }

#endif
