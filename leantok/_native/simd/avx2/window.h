/* What ../window.h needs, in AVX2. */
#pragma once
#include <immintrin.h>

typedef struct { __m256i low, high; } Bytes64;

WITH_AVX2 LEANTOK_INLINE Bytes64 load_bytes(const uint8_t* text) {
    return (Bytes64){_mm256_loadu_si256((const __m256i*)text), _mm256_loadu_si256((const __m256i*)(text + 32))};
}

WITH_AVX2 LEANTOK_INLINE uint64_t high_bits(Bytes64 bytes) {
    return (uint32_t)_mm256_movemask_epi8(bytes.low) | (uint64_t)(uint32_t)_mm256_movemask_epi8(bytes.high) << 32;
}

WITH_AVX2 LEANTOK_INLINE uint64_t equal(Bytes64 bytes, int value) {
    __m256i wanted = _mm256_set1_epi8((char)value);
    return high_bits((Bytes64){_mm256_cmpeq_epi8(bytes.low, wanted), _mm256_cmpeq_epi8(bytes.high, wanted)});
}

/* Moves `first` to -128, so that one signed comparison tests both ends of the range. */
WITH_AVX2 LEANTOK_INLINE uint64_t within(Bytes64 bytes, int first, int last) {
    __m256i shift = _mm256_set1_epi8((char)(128 - first));
    __m256i limit = _mm256_set1_epi8((char)(last - first - 127));
    return high_bits((Bytes64){_mm256_cmpgt_epi8(limit, _mm256_add_epi8(bytes.low, shift)),
                               _mm256_cmpgt_epi8(limit, _mm256_add_epi8(bytes.high, shift))});
}

/* A byte's low half picks its row, and its high half the bit. A byte past ASCII picks a row of zeros. */
WITH_AVX2 LEANTOK_INLINE __m256i outside_set(__m256i bytes, __m256i rows) {
    __m256i bit_for_half = _mm256_set1_epi64x((long long)0x8040201008040201ULL);
    __m256i high_halves = _mm256_and_si256(_mm256_srli_epi16(bytes, 4), _mm256_set1_epi8(0x0F));
    __m256i hits = _mm256_and_si256(_mm256_shuffle_epi8(rows, bytes), _mm256_shuffle_epi8(bit_for_half, high_halves));
    return _mm256_cmpeq_epi8(hits, _mm256_setzero_si256());
}

WITH_AVX2 LEANTOK_INLINE uint64_t among(Bytes64 bytes, const AsciiSet* set) {
    __m256i rows = _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i*)set->rows));
    return ~high_bits((Bytes64){outside_set(bytes.low, rows), outside_set(bytes.high, rows)});
}

WITH_AVX2 static int list_bits(uint64_t bits, Py_ssize_t base, Py_ssize_t* out) {
    enum { GROUP = 16 };
    int count = (int)_mm_popcnt_u64(bits);
    do {
        for (int i = 0; i < GROUP; i++) {
            out[i] = base + (Py_ssize_t)_tzcnt_u64(bits);
            bits = _blsr_u64(bits);
        }
        out += GROUP;
    } while (bits);
    return count;
}
