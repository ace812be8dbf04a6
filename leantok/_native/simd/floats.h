/* A vector of floats, under the same names on every instruction set, so that an operation is written once.
 *
 * Each set's `floats.h` defines these names, with OWN(name) as its prefix and TARGET as its attribute. Every one of
 * them rounds each lane as IEEE 754 says and never looks at another lane, so the number of lanes cannot change a bit.
 */
#pragma once
#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "leantok/_native/simd/dispatch.h"

#ifdef __GNUC__
#define INLINE TARGET static inline __attribute__((always_inline))
#else
#define INLINE TARGET static __forceinline
#endif

#define Floats OWN(Floats)
#define LANES OWN(LANES)                 /* floats in a vector; it divides 16 */
#define TILE_ROWS OWN(TILE_ROWS)         /* the block of a matrix product that fits the registers: its rows, */
#define TILE_VECTORS OWN(TILE_VECTORS)   /* and the vectors in each */

#define vload OWN(vload)                 /* from any address */
#define vstore OWN(vstore)
#define vsplat OWN(vsplat)               /* one value in every lane */
#define vadd OWN(vadd)
#define vsub OWN(vsub)
#define vmul OWN(vmul)
#define vdiv OWN(vdiv)
#define vsqrt OWN(vsqrt)
#define vfused OWN(vfused)               /* a * b + c, rounded once */
#define vmax OWN(vmax)                   /* a > b ? a : b */
#define vmin OWN(vmin)                   /* a < b ? a : b */
#define vzero_below OWN(vzero_below)     /* x < limit ? 0 : value */
#define vas_exponent OWN(vas_exponent)   /* the float whose exponent field is the low bits of x */
#define transpose_four OWN(transpose_four) /* a block of 4 by 4 floats, from one matrix into another */

enum { MANTISSA_BITS = 23 };
