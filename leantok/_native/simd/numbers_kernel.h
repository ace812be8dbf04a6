/* Compiles the file that NUMBERS_KERNEL names, which is written in the terms of numbers.h, for each set that has them.
   CALL_ON_LEVEL then calls one of its functions, and is 0 on a level that has no such body. One kernel for each module. */
#pragma once
#include "leantok/_native/simd/numbers.h"

#ifdef LEANTOK_HAS_AVX
#define OWN(name) avx2_##name
#define TARGET WITH_AVX2
#include "leantok/_native/simd/avx2/numbers.h"
#include NUMBERS_KERNEL
#undef OWN
#undef TARGET

#define OWN(name) avx512_##name
#define TARGET WITH_AVX512
#include "leantok/_native/simd/avx512/numbers.h"
#include NUMBERS_KERNEL
#undef OWN
#undef TARGET

#define CALL_ON_LEVEL(level, name, ...) \
    ((level) == SIMD_AVX512 ? (avx512_##name(__VA_ARGS__), 1) : (level) == SIMD_AVX2 ? (avx2_##name(__VA_ARGS__), 1) : 0)
#else
#define CALL_ON_LEVEL(level, name, ...) 0
#endif
