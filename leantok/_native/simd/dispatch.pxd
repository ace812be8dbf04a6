# The one choice of instruction set. It is inline so that no kernel has to import another module for it.

from libc.stdlib cimport getenv

cdef extern from "leantok/_native/simd/dispatch.h" nogil:
    ctypedef enum SimdLevel:  # from the narrowest; a kernel with no body for a level takes its next narrower one
        SIMD_PORTABLE
        SIMD_NEON
        SIMD_AVX2
        SIMD_AVX512
    SimdLevel best_simd "leantok_best_simd"()


cdef inline tuple simd_names():
    """By level."""
    return "portable", "neon", "avx2", "avx512"


cdef inline SimdLevel simd_level() except *:
    """The widest level that the processor runs and LEANTOK_SIMD allows. A kernel asks when it is made, and keeps it."""
    cdef const char* setting = getenv(b"LEANTOK_SIMD")
    cdef SimdLevel cap, best = best_simd()
    if setting == NULL or setting[0] == 0:
        return best
    name = setting.decode("utf-8", "replace")
    if name.lower() not in simd_names():
        raise ValueError(f"LEANTOK_SIMD is {name!r}; choose from {', '.join(simd_names())}")
    cap = <SimdLevel><int>simd_names().index(name.lower())
    if cap == SIMD_NEON and best != SIMD_NEON:  # another family's set
        return SIMD_PORTABLE
    return min(cap, best)
