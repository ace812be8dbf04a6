/* The operations that the layers are made of. `operations.h` and `product.h` write each once, for every instruction set.
 *
 * In training an activation is a matrix with a row for each feature and a column for each position. A sum over
 * features, keys or the vocabulary then runs down a column, in one order, and the lanes hold different positions.
 * The few sums along a row always take SUM_LANES partial sums, whatever the width of a vector.
 */
#pragma once
#include <stddef.h>

enum {
    SUM_LANES = 16,        /* the columns of an activation are a multiple of this, too */
    SOFTMAX_COLUMNS = 64,  /* the most that a softmax takes at once */
    BLOCK_DEPTH = 256,     /* a product works on a block of its right operand that stays in the L2 cache */
    BLOCK_COLUMNS = 256,
    WIDEST_TILE = 32,      /* in columns, of any instruction set */
    PACKED_FLOATS = BLOCK_DEPTH * BLOCK_COLUMNS
};

typedef struct { /* a matrix whose element (i, j) is data[i * row_step + j * column_step]; one step is 1 */
    const float* data;
    ptrdiff_t row_step, column_step;
} Operand;

typedef struct {
    ptrdiff_t rows, columns, depth; /* the result is rows by columns, and each element a sum of `depth` terms */
} Extent;

typedef struct {
    float gradient_scale; /* the mean over the labels, and the clipping */
    float kept;           /* of a weight, after its decay */
    float beta1, beta2, one_less_beta1, one_less_beta2;
    float step_size;      /* the learning rate over the first moment's bias correction */
    float root_scale;     /* one over the root of the second moment's */
    float epsilon;
} AdamStep;

typedef struct {
    void (*multiply)(float*, ptrdiff_t, Operand, Operand, Extent, int, float*);
    void (*dot_rows)(float*, const float*, const float*, Extent);
    void (*normalize)(float*, float*, const float*, const float*, ptrdiff_t, ptrdiff_t, float);
    void (*normalize_backward)(float*, float*, const float*, const float*, float*, const float*, ptrdiff_t, ptrdiff_t);
    void (*rotate)(float*, float*, const float*, const float*, ptrdiff_t, float);
    void (*swiglu)(float*, const float*, const float*, ptrdiff_t);
    void (*swiglu_backward)(float*, float*, const float*, ptrdiff_t);
    void (*softmax)(float*, ptrdiff_t, ptrdiff_t, float, float*, float*);
    void (*softmax_backward)(float*, const float*, ptrdiff_t, ptrdiff_t, float);
    void (*exponentials)(float*, ptrdiff_t, float, float);
    void (*add)(float*, const float*, ptrdiff_t);
    double (*squared_norm)(const float*, ptrdiff_t);
    void (*adamw)(float*, float*, float*, const float*, ptrdiff_t, AdamStep);
} Bodies;

static inline ptrdiff_t lesser(ptrdiff_t a, ptrdiff_t b) { return a < b ? a : b; }
