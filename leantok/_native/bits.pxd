# Unaligned loads, bit counts and hashing.

from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t

cdef extern from "leantok/_native/bits.h" nogil:
    uint16_t load16 "leantok_load16"(const void* address)
    uint32_t load32 "leantok_load32"(const void* address)
    uint64_t load64 "leantok_load64"(const void* address)
    int trailing_zeros "leantok_trailing_zeros"(uint64_t word)  # `word` is not 0
    int leading_zeros "leantok_leading_zeros"(uint64_t word)    # `word` is not 0
    uint64_t mix "leantok_mix"(uint64_t a, uint64_t b)          # the halves of the 128-bit product, xored
    void prefetch "leantok_prefetch"(const void* address)
    const uint64_t GOLDEN_RATIO "0x9E3779B97F4A7C15ULL"         # scatters bits well; stored tables depend on it


cdef inline size_t take_lowest(uint64_t* bits) noexcept nogil:
    """Clear the lowest set bit, of which there is one, and return its index."""
    cdef size_t lowest = trailing_zeros(bits[0])
    bits[0] &= bits[0] - 1
    return lowest


cdef inline uint64_t hash_bytes(const uint8_t* data, size_t size) noexcept nogil:
    """A 64-bit hash that reads no byte outside `data`. Stored tables may depend on it, so it never changes."""
    cdef uint64_t low = 0, high = 0, state = 0xB7E151628AED2A6BULL + size
    cdef size_t i = 0
    if size > 16:
        while i + 16 < size:
            state = mix(load64(data + i) ^ GOLDEN_RATIO, load64(data + i + 8) ^ state)
            i += 16
        low, high = load64(data + size - 16), load64(data + size - 8)
    elif size >= 8:
        low, high = load64(data), load64(data + size - 8)
    elif size >= 4:
        low, high = load32(data), <uint64_t>load32(data + size - 4) << 16
    elif size:
        low = data[0] | data[size >> 1] << 8 | data[size - 1] << 16
    return mix(low ^ GOLDEN_RATIO, high ^ state)
