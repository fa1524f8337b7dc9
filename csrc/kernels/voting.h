/* Prediction for a block of rows. */
#include "sort.h"

typedef uint64_t mask_part __attribute__((vector_size(8 * WIDTH), may_alias));

enum { MASK_PARTS = PP_BLOCK_WORDS / WIDTH };

#define PART(mask, part) ((mask_part *)&(mask))[part]

INLINE void count_cuts_below(const pp_ranking *ranking, const double *values, int64_t *ranks) {
    for (int first = 0; first < PP_WORD; first += 4 * WIDTH) {
        const vector *x = (const vector *)(values + first);
        vector_mask below[4] = {{0}};
        for (int32_t cut = 0; cut < ranking->cut_count; cut++) {
            UNROLLED
            for (int i = 0; i < 4; i++) below[i] -= x[i] > splat(ranking->cuts[cut]);
        }
        memcpy(ranks + first, below, sizeof below);
    }
}

/* With whole numbers for keys, a step down the heap is one comparison and one add-with-carry. */
INLINE void search_heap(const pp_ranking *ranking, const double *values, int64_t *ranks) {
    uint64_t keys[PP_WORD];
    for (int row = 0; row < PP_WORD; row++) keys[row] = pp_key_of(values[row]);
    const uint64_t *heap = ranking->heap;
    for (int first = 0; first < PP_WORD; first += 4) {
        uint64_t at[4] = {1, 1, 1, 1};
        for (int32_t level = ranking->levels; level > 0; level--) {
            UNROLLED
            for (int i = 0; i < 4; i++) at[i] += at[i] + (heap[at[i]] < keys[first + i]);
        }
        UNROLLED
        for (int i = 0; i < 4; i++) ranks[first + i] = (int64_t)at[i];
    }
}

/* For a word of rows. */
INLINE void find_digits(const pp_ranking *ranking, const double *values, uint8_t *restrict high,
                        uint8_t *restrict low) {
    int64_t ranks[PP_WORD];
    if (ranking->heap) search_heap(ranking, values, ranks);
    else count_cuts_below(ranking, values, ranks);
    int bits = ranking->low_bits & 15;
    int64_t kept = ranking->heap ? (1 << ranking->levels) - 1 : -1;
    uint16_t narrow[PP_WORD];
    for (int row = 0; row < PP_WORD; row++)
        narrow[row] = (uint16_t)(isnan(values[row]) ? PP_BYTE_MISSING << bits : ranks[row] & kept);
    for (int row = 0; row < PP_WORD; row++) {
        high[row] = (uint8_t)(narrow[row] >> bits);
        low[row] = (uint8_t)(narrow[row] & ((1 << bits) - 1));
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
    bool packed = X->row_stride > 0 && X->row_stride <= (int64_t)sizeof(double);
    if (ranking->cut_count == 0 && packed) {
        to_bytes(X->type, X->data + feature * X->feature_stride + first_row * X->row_stride,
                 X->row_stride, rows, high);
        memset(high + rows, 0, padding);
    } else {
        read_values(X, feature, first_row, rows, values);
        memset(values + rows, 0, padding * sizeof *values);
        for (int64_t row = 0; row < rows; row += PP_WORD)
            if (ranking->cut_count) find_digits(ranking, values + row, high + row, low + row);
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

/* Gives each row the number of its ballot, one binary digit at a time. Number 0 adds nothing. */
KERNEL void vote_by_row(const pp_ballot *ballots, const pp_block_mask *voters, int64_t count,
                        int64_t rows, int64_t stride, double *votes) {
    assert(count <= PP_MOST_BALLOTS);
    double amounts[PP_CODES], *cells[PP_CODES];
    amounts[0] = 0, cells[0] = votes;
    for (int64_t i = 0; i < count; i++) {
        amounts[i + 1] = ballots[i].amount;
        cells[i + 1] = votes + ballots[i].label * stride;
    }
    _Alignas(64) uint8_t numbers[8][PP_BLOCK / 8]; /* row 8j + i has numbers[i][j] */
    for (int part = 0; part < MASK_PARTS; part++) {
        mask_part bytes[8] = {{0}};
        for (int digit = 0; count >> digit; digit++) {
            mask_part ones = {0};
            for (int64_t number = 1 << digit; number <= count; number = (number + 1) | 1 << digit)
                ones |= PART(voters[number - 1], part);
            UNROLLED
            for (int i = 0; i < 8; i++) bytes[i] |= (ones >> i & 0x0101010101010101) << digit;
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
