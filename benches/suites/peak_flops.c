/* Prints one core's GFLOPS in float32, on the widest vectors that it has: the best of several short bursts. */
#include <stdio.h>
#include <time.h>

#if defined(__AVX512F__)
enum { LANES = 16, CHAINS = 24 }; /* enough independent sums to hide the latency, and few enough for the registers */
#elif defined(__AVX2__)
enum { LANES = 8, CHAINS = 12 };
#else
enum { LANES = 4, CHAINS = 24 };
#endif
enum { ROUNDS = 2000000, BURSTS = 20 };

typedef float Floats __attribute__((vector_size(LANES * sizeof(float))));
static volatile Floats unknown; /* keeps the compiler from working the loop out */

int main(void) {
    double best = 0;
    for (int burst = 0; burst < BURSTS; burst++) {
        Floats sums[CHAINS], factor = unknown;
        for (int i = 0; i < CHAINS; i++) sums[i] = unknown;
        clock_t start = clock();
        for (int round = 0; round < ROUNDS; round++)
#pragma GCC unroll 24
            for (int i = 0; i < CHAINS; i++) sums[i] += sums[i] * factor;
        for (int i = 0; i < CHAINS; i++) unknown = sums[i];
        double gflops = 2e-9 * LANES * CHAINS * ROUNDS * CLOCKS_PER_SEC / (clock() - start);
        if (gflops > best) best = gflops;
    }
    printf("%.1f\n", best);
}
