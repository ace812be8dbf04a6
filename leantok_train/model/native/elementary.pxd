cpdef double exp(double x) noexcept nogil
cpdef double log(double x) noexcept nogil
cpdef double sin(double x) noexcept nogil
cpdef double cos(double x) noexcept nogil
cpdef double power(double base, double exponent) noexcept nogil
