/* Weighing one test for each feature, without histograms. */

#define BYTES PP_MIN(8 * WIDTH, PP_STRIP)
typedef uint8_t strip_part __attribute__((vector_size(BYTES), may_alias, aligned(1)));

/* The compiler turns each of these two into one instruction. */
INLINE strip_part lower_bytes(strip_part a, strip_part b) {
    for (int i = 0; i < BYTES; i++) a[i] = PP_MIN(a[i], b[i]);
    return a;
}

INLINE strip_part higher_bytes(strip_part a, strip_part b) {
    for (int i = 0; i < BYTES; i++) a[i] = PP_MAX(a[i], b[i]);
    return a;
}

KERNEL void bound_strip(pp_strip strip, const uint32_t *rows, int64_t count,
                        pp_strip_bounds *bounds) {
    for (int first = 0; first < PP_STRIP; first += BYTES) {
        strip_part highest = {0}, lowest = ~highest, lowest_less_one = lowest;
#pragma GCC unroll 2
        for (int64_t i = 0; i < count; i++) {
            strip_part codes = *(const strip_part *)(strip.codes + rows[i] * strip.width + first);
            lowest = lower_bytes(lowest, codes);
            highest = higher_bytes(highest, codes);
            lowest_less_one = lower_bytes(lowest_less_one, codes - 1);
        }
        *(strip_part *)(bounds->lowest + first) = lowest;
        *(strip_part *)(bounds->highest + first) = highest;
        *(strip_part *)(bounds->lowest_less_one + first) = lowest_less_one;
    }
}

INLINE void weigh_row(const uint8_t *codes, const pp_strip_tests *tests, double weight, int slots,
                      vector *sums) {
    uint32_t passing = strip_within(codes, tests->low, tests->span);
    UNROLLED
    for (int i = 0; i < slots * PARTS; i++)
        sums[i] = add_if_set(sums[i], splat(weight), (uint8_t)(passing >> i / PARTS * 8),
                             i % PARTS * WIDTH);
}

/* A narrow strip takes rows in pairs, or each addition would wait for the last. */
INLINE void weigh_rows(pp_strip strip, int slots, const pp_strip_tests *shared_tests,
                       const uint32_t *rows, const double *weights, int64_t count,
                       vector *sums_inout) {
    const pp_strip_tests tests = *shared_tests;
    const int64_t width = slots * PP_LANES;
    vector even[PP_STRIP / WIDTH] = {0}, odd[PP_STRIP / WIDTH] = {0};
    int64_t i = 0;
    for (; slots <= 2 && i + 1 < count; i += 2) {
        weigh_row(strip.codes + rows[i] * width, &tests, weights[rows[i]], slots, even);
        weigh_row(strip.codes + rows[i + 1] * width, &tests, weights[rows[i + 1]], slots, odd);
    }
    for (; i < count; i++)
        weigh_row(strip.codes + rows[i] * width, &tests, weights[rows[i]], slots, even);
    UNROLLED
    for (int part = 0; part < slots * PARTS; part++) sums_inout[part] += even[part] + odd[part];
}

KERNEL void weigh_strip(pp_strip strip, const pp_strip_tests *tests, const uint32_t *rows,
                        const double *weights, int64_t count, double *sums_out) {
    vector *sums = (vector *)sums_out;
    int slots = (int)(strip.width / PP_LANES);
    clear_slots((slot *)sums, slots);
    for (int64_t stretch; count > 0; rows += stretch, count -= stretch) {
        stretch = PP_MIN(count, PP_STRETCH);
        if (slots == 1) weigh_rows(strip, 1, tests, rows, weights, stretch, sums);
        else if (slots == 2) weigh_rows(strip, 2, tests, rows, weights, stretch, sums);
        else if (slots == 3) weigh_rows(strip, 3, tests, rows, weights, stretch, sums);
        else weigh_rows(strip, 4, tests, rows, weights, stretch, sums);
    }
}
