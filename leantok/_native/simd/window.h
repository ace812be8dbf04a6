/* Classifies 64 bytes of UTF-8 at once for the scanners, into masks in which bit i stands for byte i.

   An instruction set supplies `Bytes64`, `load_bytes`, `high_bits`, `equal`, `within`, `among` and `list_bits`.
   The portable level has no windows: there a scanner takes one character at a time. */
#pragma once
#include <stddef.h>
#include "leantok/_native/bits.h"
#include "leantok/_native/simd/dispatch.h"

enum { WINDOW_SIZE = 64, WINDOW_READS = WINDOW_SIZE + 2 }; /* two more bytes may finish its last character */

typedef struct {
    uint64_t upper, lower, caseless, mark, digit, blank, newline; /* set at a character's first byte */
    uint64_t han;                                                 /* those of `caseless` that are common ideographs */
    uint64_t space, apostrophe, slash;
    uint64_t continuation; /* the bytes of a character after its first */
    uint64_t unknown;      /* the first bytes that are in no mask yet, and are left for the caller to look up */
} Window;

/* A set of ASCII characters: the character c is bit c / 16 of `rows[c % 16]`. */
typedef struct { uint8_t rows[16]; } AsciiSet;

/* Every set writes the same few names, and these make them its own: `equal` is `equal_avx2` while WINDOW_SET is avx2. */
#define JOIN_NAMES(name, set) name##_##set
#define NAME_IN(name, set) JOIN_NAMES(name, set)
#define Bytes64 NAME_IN(Bytes64, WINDOW_SET)
#define load_bytes NAME_IN(load_bytes, WINDOW_SET)
#define high_bits NAME_IN(high_bits, WINDOW_SET)
#define equal NAME_IN(equal, WINDOW_SET)
#define within NAME_IN(within, WINDOW_SET)
#define among NAME_IN(among, WINDOW_SET)
#define list_bits NAME_IN(list_bits, WINDOW_SET)
#define classify_thai NAME_IN(classify_thai, WINDOW_SET)
#define classify_han_and_hangul NAME_IN(classify_han_and_hangul, WINDOW_SET)
#define classify NAME_IN(classify, WINDOW_SET)
#define find_members NAME_IN(find_members, WINDOW_SET)

#if LEANTOK_HAS_AVX
#define WINDOW_SET avx2
#define WINDOW_TARGET WITH_AVX2
#include "leantok/_native/simd/avx2/window.h"
#include "leantok/_native/simd/window_classes.h"
#undef WINDOW_SET
#undef WINDOW_TARGET
#define WINDOW_SET avx512
#define WINDOW_TARGET WITH_AVX512
#include "leantok/_native/simd/avx512/window.h"
#include "leantok/_native/simd/window_classes.h"
#define ON_LEVEL(level, name, ...) ((level) == SIMD_AVX512 ? name##_avx512(__VA_ARGS__) : name##_avx2(__VA_ARGS__))
#elif LEANTOK_HAS_NEON
#define WINDOW_SET neon
#define WINDOW_TARGET
#include "leantok/_native/simd/neon/window.h"
#include "leantok/_native/simd/window_classes.h"
#define ON_LEVEL(level, name, ...) name##_neon(__VA_ARGS__)
#else
#define ON_LEVEL(level, name, ...) 0 /* the calls are still compiled, and are never made */
#endif

#undef Bytes64
#undef load_bytes
#undef high_bits
#undef equal
#undef within
#undef among
#undef list_bits
#undef classify_thai
#undef classify_han_and_hangul
#undef classify
#undef find_members

static inline int has_windows(SimdLevel level) { return level != SIMD_PORTABLE; }

static inline void classify_window(SimdLevel level, const uint8_t* text, Window* window) {
    (void)ON_LEVEL(level, classify, text, window);
}

static inline uint64_t find_ascii(SimdLevel level, const uint8_t* text, const AsciiSet* set) {
    return ON_LEVEL(level, find_members, text, set);
}

/* Writes `base` plus the index of each set bit, of which there is one, and returns how many. It may write up to 64
   entries: working in fixed groups spares the branch that a loop over the bits would mispredict in most windows. */
static inline int write_offsets(SimdLevel level, uint64_t bits, Py_ssize_t base, Py_ssize_t* out) {
    return ON_LEVEL(level, list_bits, bits, base, out);
}
