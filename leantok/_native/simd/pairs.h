/* Looking up many pairs of symbols in a BPE model's perfect hash table, a vector of them at a time.
   `subword/models/bpe/layout.pxd` describes the table, and `merged` there is the same look-up for one pair. */
#pragma once
#include <stdint.h>

enum { PAIR_SYMBOL_BITS = 21, PAIR_PLACE_SHIFT = 40, PAIR_MEMBER_SHIFT = 60, PAIR_PILOT_BITS = 16 };

#define NUMBERS_KERNEL "leantok/_native/simd/pairs_body.h"
#include "leantok/_native/simd/numbers_kernel.h"

/* Write the symbol that each of `count` pairs merges into, or all PAIR_SYMBOL_BITS set, and return 1; or return 0 if
   `level` has no body. The three arrays are used up to the next multiple of MAX_WIDTH. */
static inline int leantok_merge_pairs(SimdLevel level, const void* buckets, const uint64_t* slots, uint64_t multiplier,
                                      uint64_t bucket_mask, uint64_t slot_mask, const uint32_t* lefts,
                                      const uint32_t* rights, size_t count, uint32_t* symbols) {
    return CALL_ON_LEVEL(level, merge_pairs, buckets, slots, multiplier, (uint32_t)bucket_mask, (uint32_t)slot_mask,
                         lefts, rights, count, symbols);
}
