"""Elementary functions in float64, by their series. Maths libraries differ in the last bit; + - * / never do."""

from libc.math cimport INFINITY, NAN, floor, fmod, frexp, isfinite, isnan, ldexp

cdef double LN2 = 0.6931471805599453
cdef double ROOT_HALF = 0.7071067811865476
cdef double TURN = 6.283185307179586
cdef double LARGEST_EXPONENT = 700  # e to a power beyond it counts as zero or infinity

cdef enum:
    TERMS = 16  # enough for float64 at the largest argument that each series is given


cpdef double exp(double x) noexcept nogil:
    """e^x"""
    if isnan(x):
        return x
    if x < -LARGEST_EXPONENT or x > LARGEST_EXPONENT:
        return 0 if x < 0 else INFINITY
    cdef double doublings = floor(x / LN2 + 0.5)
    cdef double rest = x - doublings * LN2, total = 1
    cdef int n
    for n in range(TERMS, 0, -1):
        total = 1 + total * rest / n
    return ldexp(total, <int>doublings)


cpdef double log(double x) noexcept nogil:
    """The natural logarithm, as 2 atanh((m - 1) / (m + 1)) of a mantissa m near 1."""
    if x <= 0 or not isfinite(x):
        return -INFINITY if x == 0 else x if x > 0 else NAN
    cdef int n, doublings
    cdef double mantissa = frexp(x, &doublings)
    if mantissa < ROOT_HALF:
        mantissa *= 2
        doublings -= 1
    cdef double ratio = (mantissa - 1) / (mantissa + 1), total = 0
    for n in range(TERMS, -1, -1):
        total = 1.0 / (2 * n + 1) + total * ratio * ratio
    return 2 * ratio * total + doublings * LN2


cpdef double sin(double x) noexcept nogil:
    """The sine."""
    x = within_half_a_turn(x)
    return x * alternating_series(x, 1)


cpdef double cos(double x) noexcept nogil:
    """The cosine."""
    return alternating_series(within_half_a_turn(x), 0)


cpdef double power(double base, double exponent) noexcept nogil:
    """`base`, which is not negative, to the power `exponent`."""
    return 1 if exponent == 0 else exp(exponent * log(base))


cdef double within_half_a_turn(double x) noexcept nogil:
    x = fmod(x, TURN)  # exact, by the C standard
    return x - TURN if x > TURN / 2 else x + TURN if x < -TURN / 2 else x


cdef double alternating_series(double x, int odd) noexcept nogil:
    """Taylor's series of cos x or, if `odd`, of (sin x) / x."""
    cdef double total = 1
    cdef int n
    for n in range(TERMS, 0, -1):
        total = 1 - total * x * x / ((2 * n + odd - 1) * (2 * n + odd))
    return total
