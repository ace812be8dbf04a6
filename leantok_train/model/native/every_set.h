/* The operations, compiled once for each instruction set of this build. */
#pragma once
#include "leantok/_native/simd/floats.h"
#include "leantok_train/model/native/bodies.h"

#define OWN(name) portable_##name
#define TARGET
#include "leantok/_native/simd/portable/floats.h"
#include "leantok_train/model/native/operations.h"
#undef OWN
#undef TARGET

#ifdef LEANTOK_HAS_AVX
#define OWN(name) avx2_##name
#define TARGET WITH_AVX2
#include "leantok/_native/simd/avx2/floats.h"
#include "leantok_train/model/native/operations.h"
#undef OWN
#undef TARGET

#define OWN(name) avx512_##name
#define TARGET WITH_AVX512
#include "leantok/_native/simd/avx512/floats.h"
#include "leantok_train/model/native/operations.h"
#undef OWN
#undef TARGET
#endif

#ifdef LEANTOK_HAS_NEON
#define OWN(name) neon_##name
#define TARGET
#include "leantok/_native/simd/neon/floats.h"
#include "leantok_train/model/native/operations.h"
#undef OWN
#undef TARGET
#endif

static const Bodies* bodies_of(SimdLevel level) {
    switch (level) {
#ifdef LEANTOK_HAS_AVX
    case SIMD_AVX2: return &avx2_bodies;
    case SIMD_AVX512: return &avx512_bodies;
#endif
#ifdef LEANTOK_HAS_NEON
    case SIMD_NEON: return &neon_bodies;
#endif
    default: return &portable_bodies;
    }
}
