"""Philox4x64-10 (Salmon and others, 2011): the integers that NumPy's `Philox(key=key).random_raw()` gives."""

from libc.stdint cimport uint64_t

cdef enum:
    PER_COUNTER = 4  # integers
    ROUNDS = 10
    PART_BITS = 16
    LARGEST_PART = (1 << PART_BITS) - 1

cdef uint64_t[2] MULTIPLIERS = [0xD2E7470EE14C6C93ULL, 0xCA5A826395121157ULL]
cdef uint64_t[2] KEY_STEPS = [0x9E3779B97F4A7C15ULL, 0xBB67AE8584CAA73BULL]

cdef struct Key:
    uint64_t low
    uint64_t high


def raw_integers(bytes key not None, uint64_t start, Py_ssize_t count):
    """The bytes of `count` integers from position `start` on, of the stream with this 16-byte key."""
    cdef bytearray result = bytearray(<object>count * sizeof(uint64_t))
    cdef uint64_t* out = <uint64_t*><char*>result
    cdef Key halves = key_of(key)
    cdef uint64_t[PER_COUNTER] block
    cdef Py_ssize_t i
    for i in range(count):
        if i == 0 or (start + i) % PER_COUNTER == 0:
            encrypt(block, halves, (start + i) // PER_COUNTER)
        out[i] = block[(start + i) % PER_COUNTER]
    return result


def summed_parts(bytes key not None, float scale, Py_ssize_t count):
    """The bytes of a float for each integer of the stream: the sum of its four 16-bit parts, centred, times `scale`."""
    cdef bytearray result = bytearray(<object>count * sizeof(float))
    cdef float* out = <float*><char*>result
    cdef Key halves = key_of(key)
    cdef uint64_t[PER_COUNTER] block
    cdef Py_ssize_t i
    cdef int part, total
    with nogil:
        for i in range(count):
            if i % PER_COUNTER == 0:
                encrypt(block, halves, i // PER_COUNTER)
            total = -2 * LARGEST_PART
            for part in range(4):
                total += <int>((block[i % PER_COUNTER] >> (part * PART_BITS)) & LARGEST_PART)
            out[i] = <float>total * scale
    return result


cdef Key key_of(bytes key) except *:
    return Key(int.from_bytes(key[:8], "little"), int.from_bytes(key[8:16], "little"))


cdef void encrypt(uint64_t* block, Key key, uint64_t counter) noexcept nogil:
    cdef uint64_t a = counter + 1, b = 0, c = 0, d = 0  # NumPy counts before it draws
    for _ in range(ROUNDS):
        a, b, c, d = (
            high_product(MULTIPLIERS[1], c) ^ b ^ key.low,
            MULTIPLIERS[1] * c,
            high_product(MULTIPLIERS[0], a) ^ d ^ key.high,
            MULTIPLIERS[0] * a,
        )
        key.low += KEY_STEPS[0]
        key.high += KEY_STEPS[1]
    block[0], block[1], block[2], block[3] = a, b, c, d


cdef inline uint64_t high_product(uint64_t x, uint64_t y) noexcept nogil:
    """The upper 64 bits of x * y, by halves: not every compiler has a 128-bit type."""
    cdef uint64_t half = 0xFFFFFFFFULL
    cdef uint64_t middle = (x >> 32) * (y & half) + (((x & half) * (y & half)) >> 32)
    cdef uint64_t carried = (x & half) * (y >> 32) + (middle & half)
    return (x >> 32) * (y >> 32) + (middle >> 32) + (carried >> 32)
