/* The matrix product, included once for each instruction set. It gives the bits of this loop:
 *
 *     for each row i and column j:
 *         sum = adding ? c[i][j] : 0
 *         for k from 0 to depth: sum = fmaf(a[i][k], b[k][j], sum)
 *         c[i][j] = sum
 *
 * The rest only decides which elements advance side by side, and where their operands lie. A tile of C stays in
 * registers, its few rows of A in the L1 cache, and a block of B, copied into panels of a tile's width, in the L2.
 */
#ifndef TILE_COLUMNS
#include "leantok/_native/bits.h"

#define TILE_COLUMNS (TILE_VECTORS * LANES)
enum { NARROW_PITCH = 64 }; /* rows of B this close together are as good as a panel */
enum { LINE_FLOATS = 16 };  /* in a cache line */

typedef struct { /* a block of B: element (k, j) of panel p is data[p * panel_step + k * row_step + j] */
    const float* data;
    ptrdiff_t panel_step, row_step;
} Panels;
#endif

/* One tile. `height` is a constant at each call, so that the loops unroll and the sums stay in registers.
 * Given `copy`, A is transposed, and its terms are also put there, side by side. */
INLINE void OWN(tile)(const int height, float* c, ptrdiff_t pitch, Operand a, const float* b, ptrdiff_t b_step,
                      ptrdiff_t depth, int adding, float* copy) {
    Floats sums[TILE_ROWS][TILE_VECTORS];
    for (int i = 0; i < height; i++)
        for (int j = 0; j < TILE_VECTORS; j++) sums[i][j] = adding ? vload(c + i * pitch + j * LANES) : vsplat(0);
    for (ptrdiff_t k = 0; k < depth; k++) {
        Floats right[TILE_VECTORS];
        if (copy) memcpy(copy + k * height, a.data + k * a.column_step, height * sizeof(float));
        for (int j = 0; j < TILE_VECTORS; j++) right[j] = vload(b + k * b_step + j * LANES);
        for (int i = 0; i < height; i++) {
            Floats left = vsplat(a.data[i * a.row_step + k * a.column_step]);
            for (int j = 0; j < TILE_VECTORS; j++) sums[i][j] = vfused(left, right[j], sums[i][j]);
        }
    }
    for (int i = 0; i < height; i++)
        for (int j = 0; j < TILE_VECTORS; j++) vstore(c + i * pitch + j * LANES, sums[i][j]);
}

/* The last columns go through a tile of full width. */
INLINE void OWN(edge_tile)(const int height, float* c, ptrdiff_t pitch, Operand a, const float* b, ptrdiff_t b_step,
                           ptrdiff_t depth, int adding, ptrdiff_t width) {
    float edge[TILE_ROWS * TILE_COLUMNS] = {0};
    for (int i = 0; adding && i < height; i++) memcpy(edge + i * TILE_COLUMNS, c + i * pitch, width * sizeof(float));
    OWN(tile)(height, edge, TILE_COLUMNS, a, b, b_step, depth, 1, NULL);
    for (int i = 0; i < height; i++) memcpy(c + i * pitch, edge + i * TILE_COLUMNS, width * sizeof(float));
}

/* Start fetching the terms from `first` to `stop` of `height` rows of A. */
INLINE void OWN(fetch_terms)(const int height, Operand a, ptrdiff_t first, ptrdiff_t stop) {
    if (a.column_step != 1) {
        for (ptrdiff_t k = first; k < stop; k++) leantok_prefetch(a.data + k * a.column_step + height - 1);
        return;
    }
    for (ptrdiff_t k = first; k < stop; k += LINE_FLOATS)
        for (int i = 0; i < height; i++) leantok_prefetch(a.data + i * a.row_step + k);
}

/* `height` rows of C, across a block of B. `size.rows` are left, these included.
 *
 * Weights and their gradients are too large to stay in a cache. So each tile starts fetching the next tile of C, and
 * its share of the next rows of A.
 */
INLINE void OWN(strip)(const int height, float* c, ptrdiff_t pitch, Operand a, Panels b, Extent size, int adding) {
    float gathered[BLOCK_DEPTH * TILE_ROWS];
    int has_next = size.rows >= 2 * height;
    Operand next = {a.data + (has_next ? height * a.row_step : 0), a.row_step, a.column_step};
    ptrdiff_t whole_tiles = size.columns / TILE_COLUMNS;
    ptrdiff_t share = whole_tiles ? ((size.depth - 1) / (whole_tiles * LINE_FLOATS) + 1) * LINE_FLOATS : 0;
    for (ptrdiff_t number = 0; number < whole_tiles; number++) {
        float* tile = c + number * TILE_COLUMNS;
        const float* panel = b.data + number * b.panel_step;
        if (has_next) {
            const float* next_tile = number + 1 < whole_tiles ? tile + TILE_COLUMNS : c + height * pitch;
            OWN(fetch_terms)(height, (Operand){next_tile, pitch, 1}, 0, TILE_COLUMNS);
            OWN(fetch_terms)(height, next, number * share, lesser(size.depth, (number + 1) * share));
        }
        if (number == 0 && a.column_step != 1) { /* its terms lie far apart, and would evict each other */
            OWN(tile)(height, tile, pitch, a, panel, b.row_step, size.depth, adding, gathered);
            a = (Operand){gathered, 1, height};
        } else {
            OWN(tile)(height, tile, pitch, a, panel, b.row_step, size.depth, adding, NULL);
        }
    }
    if (size.columns % TILE_COLUMNS)
        OWN(edge_tile)(height, c + whole_tiles * TILE_COLUMNS, pitch, a, b.data + whole_tiles * b.panel_step,
                       b.row_step, size.depth, adding, size.columns % TILE_COLUMNS);
}

/* Copy `width` columns of B into a panel. The columns that it lacks are zero. */
TARGET static void OWN(pack_panel)(float* panel, Operand b, ptrdiff_t width, ptrdiff_t depth) {
    ptrdiff_t k = 0;
    if (width == TILE_COLUMNS && b.column_step == 1) {
        for (; k < depth; k++)
            for (int j = 0; j < TILE_COLUMNS; j += LANES)
                vstore(panel + k * TILE_COLUMNS + j, vload(b.data + k * b.row_step + j));
    } else if (width == TILE_COLUMNS) {
        k = depth - depth % 4;
        for (int j = 0; j < TILE_COLUMNS; j += 4)
            for (ptrdiff_t row = 0; row < k; row += 4)
                transpose_four(panel + row * TILE_COLUMNS + j, TILE_COLUMNS, b.data + j * b.column_step + row,
                               b.column_step);
    }
    for (; k < depth; k++)
        for (int j = 0; j < TILE_COLUMNS; j++)
            panel[k * TILE_COLUMNS + j] = j < width ? b.data[k * b.row_step + j * b.column_step] : 0;
}

TARGET static Panels OWN(panels_of)(Operand b, ptrdiff_t columns, ptrdiff_t depth, float* packed) {
    if (b.column_step == 1 && b.row_step <= NARROW_PITCH && columns % TILE_COLUMNS == 0)
        return (Panels){b.data, TILE_COLUMNS, b.row_step};
    for (ptrdiff_t j = 0; j < columns; j += TILE_COLUMNS) {
        Operand part = {b.data + j * b.column_step, b.row_step, b.column_step};
        OWN(pack_panel)(packed + j * depth, part, lesser(TILE_COLUMNS, columns - j), depth);
    }
    return (Panels){packed, TILE_COLUMNS * depth, TILE_COLUMNS};
}

TARGET static void OWN(multiply_block)(float* c, ptrdiff_t pitch, Operand a, Panels b, Extent size, int adding) {
    ptrdiff_t height;
    for (ptrdiff_t i = 0; i < size.rows; i += height) {
        Extent left = {size.rows - i, size.columns, size.depth};
        Operand rows = {a.data + i * a.row_step, a.row_step, a.column_step};
        height = left.rows >= TILE_ROWS ? TILE_ROWS : left.rows >= 4 ? 4 : left.rows >= 2 ? 2 : 1;
        if (height == TILE_ROWS) OWN(strip)(TILE_ROWS, c + i * pitch, pitch, rows, b, left, adding);
        else if (height == 4) OWN(strip)(4, c + i * pitch, pitch, rows, b, left, adding);
        else if (height == 2) OWN(strip)(2, c + i * pitch, pitch, rows, b, left, adding);
        else OWN(strip)(1, c + i * pitch, pitch, rows, b, left, adding);
    }
}

/* The size of the fewest equal blocks, of at most `most`, that cover `total`; a multiple of `unit`. */
INLINE ptrdiff_t OWN(block_size)(ptrdiff_t total, ptrdiff_t most, ptrdiff_t unit) {
    ptrdiff_t blocks = (total + most - 1) / most, size = (total + blocks - 1) / blocks;
    return (size + unit - 1) / unit * unit;
}

TARGET static void OWN(multiply)(float* c, ptrdiff_t pitch, Operand a, Operand b, Extent size, int adding,
                                 float* packed) {
    ptrdiff_t width = OWN(block_size)(size.columns, BLOCK_COLUMNS, TILE_COLUMNS);
    ptrdiff_t depth = OWN(block_size)(size.depth, BLOCK_DEPTH, 4);
    for (ptrdiff_t j = 0; j < size.columns; j += width) {
        for (ptrdiff_t k = 0; k < size.depth; k += depth) { /* a later block goes on from the sums so far */
            Extent block = {size.rows, lesser(width, size.columns - j), lesser(depth, size.depth - k)};
            Operand left = {a.data + k * a.column_step, a.row_step, a.column_step};
            Operand right = {b.data + k * b.row_step + j * b.column_step, b.row_step, b.column_step};
            Panels panels = OWN(panels_of)(right, block.columns, block.depth, packed);
            OWN(multiply_block)(c + j, pitch, left, panels, block, adding || k > 0);
        }
    }
}
