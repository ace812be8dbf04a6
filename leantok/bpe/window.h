/* Classifies 64 bytes of UTF-8 at once, into one bit per byte, for the scanner. AVX2, where the processor has it. */
#pragma once
#include <stddef.h>
#include "leantok/_native/bits.h"

#define WINDOW_READS 66 /* the window, and the two bytes that may finish its last character */

typedef struct {
    uint64_t upper, lower, caseless, mark, digit, blank, newline; /* set at a character's first byte */
    uint64_t space, apostrophe, slash;
    uint64_t continuation; /* the bytes of a character after its first */
    uint64_t unknown;      /* the first bytes that are left for the caller to look up */
} Window;

#if defined(__x86_64__) && defined(__GNUC__)
#include <immintrin.h>
#define WITH_AVX2 __attribute__((target("avx2,bmi,popcnt")))

static inline int has_windows(void) { return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi"); }

typedef struct { __m256i low, high; } Bytes64;

WITH_AVX2 LEANTOK_INLINE Bytes64 load_bytes(const uint8_t* text) {
    return (Bytes64){_mm256_loadu_si256((const __m256i*)text), _mm256_loadu_si256((const __m256i*)(text + 32))};
}

WITH_AVX2 LEANTOK_INLINE uint64_t top_bits(__m256i low, __m256i high) {
    return (uint32_t)_mm256_movemask_epi8(low) | (uint64_t)(uint32_t)_mm256_movemask_epi8(high) << 32;
}

WITH_AVX2 LEANTOK_INLINE uint64_t equal(Bytes64 bytes, int value) {
    __m256i wanted = _mm256_set1_epi8((char)value);
    return top_bits(_mm256_cmpeq_epi8(bytes.low, wanted), _mm256_cmpeq_epi8(bytes.high, wanted));
}

/* Moves `first` to -128, so that one signed comparison tests both ends of the range. */
WITH_AVX2 LEANTOK_INLINE uint64_t within(Bytes64 bytes, int first, int last) {
    __m256i shift = _mm256_set1_epi8((char)(128 - first)), limit = _mm256_set1_epi8((char)(last - first - 127));
    return top_bits(_mm256_cmpgt_epi8(limit, _mm256_add_epi8(bytes.low, shift)),
                    _mm256_cmpgt_epi8(limit, _mm256_add_epi8(bytes.high, shift)));
}

WITH_AVX2 static void classify_window(const uint8_t* text, Window* window) {
    Bytes64 first = load_bytes(text);
    window->upper = within(first, 'A', 'Z');
    window->lower = within(first, 'a', 'z');
    window->digit = within(first, '0', '9');
    window->space = equal(first, ' ');
    window->newline = equal(first, '\n') | equal(first, '\r');
    window->blank = window->space | (within(first, '\t', '\f') & ~window->newline);
    window->apostrophe = equal(first, '\'');
    window->slash = equal(first, '/');
    window->caseless = window->mark = window->continuation = window->unknown = 0;
    uint64_t beyond_ascii = top_bits(first.low, first.high);
    if (!beyond_ascii) return;

    Bytes64 second = load_bytes(text + 1);
    window->continuation = within(first, 0x80, 0xBF);
    uint64_t thai = equal(first, 0xE0);
    if (thai) {
        Bytes64 third = load_bytes(text + 2);
        uint64_t low = thai & equal(second, 0xB8) & within(third, 0x81, 0xBA);  /* U+0E01 to U+0E3A */
        uint64_t high = thai & equal(second, 0xB9) & within(third, 0x80, 0x8E); /* U+0E40 to U+0E4E */
        window->mark = (low & (equal(third, 0xB1) | within(third, 0xB4, 0xBA))) | (high & within(third, 0x87, 0x8E));
        window->caseless = (low | high) & ~window->mark;
    } else { /* Han from U+4E00 to U+9FFF, and Hangul from U+B000 to U+CFFF */
        window->caseless = within(first, 0xE5, 0xE9) | (equal(first, 0xE4) & within(second, 0xB8, 0xBF)) |
                           within(first, 0xEB, 0xEC);
    }
    window->unknown = beyond_ascii & ~(window->continuation | window->caseless | window->mark);
}

/* Writes `base` plus the index of each set bit, and returns how many. It may write up to 64 entries: working in
   fixed groups spares the branch that a loop over the bits would mispredict in nearly every window. */
WITH_AVX2 static int write_offsets(uint64_t bits, Py_ssize_t base, Py_ssize_t* out) {
    int count = (int)_mm_popcnt_u64(bits);
    do {
        for (int i = 0; i < 16; i++) {
            *out++ = base + (Py_ssize_t)_tzcnt_u64(bits);
            bits = _blsr_u64(bits);
        }
    } while (bits);
    return count;
}
#else
static inline int has_windows(void) { return 0; }
#define classify_window(text, window) ((void)(text), memset(window, 0, sizeof(Window)))
#define write_offsets(bits, base, out) 0
#endif
