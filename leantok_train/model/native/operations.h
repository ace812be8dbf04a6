/* Every operation but the product, included once for each instruction set. `bodies.pxd` says what each one does.
 *
 * A change that alters one bit of a result is a new version of the arithmetic: see BACKENDS in `model/backend.py`.
 */
#include "leantok_train/model/native/product.h"

#ifndef SUM_VECTORS
#define SUM_VECTORS (SUM_LANES / LANES)
#define load_some OWN(load_some)
#define store_some OWN(store_some)
#define add_up OWN(add_up)
#define vexp OWN(vexp)
#define vsigmoid OWN(vsigmoid)
enum { RUN = 64 }; /* a long sum is a sum of runs of this many terms a lane, or its small terms would be lost */
#endif

/* A vector of the next floats, of which only `left` exist: the others read as zero, and are not written. */
INLINE Floats load_some(const float* from, ptrdiff_t left) {
    if (left >= LANES) return vload(from);
    float lanes[LANES] = {0};
    for (int i = 0; i < left; i++) lanes[i] = from[i];
    return vload(lanes);
}

INLINE void store_some(float* to, ptrdiff_t left, Floats x) {
    float lanes[LANES];
    vstore(left >= LANES ? to : lanes, x);
    for (int i = 0; left < LANES && i < left; i++) to[i] = lanes[i];
}

/* The total of SUM_LANES partial sums: the upper half is added to the lower, four times. */
INLINE float add_up(const Floats* sums) {
    float lanes[SUM_LANES], eight[8], four[4];
    for (int v = 0; v < SUM_VECTORS; v++) vstore(lanes + v * LANES, sums[v]);
    for (int i = 0; i < 8; i++) eight[i] = lanes[i] + lanes[i + 8];
    for (int i = 0; i < 4; i++) four[i] = eight[i] + eight[i + 4];
    return (four[0] + four[2]) + (four[1] + four[3]);
}

INLINE float OWN(dot)(const float* a, const float* b, ptrdiff_t count) {
    Floats sums[SUM_VECTORS];
    ptrdiff_t whole = count - count % SUM_LANES;
    for (int v = 0; v < SUM_VECTORS; v++) sums[v] = vsplat(0);
    for (ptrdiff_t i = 0; i < whole; i += SUM_LANES)
        for (int v = 0; v < SUM_VECTORS; v++)
            sums[v] = vfused(vload(a + i + v * LANES), vload(b + i + v * LANES), sums[v]);
    float total = add_up(sums);
    for (ptrdiff_t i = whole; i < count; i++) total = fmaf(a[i], b[i], total);
    return total;
}

/* e^x = 2^n e^r, with n the whole number nearest to x / ln 2, and Taylor's series for the small r that is left. */
INLINE Floats vexp(Floats x) {
    const float lowest = -44.0f; /* below it the result is zero, so that no slow subnormal number follows from it */
    const float highest = 44.0f, log2_e = 1.44269504f;
    const float ln2_high = 0.693147182f, ln2_low = -1.90465430e-9f;
    const float shift = 12582912.0f + 127; /* adding 1.5 * 2^23 rounds, and leaves n + 127 in the low bits */
    Floats bounded = vmin(vsplat(highest), vmax(vsplat(lowest), x)); /* NaN stays NaN */
    Floats shifted = vfused(bounded, vsplat(log2_e), vsplat(shift));
    Floats n = vsub(shifted, vsplat(shift));
    Floats r = vfused(n, vsplat(-ln2_low), vfused(n, vsplat(-ln2_high), bounded));
    Floats series = vfused(r, vsplat(1.0f / 720), vsplat(1.0f / 120));
    series = vfused(r, series, vsplat(1.0f / 24));
    series = vfused(r, series, vsplat(1.0f / 6));
    series = vfused(r, series, vsplat(0.5f));
    series = vfused(r, series, vsplat(1));
    series = vfused(r, series, vsplat(1));
    return vzero_below(vmul(series, vas_exponent(shifted)), x, vsplat(lowest));
}

INLINE Floats vsigmoid(Floats x) { return vdiv(vsplat(1), vadd(vsplat(1), vexp(vsub(vsplat(0), x)))); }

TARGET static void OWN(dot_rows)(float* out, const float* vectors, const float* matrix, Extent size) {
    for (ptrdiff_t j = 0; j < size.columns; j++) /* each row of the matrix is fetched once */
        for (ptrdiff_t i = 0; i < size.rows; i++)
            out[i * size.columns + j] = OWN(dot)(vectors + i * size.depth, matrix + j * size.depth, size.depth);
}

TARGET static void OWN(normalize)(float* y, float* scales, const float* x, const float* weight, ptrdiff_t rows,
                                  ptrdiff_t columns, float epsilon) {
    memset(scales, 0, columns * sizeof(float));
    for (ptrdiff_t i = 0; i < rows; i++) {
        for (ptrdiff_t j = 0; j < columns; j += LANES) {
            Floats value = vload(x + i * columns + j);
            vstore(scales + j, vfused(value, value, vload(scales + j)));
        }
    }
    for (ptrdiff_t j = 0; j < columns; j += LANES) {
        Floats mean_square = vdiv(vload(scales + j), vsplat((float)rows));
        vstore(scales + j, vdiv(vsplat(1), vsqrt(vadd(mean_square, vsplat(epsilon)))));
    }
    for (ptrdiff_t i = 0; i < rows; i++)
        for (ptrdiff_t j = 0; j < columns; j += LANES)
            vstore(y + i * columns + j, vmul(vmul(vload(x + i * columns + j), vload(scales + j)), vsplat(weight[i])));
}

/* With u = x * scale and g = dy * weight: dweight = sum(dy * u) over positions, dx = scale * (g - u * mean(g * u)). */
TARGET static void OWN(normalize_backward)(float* dx, float* dweight, const float* dy, const float* x, float* scales,
                                           const float* weight, ptrdiff_t rows, ptrdiff_t columns) {
    float* overlaps = scales + columns; /* sum(g * u), then minus its mean */
    memset(overlaps, 0, columns * sizeof(float));
    for (ptrdiff_t i = 0; i < rows; i++) {
        Floats sums[SUM_VECTORS];
        for (int v = 0; v < SUM_VECTORS; v++) sums[v] = vsplat(0);
        for (ptrdiff_t start = 0; start < columns; start += SUM_LANES) {
            for (int v = 0; v < SUM_VECTORS; v++) {
                ptrdiff_t j = start + v * LANES;
                Floats term = vmul(vload(dy + i * columns + j), vmul(vload(x + i * columns + j), vload(scales + j)));
                sums[v] = vadd(sums[v], term);
                vstore(overlaps + j, vfused(term, vsplat(weight[i]), vload(overlaps + j)));
            }
        }
        dweight[i] += add_up(sums);
    }
    for (ptrdiff_t j = 0; j < columns; j += LANES) vstore(overlaps + j, vdiv(vload(overlaps + j), vsplat((float)-rows)));
    for (ptrdiff_t i = 0; i < rows; i++) {
        for (ptrdiff_t j = 0; j < columns; j += LANES) {
            ptrdiff_t at = i * columns + j;
            Floats scale = vload(scales + j), u = vmul(vload(x + at), scale), g = vmul(vload(dy + at), vsplat(weight[i]));
            vstore(dx + at, vfused(scale, vfused(u, vload(overlaps + j), g), vload(dx + at)));
        }
    }
}

TARGET static void OWN(rotate)(float* xs, float* ys, const float* cosines, const float* sines, ptrdiff_t count,
                               float direction) {
    for (ptrdiff_t i = 0; i < count; i += LANES) {
        ptrdiff_t left = count - i;
        Floats x = load_some(xs + i, left), y = load_some(ys + i, left), cosine = load_some(cosines + i, left);
        Floats sine = vmul(load_some(sines + i, left), vsplat(direction));
        store_some(xs + i, left, vsub(vmul(x, cosine), vmul(y, sine)));
        store_some(ys + i, left, vadd(vmul(y, cosine), vmul(x, sine)));
    }
}

TARGET static void OWN(swiglu)(float* out, const float* gates, const float* ups, ptrdiff_t count) {
    for (ptrdiff_t i = 0; i < count; i += LANES) {
        ptrdiff_t left = count - i;
        Floats gate = load_some(gates + i, left);
        store_some(out + i, left, vmul(vmul(gate, vsigmoid(gate)), load_some(ups + i, left)));
    }
}

/* The slope of silu(g) = g * s, where s = sigmoid(g), is s + silu(g) * (1 - s). */
TARGET static void OWN(swiglu_backward)(float* gates, float* ups, const float* dout, ptrdiff_t count) {
    for (ptrdiff_t i = 0; i < count; i += LANES) {
        Floats gate = vload(gates + i), d = vload(dout + i), s = vsigmoid(gate), silu = vmul(gate, s);
        Floats slope = vfused(silu, vsub(vsplat(1), s), s);
        vstore(gates + i, vmul(vmul(d, vload(ups + i)), slope));
        vstore(ups + i, vmul(d, silu));
    }
}

TARGET static void OWN(add)(float* total, const float* term, ptrdiff_t count) {
    for (ptrdiff_t i = 0; i < count; i += LANES)
        store_some(total + i, count - i, vadd(load_some(total + i, count - i), load_some(term + i, count - i)));
}

TARGET static void OWN(softmax)(float* x, ptrdiff_t rows, ptrdiff_t columns, float scale, float* peaks, float* totals) {
    float sums[SOFTMAX_COLUMNS], shares[SOFTMAX_COLUMNS];
    memcpy(peaks, x, columns * sizeof(float));
    for (ptrdiff_t i = 1; i < rows; i++)
        for (ptrdiff_t j = 0; j < columns; j += LANES)
            vstore(peaks + j, vmax(vload(x + i * columns + j), vload(peaks + j)));
    memset(totals, 0, columns * sizeof(float));
    for (ptrdiff_t start = 0; start < rows; start += RUN) {
        memset(sums, 0, sizeof sums);
        for (ptrdiff_t i = start; i < lesser(rows, start + RUN); i++) {
            for (ptrdiff_t j = 0; j < columns; j += LANES) {
                Floats power = vexp(vmul(vsub(vload(x + i * columns + j), vload(peaks + j)), vsplat(scale)));
                vstore(x + i * columns + j, power);
                vstore(sums + j, vadd(vload(sums + j), power));
            }
        }
        OWN(add)(totals, sums, columns);
    }
    for (ptrdiff_t j = 0; j < columns; j += LANES) vstore(shares + j, vdiv(vsplat(1), vload(totals + j)));
    for (ptrdiff_t i = 0; i < rows; i++)
        for (ptrdiff_t j = 0; j < columns; j += LANES)
            vstore(x + i * columns + j, vmul(vload(x + i * columns + j), vload(shares + j)));
}

/* dscore = scale * chance * (dchance - sum(chance * dchance)) */
TARGET static void OWN(softmax_backward)(float* d, const float* chances, ptrdiff_t rows, ptrdiff_t columns,
                                         float scale) {
    float means[SOFTMAX_COLUMNS] = {0};
    for (ptrdiff_t i = 0; i < rows; i++)
        for (ptrdiff_t j = 0; j < columns; j += LANES)
            vstore(means + j, vfused(vload(chances + i * columns + j), vload(d + i * columns + j), vload(means + j)));
    for (ptrdiff_t i = 0; i < rows; i++) {
        for (ptrdiff_t j = 0; j < columns; j += LANES) {
            ptrdiff_t at = i * columns + j;
            vstore(d + at, vmul(vmul(vload(chances + at), vsplat(scale)), vsub(vload(d + at), vload(means + j))));
        }
    }
}

TARGET static void OWN(exponentials)(float* x, ptrdiff_t count, float peak, float scale) {
    for (ptrdiff_t i = 0; i < count; i += LANES)
        store_some(x + i, count - i, vexp(vmul(vsub(load_some(x + i, count - i), vsplat(peak)), vsplat(scale))));
}

TARGET static double OWN(squared_norm)(const float* x, ptrdiff_t count) {
    double total = 0;
    for (ptrdiff_t i = 0; i < count; i += RUN * SUM_LANES)
        total += OWN(dot)(x + i, x + i, lesser(RUN * SUM_LANES, count - i));
    return total;
}

TARGET static void OWN(adamw)(float* weights, float* means, float* squares, const float* gradients, ptrdiff_t count,
                              AdamStep step) {
    for (ptrdiff_t i = 0; i < count; i += LANES) {
        ptrdiff_t left = count - i;
        Floats g = vmul(load_some(gradients + i, left), vsplat(step.gradient_scale));
        Floats mean = vmul(load_some(means + i, left), vsplat(step.beta1));
        Floats square = vmul(load_some(squares + i, left), vsplat(step.beta2));
        mean = vfused(g, vsplat(step.one_less_beta1), mean);
        square = vfused(vmul(g, g), vsplat(step.one_less_beta2), square);
        Floats spread = vfused(vsqrt(square), vsplat(step.root_scale), vsplat(step.epsilon));
        Floats decayed = vmul(load_some(weights + i, left), vsplat(step.kept));
        store_some(weights + i, left, vfused(vdiv(mean, spread), vsplat(-step.step_size), decayed));
        store_some(means + i, left, mean);
        store_some(squares + i, left, square);
    }
}

static const Bodies OWN(bodies) = {
    OWN(multiply), OWN(dot_rows), OWN(normalize), OWN(normalize_backward), OWN(rotate), OWN(swiglu),
    OWN(swiglu_backward), OWN(softmax), OWN(softmax_backward), OWN(exponentials), OWN(add), OWN(squared_norm),
    OWN(adamw),
};
