/* The table by which a vector body packs the chosen ones of eight lanes together. */
#pragma once
#include <stdint.h>

/* SET_BITS[b] has the numbers of the bits that are set in b, in rising order, one in each byte: number i goes to
   the byte that the set bits below it count up to. */
#define BIT(b, i) ((b) >> (i) & 1)
#define BELOW(b, i) (BIT(b, 0) * (i > 0) + BIT(b, 1) * (i > 1) + BIT(b, 2) * (i > 2) + BIT(b, 3) * (i > 3) + \
                     BIT(b, 4) * (i > 4) + BIT(b, 5) * (i > 5) + BIT(b, 6) * (i > 6))
#define PLACE(b, i) ((uint64_t)(BIT(b, i) * i) << 8 * BELOW(b, i))
#define ROW(b) (PLACE(b, 1) | PLACE(b, 2) | PLACE(b, 3) | PLACE(b, 4) | PLACE(b, 5) | PLACE(b, 6) | PLACE(b, 7))
#define ROWS4(b) ROW(b), ROW(b + 1), ROW(b + 2), ROW(b + 3)
#define ROWS16(b) ROWS4(b), ROWS4(b + 4), ROWS4(b + 8), ROWS4(b + 12)
#define ROWS64(b) ROWS16(b), ROWS16(b + 16), ROWS16(b + 32), ROWS16(b + 48)
static const uint64_t SET_BITS[256] = {ROWS64(0), ROWS64(64), ROWS64(128), ROWS64(192)};
#undef BIT
#undef BELOW
#undef PLACE
#undef ROW
#undef ROWS4
#undef ROWS16
#undef ROWS64
