/* Prediction for a block of rows. */
#include "sort.h"

typedef uint64_t mask_part __attribute__((vector_size(8 * WIDTH), may_alias));

enum { MASK_PARTS = PP_BLOCK_WORDS / WIDTH };

#define PART(mask, part) ((mask_part *)&(mask))[part]

/* 2n + (a < b). Compilers miss that x86 needs only two instructions for it. */
INLINE uint64_t twice_plus_less(uint64_t n, uint64_t a, uint64_t b) {
#ifdef __x86_64__
    __asm__("cmp %2, %1; adc %0, %0" : "+r"(n) : "r"(a), "rm"(b) : "cc");
    return n;
#else
    return 2 * n + (a < b);
#endif
}

/* These two give the digits of a word of rows. */
INLINE void count_cuts_below(const pp_ranking *ranking, const double *values,
                             uint8_t *restrict high) {
    int64_t ranks[PP_WORD];
    for (int first = 0; first < PP_WORD; first += 8 * WIDTH) {
        const vector *x = (const vector *)(values + first);
        vector_mask below[8];
        UNROLLED
        for (int i = 0; i < 8; i++) below[i] = (x[i] != x[i]) & PP_BYTE_MISSING;
        for (int32_t cut = 0; cut < ranking->cut_count; cut++) {
            UNROLLED
            for (int i = 0; i < 8; i++) below[i] -= x[i] > splat(ranking->cuts[cut]);
        }
        UNROLLED
        for (int i = 0; i < 8; i++) memcpy(ranks + first + i * WIDTH, &below[i], sizeof below[i]);
    }
    for (int row = 0; row < PP_WORD; row++) high[row] = (uint8_t)ranks[row];
}

/* Several searches descend together, since each step waits for a load. */
INLINE void search_heap(const pp_ranking *ranking, const double *values, uint8_t *restrict high,
                        uint8_t *restrict low) {
    uint64_t keys[PP_WORD];
    uint16_t ranks[PP_WORD];
    for (int row = 0; row < PP_WORD; row++) keys[row] = pp_key_of(values[row]);
    const uint64_t *heap = ranking->heap;
    for (int first = 0; first < PP_WORD; first += 8) {
        uint64_t at[8] = {1, 1, 1, 1, 1, 1, 1, 1};
        for (int32_t level = ranking->levels; level > 0; level--) {
            UNROLLED
            for (int i = 0; i < 8; i++)
                at[i] = twice_plus_less(at[i], heap[at[i]], keys[first + i]);
        }
        UNROLLED
        for (int i = 0; i < 8; i++) ranks[first + i] = (uint16_t)at[i];
    }
    int bits = ranking->low_bits & 15;
    uint16_t kept = (uint16_t)((1 << ranking->levels) - 1);
    for (int row = 0; row < PP_WORD; row++) {
        uint16_t rank = ranks[row] & kept;
        high[row] = (uint8_t)(rank == kept ? PP_BYTE_MISSING : rank >> bits);
        low[row] = (uint8_t)(rank & ((1 << bits) - 1));
    }
}

KERNEL void probe_column(const pp_matrix *X, int64_t feature, int64_t first_row, int64_t rows,
                         const pp_ranking *ranking, const pp_probe *probes, int first_word,
                         pp_block_mask *masks) {
    _Alignas(64) double values[PP_BLOCK];
    _Alignas(64) uint8_t digits[2][PP_BLOCK];
    uint8_t *high = digits[PP_HIGH_DIGIT], *low = digits[PP_LOW_DIGIT];
    int64_t words = pp_pieces(rows, PP_WORD);
    size_t padding = (size_t)(words * PP_WORD - rows);
    /* Scattered floats become bytes faster if they are first brought together. */
    bool scattered_floats = X->type >= PP_FLOAT32 && X->row_stride > (int64_t)sizeof(double);
    if (ranking->cut_count == 0 && X->row_stride != 0 && !scattered_floats) {
        to_bytes(X->type, X->data + feature * X->feature_stride + first_row * X->row_stride,
                 X->row_stride, rows, high);
        memset(high + rows, 0, padding);
    } else {
        read_values(X, feature, first_row, rows, values);
        memset(values + rows, 0, padding * sizeof *values);
        for (int64_t row = 0; row < rows; row += PP_WORD)
            if (ranking->heap) search_heap(ranking, values + row, high + row, low + row);
            else if (ranking->cuts) count_cuts_below(ranking, values + row, high + row);
            else to_bytes(PP_FLOAT64, (char *)(values + row), sizeof *values, PP_WORD, high + row);
    }
    for (int32_t i = 0, count = ranking->probes; i < count; i++) {
        pp_probe probe = probes[i];
        for (int64_t word = 0; word < words; word++)
            masks[i].words[first_word + word] =
                codes_between(digits[probe.digit] + word * PP_WORD, probe.low, probe.high);
    }
}

KERNEL void fork_block(const pp_fork *forks, int64_t count, const pp_block_mask *probed,
                       pp_block_mask *nodes) {
    for (int64_t i = 0; i < count; i++) {
        pp_fork fork = forks[i];
        UNROLLED
        for (int part = 0; part < MASK_PARTS; part++) {
            mask_part rows = PART(nodes[fork.source], part);
            mask_part left =
                rows & (PART(probed[fork.surely], part) |
                        (PART(probed[fork.high], part) & PART(probed[fork.low], part)));
            PART(nodes[2 * i + 1], part) = left;
            PART(nodes[2 * i + 2], part) = rows ^ left;
        }
    }
}

KERNEL int64_t merge_block(const pp_merge *merges, int64_t count, const int32_t *listed,
                           const pp_block_mask *nodes, pp_block_mask *voters) {
    const int32_t *leaves = listed;
    for (const pp_merge *merge = merges; merge < merges + count; merge++) {
        mask_part rows[MASK_PARTS] = {{0}};
        for (const int32_t *end = leaves + merge->leaves; leaves < end; leaves++) {
            UNROLLED
            for (int part = 0; part < MASK_PARTS; part++) rows[part] |= PART(nodes[*leaves], part);
        }
        UNROLLED
        for (int part = 0; part < MASK_PARTS; part++)
            PART(voters[merge->ballot], part) = rows[part];
    }
    return leaves - listed;
}

KERNEL void vote_by_class(const pp_ballot *ballots, const pp_block_mask *voters, int64_t count,
                          int64_t stride, double *votes) {
    vector *cells = (vector *)(votes + ballots->label * stride);
    for (int first = 0; first < PP_BLOCK; first += 8 * WIDTH, cells += 8) {
        vector sums[8];
        UNROLLED
        for (int i = 0; i < 8; i++) sums[i] = cells[i];
#pragma GCC unroll 2
        for (int64_t ballot = 0; ballot < count; ballot++) {
            const uint8_t *bits = (const uint8_t *)voters[ballot].words + first / 8;
            vector amount = splat(ballots[ballot].amount);
            UNROLLED
            for (int i = 0; i < 8; i++)
                sums[i] = add_if_set(sums[i], amount, bits[i * WIDTH / 8], i * WIDTH % 8);
        }
        UNROLLED
        for (int i = 0; i < 8; i++) cells[i] = sums[i];
    }
}

/* The rows of the odd numbers, where mask i is number i + 1. The masks then hold the halved ones.
 */
INLINE void halve_numbers(pp_block_mask *masks, int64_t count, mask_part *odd_out) {
    UNROLLED
    for (int part = 0; part < MASK_PARTS; part++) odd_out[part] = PART(masks[0], part);
    for (int64_t i = 2; i < count; i += 2) {
        UNROLLED
        for (int part = 0; part < MASK_PARTS; part++) {
            odd_out[part] |= PART(masks[i], part);
            PART(masks[i / 2 - 1], part) = PART(masks[i - 1], part) | PART(masks[i], part);
        }
    }
    if (count % 2 == 0) masks[count / 2 - 1] = masks[count - 1];
}

/* Gives each row the number of its ballot, one binary digit at a time. Number 0 adds nothing. */
KERNEL void vote_by_row(const pp_ballot *ballots, pp_block_mask *voters, int64_t count,
                        int64_t rows, int64_t stride, double *votes) {
    assert(count > 0 && count <= PP_MOST_BALLOTS);
    double amounts[PP_CODES], *cells[PP_CODES];
    amounts[0] = 0, cells[0] = votes;
    for (int64_t i = 0; i < count; i++) {
        amounts[i + 1] = ballots[i].amount;
        cells[i + 1] = votes + ballots[i].label * stride;
    }
    mask_part ones[8][MASK_PARTS];
    int digits = 0;
    for (; count > 0; count /= 2) halve_numbers(voters, count, ones[digits++]);
    _Alignas(64) uint8_t numbers[8][PP_BLOCK / 8]; /* row 8j + i has numbers[i][j] */
    for (int part = 0; part < MASK_PARTS; part++) {
        mask_part bytes[8] = {{0}};
        for (int digit = digits - 1; digit >= 0; digit--) {
            UNROLLED
            for (int i = 0; i < 8; i++)
                bytes[i] += bytes[i] + (ones[digit][part] >> i & 0x0101010101010101);
        }
        UNROLLED
        for (int i = 0; i < 8; i++) PART(numbers[i], part) = bytes[i];
    }
    for (int64_t j = 0; 8 * j < rows; j++) {
        UNROLLED
        for (int i = 0; i < 8; i++) cells[numbers[i][j]][8 * j + i] += amounts[numbers[i][j]];
    }
}

/* Several walks descend together, without branches, so that their memory accesses overlap. Each
 * has the next row, or else the next tree. */
INLINE void walk_together(const pp_step *steps, const int32_t *roots, const double *values,
                          int64_t stride, bool by_row, int walks, int32_t *leaves) {
    int32_t at[PP_WALKS], moved;
    UNROLLED
    for (int i = 0; i < walks; i++) at[i] = roots[by_row ? 0 : i];
    do {
        moved = 0;
        UNROLLED
        for (int i = 0; i < walks; i++) {
            const pp_step *step = &steps[at[i]];
            double x = values[step->column * stride + (by_row ? i : 0)];
            int32_t next = step->inside ^ !((x >= step->interval.low) & (x <= step->interval.high));
            moved |= next ^ at[i];
            at[i] = next;
        }
    } while (moved);
    UNROLLED
    for (int i = 0; i < walks; i++) leaves[i] = at[i];
}

KERNEL void walk_rows(const pp_step *steps, int32_t root, const double *values, int64_t stride,
                      int64_t rows, int32_t *leaves) {
    assert(rows % PP_WALKS == 0);
    for (int64_t i = 0; i < rows; i += PP_WALKS)
        walk_together(steps, &root, values + i, stride, true, PP_WALKS, leaves + i);
}

KERNEL void walk_trees(const pp_step *steps, const int32_t *roots, const double *values,
                       int64_t stride, int64_t trees, int32_t *leaves) {
    int64_t i = 0;
    for (; i + PP_WALKS <= trees; i += PP_WALKS)
        walk_together(steps, roots + i, values, stride, false, PP_WALKS, leaves + i);
    for (; i < trees; i++) walk_together(steps, roots + i, values, stride, false, 1, leaves + i);
}

/* Shares within PP_TIE of a row's largest all become their mean. */
INLINE void share_among(double *votes, int32_t classes, int64_t stride, double total) {
    int64_t step = stride / WIDTH;
    for (vector *rows = (vector *)votes, *end = rows + step; rows < end; rows++) {
        vector largest = splat(0), tied_sum = splat(0), tied = splat(0);
        for (int32_t c = 0; c < classes; c++) largest = larger(largest, rows[c * step] /= total);
        vector cutoff = largest - PP_TIE;
        for (int32_t c = 0; c < classes; c++) {
            tied_sum = add_if_at_most(tied_sum, rows[c * step], cutoff, rows[c * step]);
            tied = add_if_at_most(tied, splat(1), cutoff, rows[c * step]);
        }
        vector_mask several = tied > 1;
        int64_t any = 0;
        UNROLLED
        for (int lane = 0; lane < WIDTH; lane++) any |= several[lane];
        if (!any) continue;
        vector mean = tied_sum / tied;
        for (int32_t c = 0; c < classes; c++)
            rows[c * step] = choose(rows[c * step] >= cutoff, mean, rows[c * step]);
    }
}

KERNEL void share_out(double *votes, int32_t classes, int64_t stride, double total) {
    if (classes == 2) share_among(votes, 2, stride, total); /* so that the loops are unrolled */
    else share_among(votes, classes, stride, total);
}
