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

/* How a node's narrow features are searched. The first two keep sums for each class. */
typedef enum { PP_BY_HISTOGRAMS, PP_BY_SHORTLIST, PP_BY_PAIRS, PP_BY_DRAWS } pp_method;

typedef struct {
    pp_rows rows;
    pp_run *runs; /* one for each class present, by label */
    int32_t run_count;
    int32_t depth;
    int64_t node;              /* its position in the forest */
    uint64_t key;              /* of its random draws */
    pp_orders orders;          /* but the root's are the orderer's */
    double weight;             /* with the scales applied */
    double heaviest, turnover; /* the same, and the largest of any class */
    bool open;                 /* it may still be split */
    pp_method method;
} pp_group;

/* Room for a histogram, or for a shortlist's sums and the cell after them. */
static inline int64_t pp_histogram_cells(const pp_dataset *data) {
    return (data->slots + data->layer_count + 1) * PP_LANES;
}

/* For a run just summed from its rows. Equal weights can round the same way at every addition, so
 * the error of a long sum is many times that of a short one. */
static inline void pp_set_summed_weight(pp_run *run, double weight) {
    run->weight = weight;
    run->turnover = weight * (double)(1 + PP_MIN(run->rows.rows, PP_STRETCH) / 1024);
}

static inline double pp_run_weight(const pp_run *run, const pp_weighting *weighting) {
    return run->weight * weighting->scales[run->label];
}

static inline void pp_weigh_classes(pp_group *group, const pp_weighting *weighting) {
    double weight = 0, heaviest = 0, turnover = 0;
    for (const pp_run *run = group->runs, *end = run + group->run_count; run < end; run++) {
        double scale = weighting->scales[run->label], own = run->weight * scale;
        weight += own;
        heaviest = PP_MAX(heaviest, own);
        turnover = PP_MAX(turnover, run->turnover * scale);
    }
    group->weight = weight;
    group->heaviest = heaviest;
    group->turnover = turnover;
}

/* The test chosen for a node. */
typedef struct {
    int32_t feature;
    double gain;
    int64_t code, next_code; /* the last code on the left, and the node's next one or -1 */
    bool saw_missing, missing_left;
    pp_code_range range;
    /* The node's i-th class sends sums[i][cell] left. NULL if the search did not find that out. */
    const double *const *sums;
    int64_t cell;
} pp_split;

#endif
