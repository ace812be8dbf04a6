"""The choice of instruction set, for Python."""

from leantok._native.simd.dispatch cimport SIMD_NEON, SimdLevel, best_simd, simd_level, simd_names


def current():
    """The name of the level that a kernel made now would use."""
    return simd_names()[simd_level()]


def available():
    """The names of the levels that this processor runs, from the narrowest."""
    cdef SimdLevel best = best_simd()
    return [name for level, name in enumerate(simd_names()[:best + 1]) if level != SIMD_NEON or best == SIMD_NEON]
