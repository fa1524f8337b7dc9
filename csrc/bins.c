/* Putting values into the bins that a discretizer's thresholds mark. */
#include "common.h"

enum { BIN_BLOCK = 1024 };

static void assign_column(const float *values, int32_t rows, const float *thresholds, int32_t count,
                          int32_t *bins_out) {
    for (int32_t first = 0; first < rows; first += BIN_BLOCK) {
        int32_t size = PP_MIN(rows - first, BIN_BLOCK);
        const float *block = values + first;
        int32_t *bins = bins_out + first;
        memset(bins, 0, (size_t)size * sizeof(int32_t));
        /* A bisection of the whole block in step, so that no load waits for the one before. */
        for (int32_t choices = count + 1; choices > 1; choices -= choices / 2) {
            int32_t half = choices / 2;
            for (int32_t i = 0; i < size; i++) {
                bins[i] += half & -(block[i] >= thresholds[bins[i] + half - 1]);
            }
        }
        for (int32_t i = 0; i < size; i++) bins[i] = isnan(block[i]) ? count + 1 : bins[i];
    }
}

void pp_assign_bins(const float *values, int32_t columns, int32_t rows, const float *thresholds,
                    const int64_t *bounds, int32_t *bins_out) {
    for (int32_t at = 0; at < columns; at++, values += rows, bins_out += rows) {
        int32_t count = (int32_t)(bounds[at + 1] - bounds[at]);
        assign_column(values, rows, thresholds + bounds[at], count, bins_out);
    }
}
