/* How near the histogram pass is to the processor's limit: the same number of additions to memory,
 * with no codes to read and no two additions waiting for each other. */
#define _POSIX_C_SOURCE 200809L
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "kernels/kernels.h"

enum { ROWS = 1 << 15, REPEATS = 300 };

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

int main(void) {
    static uint64_t packed[ROWS];
    static uint32_t rows[ROWS];
    static double weights[ROWS];
    static _Alignas(64) double histogram[PP_CODES * PP_LANES];
    for (uint32_t i = 0; i < ROWS; i++) {
        for (int lane = 0; lane < PP_LANES; lane++) packed[i] = packed[i] << 8 | (uint8_t)rand();
        rows[i] = i;
        weights[i] = 1;
    }
    pp_layer layer = {.kind = PP_CATEGORY, .height = PP_CODES, .width = PP_LANES};
    pp_panel panel = {&layer, 1, PP_LANES, PP_CODES, packed};
    const pp_kernels *kernels = pp_kernels_of(&(pp_control){.kernel = pp_best_kernel()});

    double real = INFINITY, ideal = INFINITY;
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        double start = now();
        kernels->count_panel(&panel, rows, weights, ROWS, &(pp_destination){.counted = histogram});
        double middle = now();
        for (int i = 0; i < ROWS; i++) {
            volatile double *cells = histogram + i % PP_CODES * PP_LANES;
            double weight = weights[i];
#pragma GCC unroll 8
            for (int lane = 0; lane < PP_LANES; lane++) cells[lane] += weight;
        }
        ideal = fmin(ideal, now() - middle);
        real = fmin(real, middle - start);
    }
    printf("\nHistogram pass: %.3f ns an addition; the processor's limit: %.3f ns (%.0f%%)\n",
           real * 1e9 / (ROWS * PP_LANES), ideal * 1e9 / (ROWS * PP_LANES), 100 * ideal / real);
    return 0;
}
