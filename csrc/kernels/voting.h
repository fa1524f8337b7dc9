/* Prediction for a block of rows. */

INLINE void compare_words(const double *values, int64_t words, relation to, double bound,
                          uint64_t *bits) {
    for (int64_t word = 0; word < words; word++)
        compare_values(values + word * PP_WORD, to, splat(bound), bits + word);
}

/* An interval is a single value or is open at one end, so one comparison does. */
KERNEL void test_block(const double *values, int first_word, int64_t words,
                       const pp_interval *intervals, int64_t count, pp_block_mask *masks) {
    for (int64_t i = 0; i < count; i++) {
        pp_interval test = intervals[i];
        uint64_t *bits = masks[i].words + first_word;
        if (test.low == test.high) compare_words(values, words, EQUAL, test.low, bits);
        else if (test.low == -INFINITY) compare_words(values, words, AT_MOST, test.high, bits);
        else compare_words(values, words, AT_LEAST, test.low, bits);
    }
}

/* A fork empties its source, so that the next tree finds the masks of inner nodes clear. */
KERNEL void fork_block(const pp_fork *forks, int64_t count, pp_block_mask *masks) {
    typedef uint64_t words __attribute__((vector_size(8 * WIDTH), may_alias));
    for (int64_t i = 0; i < count; i++) {
        pp_fork fork = forks[i];
        UNROLLED
        for (int part = 0; part < PP_BLOCK_WORDS / WIDTH; part++) {
            words *source = (words *)&masks[fork.source] + part;
            words rows = *source, passing = ((words *)&masks[fork.test])[part];
            if (fork.source != PP_EVERY_ROW) *source = (words){0};
            ((words *)&masks[fork.inside])[part] |= rows & passing;
            ((words *)&masks[fork.outside])[part] |= rows & ~passing;
        }
    }
}

/* One class's votes, added in the order of the trees. */
KERNEL void vote_block(const pp_block_mask *masks, const double *alphas, int64_t count,
                       double *votes) {
    for (int first = 0; first < PP_BLOCK; first += 8 * WIDTH) {
        vector sums[8];
        memcpy(sums, votes + first, sizeof sums);
        for (int64_t vote = 0; vote < count; vote++) {
            const uint8_t *bits = (const uint8_t *)masks[vote].words + first / 8;
            vector alpha = splat(alphas[vote]);
            UNROLLED
            for (int i = 0; i < 8; i++)
                sums[i] =
                    add_if_set(sums[i], alpha, (unsigned)bits[i * WIDTH / 8] >> i * WIDTH % 8);
        }
        memcpy(votes + first, sums, sizeof sums);
    }
}

enum { TOGETHER = 12 };

/* Several rows descend together, without branches, so that their memory accesses overlap. */
INLINE void walk_together(const pp_step *steps, int32_t root, const double *values, int64_t stride,
                          int rows, int32_t *leaves) {
    int32_t at[TOGETHER], moved;
    UNROLLED
    for (int row = 0; row < rows; row++) at[row] = root;
    do {
        moved = 0;
        UNROLLED
        for (int row = 0; row < rows; row++) {
            const pp_step *step = &steps[at[row]];
            double x = values[step->column * stride + row];
            int32_t next = step->inside ^ !((x >= step->interval.low) & (x <= step->interval.high));
            moved |= next ^ at[row];
            at[row] = next;
        }
    } while (moved);
    UNROLLED
    for (int row = 0; row < rows; row++) leaves[row] = at[row];
}

KERNEL void walk(const pp_step *steps, int32_t root, const double *values, int64_t stride,
                 int64_t rows, int32_t *leaves) {
    int64_t row = 0;
    for (; row + TOGETHER <= rows; row += TOGETHER)
        walk_together(steps, root, values + row, stride, TOGETHER, leaves + row);
    for (; row < rows; row++) walk_together(steps, root, values + row, stride, 1, leaves + row);
}

/* Shares within PP_TIE of a row's largest all become their mean. */
KERNEL void share_out(double *votes, int32_t classes, int64_t stride, double total) {
    int64_t step = stride / WIDTH;
    for (vector *rows = (vector *)votes, *end = rows + step; rows < end; rows++) {
        vector largest = splat(0), tied_sum = splat(0), tied = splat(0);
        for (int32_t c = 0; c < classes; c++) largest = larger(largest, rows[c * step] /= total);
        vector cutoff = largest - PP_TIE;
        for (int32_t c = 0; c < classes; c++) {
            tied_sum = add_if_at_most(tied_sum, rows[c * step], cutoff, rows[c * step]);
            tied = add_if_at_most(tied, splat(1), cutoff, rows[c * step]);
        }
        vector mean = tied_sum / tied;
        for (int32_t c = 0; c < classes; c++)
            rows[c * step] = choose(rows[c * step] >= cutoff, mean, rows[c * step]);
    }
}
