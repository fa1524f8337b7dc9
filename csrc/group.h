/* The training rows in a node while its tree grows. */
#ifndef PP_GROUP_H
#define PP_GROUP_H

#include "kernels/kernels.h"

/* A row's weight is weights[row] * scales[its class], so a whole class is reweighted at no cost. */
typedef struct {
    double *weights, *scales;
} pp_weighting;

/* The rows of one class. Its numbers leave out the class's scale. */
typedef struct {
    pp_rows rows;
    double weight;
    /* The sum of all the magnitudes that `weight` and `histogram` were derived from. Their rounding
     * error is about this times the machine's epsilon, however small they have become. */
    double turnover;
    double *histogram;
    int32_t label;
    bool borrowed; /* the histogram is the root's, which outlives the tree */
    bool stale;    /* the histogram must be counted afresh */
} pp_run;

/* Those of a node's rows that a wide feature lists. */
typedef struct {
    const pp_ranked *ranked;
    pp_ranked *room; /* for its children's; below the root, the same place */
    uint32_t count;
    int32_t feature;
} pp_order;

/* One for each wide feature that lists any, by feature. */
typedef struct {
    pp_order *items;
    int64_t count, listed;
} pp_orders;

typedef struct {
    pp_rows rows;
    pp_run *runs; /* one for each class present, by label */
    int32_t run_count;
    int32_t depth;
    int64_t node;     /* its position in the forest */
    uint64_t key;     /* of its random draws */
    pp_orders orders; /* but the root's are the orderer's */
    double weight;    /* with the scales applied */
    bool open;        /* it may still be split */
    bool paired;      /* it is searched without histograms */
} pp_group;

/* For a run just summed from its rows. Equal weights can round the same way at every addition, so
 * the error of a long sum is many times that of a short one. */
static inline void pp_set_summed_weight(pp_run *run, double weight) {
    run->weight = weight;
    run->turnover = weight * (double)(1 + PP_MIN(run->rows.rows, PP_STRETCH) / 1024);
}

static inline double pp_run_weight(const pp_run *run, const pp_weighting *weighting) {
    return run->weight * weighting->scales[run->label];
}

static inline double pp_group_weight(const pp_group *group, const pp_weighting *weighting) {
    double weight = 0;
    for (int32_t i = 0; i < group->run_count; i++)
        weight += pp_run_weight(&group->runs[i], weighting);
    return weight;
}

/* The test chosen for a node. */
typedef struct {
    int32_t feature;
    double gain;
    int64_t code, next_code; /* the last code on the left, and the node's next one or -1 */
    bool saw_missing, missing_left;
    pp_code_range range;
    int64_t cell; /* in the node's histograms, or -1 */
} pp_split;

#endif
