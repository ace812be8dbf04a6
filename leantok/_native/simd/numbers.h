/* A vector of 32-bit numbers, under the same names in AVX2 and AVX-512, so that a kernel is written once for both.
 *
 * Each set's `numbers.h` defines these names, with OWN(name) as its prefix and TARGET as its attribute. The operators
 * + - * & | << >> work on each lane, and take a plain number on their right too.
 */
#pragma once
#include <stddef.h>
#include <stdint.h>

#include "leantok/_native/simd/dispatch.h"

#define INLINE TARGET static inline __attribute__((always_inline))

#define Numbers OWN(Numbers)
#define WIDTH OWN(WIDTH)                   /* lanes in a vector; it divides MAX_WIDTH */

#define load_numbers OWN(load_numbers)     /* from any address */
#define load_small OWN(load_small)         /* a byte for each lane */
#define store_numbers OWN(store_numbers)
#define in_each_lane OWN(in_each_lane)
#define counting_from OWN(counting_from)   /* first, first + 1, ... */
#define at_most OWN(at_most)               /* x < limit ? x : limit */
#define if_below OWN(if_below)             /* x < limit ? x : 0 */
#define carry_of_product OWN(carry_of_product) /* the high 32 bits of a * b, where all lanes of b are equal */
#define gather OWN(gather)                 /* table[index], for indices under 2^31 */
#define gather_halves OWN(gather_halves)   /* the same from a table of 64-bit numbers */
#define where_equal OWN(where_equal)
#define where_zero OWN(where_zero)
#define store_lanes OWN(store_lanes)       /* the chosen lanes side by side, then anything up to a whole vector */

typedef uint32_t Lanes; /* a choice of lanes: a bit for each */
enum { MAX_WIDTH = 16 };
