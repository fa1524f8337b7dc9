/* Encoding, second stage: turning each feature's values into codes. There are three ways, and all
 * give the same codes: by bytes for small whole numbers, by buckets, and by sorting. */
#ifndef PP_CODING_H
#define PP_CODING_H

#include "kernels/kernels.h"
#include "sort.h"

typedef struct {
    pp_dataset *data;
    const pp_kernels *kernels;
    pp_team *team;
    int64_t max_bins;
    int64_t class_count;     /* of those that have rows */
    int64_t histograms_kept; /* the most that a growing tree holds for each of them */
    /* What each row of X counts for in a quantile. Every class has a mass of 1 in all, so that a
     * rare one cannot hide inside one bin. */
    double *masses;
} pp_coder;

static inline int64_t pp_stored_values(const pp_matrix *X, int64_t feature) {
    return X->starts ? X->starts[feature + 1] - X->starts[feature] : X->rows;
}

/* Whether the feature may be narrow with this many bins, and a code for NaN if it has `gaps`. */
bool pp_fits_narrow(const pp_coder *coder, int64_t feature, int64_t bins, bool gaps);

/* Gives bins to distinct values, which come in ascending order. If there are too many, each goes to
 * the quantile in which the middle of its own mass lies. */
typedef struct {
    bool merges;
    double quantiles_per_mass, mass_before;
    int64_t max_bins, quantile, bins;
} pp_binner;

static inline pp_binner pp_start_binning(const pp_coder *coder, pp_kind kind, int64_t distinct,
                                         double mass) {
    int64_t max_bins = kind == PP_CATEGORY ? INT64_MAX : coder->max_bins;
    return (pp_binner){distinct > max_bins, (double)max_bins / mass, 0, max_bins, -1, 0};
}

static inline int64_t pp_quantile_at(const pp_binner *binner, double mass_before) {
    double nudge = 1e-7; /* keeps a value exactly on a quantile from being moved by rounding */
    double position = mass_before * binner->quantiles_per_mass + nudge;
    return (int64_t)PP_MIN(position, (double)(binner->max_bins - 1));
}

static inline int64_t pp_next_bin(pp_binner *binner, double mass) {
    if (!binner->merges) return binner->bins++;
    int64_t quantile = pp_quantile_at(binner, binner->mass_before + mass / 2);
    assert(quantile >= binner->quantile);
    binner->bins += quantile > binner->quantile;
    binner->quantile = quantile;
    binner->mass_before += mass;
    return binner->bins - 1;
}

static inline void pp_count_codes(pp_feature *feature, int64_t bins, bool gaps) {
    if (gaps && feature->kind == PP_NUMBER) feature->kind = PP_NUMBER_OR_MISSING;
    feature->gaps = gaps;
    feature->codes = bins + gaps;
}

/* These two follow from what pp_count_codes() has set. */
static inline int pp_first_bin_code(const pp_feature *feature) {
    return feature->kind == PP_NUMBER_OR_MISSING;
}

static inline int64_t pp_missing_code(const pp_feature *feature) {
    return feature->kind == PP_CATEGORY ? feature->codes - 1 : 0;
}

/* One thread's scratch space. Its parts are allocated on first use. */
typedef struct {
    pp_arena *arena;
    pp_keyed *items; /* twice the rows of X: the second half is spare */
    struct pp_bucket_space *buckets;
} pp_coding_space;

/* Makes the feature narrow, with its column in X's order, or returns false if it cannot be. */
bool pp_code_by_buckets(const pp_coder *coder, int64_t feature, pp_coding_space *space);
/* Makes the feature wide. */
void pp_code_by_sorting(const pp_coder *coder, int64_t feature, pp_coding_space *space);

#endif
