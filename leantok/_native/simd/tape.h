/* Decoding the BPE trainer's tape, whose layout `subword/training/bpe/symbols.pxd` gives. */
#pragma once
#include "leantok/_native/simd/avx2/tape.h"
#include "leantok/_native/simd/dispatch.h"
#include "leantok/_native/simd/neon/tape.h"
#include "leantok/_native/simd/portable/tape.h"

/* Write the position and the symbol of each token that starts in [start, stop), until there are `wanted` or more, and
   return how many there are. Up to 72 entries past `wanted` may be overwritten, and 8 bytes past `stop` may be read,
   of the text and of the bits. */
static inline size_t leantok_decode_tape(SimdLevel level, const uint8_t* text, const uint8_t* starts, size_t start,
                                         size_t stop, size_t wanted, uint32_t* positions, uint32_t* symbols) {
#ifdef LEANTOK_HAS_AVX
    if (level >= SIMD_AVX2) return decode_tape_avx2(text, starts, start, stop, wanted, positions, symbols);
#elif defined(LEANTOK_HAS_NEON)
    if (level == SIMD_NEON) return decode_tape_neon(text, starts, start, stop, wanted, positions, symbols);
#endif
    (void)level;
    return decode_tape_portable(text, starts, start, stop, wanted, positions, symbols);
}
