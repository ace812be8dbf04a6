/* Bit operations that each compiler spells its own way. Words are little-endian, as our files are. */
#pragma once
#include <stdint.h>
#include <string.h>

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
#error "leantok maps little-endian files in place, so it needs a little-endian processor"
#endif

#ifdef _MSC_VER
#include <intrin.h>
static inline int leantok_trailing_zeros(uint64_t x) { unsigned long i; _BitScanForward64(&i, x); return (int)i; }
static inline int leantok_leading_zeros(uint64_t x) { unsigned long i; _BitScanReverse64(&i, x); return 63 - (int)i; }
static inline uint64_t leantok_mix(uint64_t a, uint64_t b) { return a * b ^ __umulh(a, b); }
#define leantok_prefetch(address) ((void)(address))
#define LEANTOK_INLINE static __forceinline
#else
#define leantok_trailing_zeros __builtin_ctzll
#define leantok_leading_zeros __builtin_clzll
static inline uint64_t leantok_mix(uint64_t a, uint64_t b) {
    __uint128_t product = (__uint128_t)a * b;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}
#define leantok_prefetch __builtin_prefetch
#define LEANTOK_INLINE static inline __attribute__((always_inline))
#endif

static inline uint16_t leantok_load16(const void* p) { uint16_t x; memcpy(&x, p, 2); return x; }
static inline uint32_t leantok_load32(const void* p) { uint32_t x; memcpy(&x, p, 4); return x; }
static inline uint64_t leantok_load64(const void* p) { uint64_t x; memcpy(&x, p, 8); return x; }
