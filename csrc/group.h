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
    double magnitudes;
    double *histogram;
    int32_t label;
    bool borrowed; /* the histogram is the root's, which outlives the tree */
    bool stale;    /* the histogram must be counted afresh */
} pp_class_part;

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
    int64_t stale; /* so many of the listed rows have been peeled off (see orders.h) */
    uint8_t peels; /* how often the node's own rows were */
} pp_orders;

/* How a node's narrow features are searched. The first two keep sums for each class. */
typedef enum { PP_BY_HISTOGRAMS, PP_BY_SHORTLIST, PP_BY_PAIRS, PP_BY_DRAWS } pp_method;

typedef struct {
    pp_rows rows;
    pp_class_part *parts; /* one for each class present, by label */
    int32_t class_count;
    int32_t depth;
    int64_t node;                /* its position in the forest */
    uint64_t key;                /* of its random draws */
    pp_orders orders;            /* but the root's are the orderer's */
    double weight;               /* with the scales applied */
    double heaviest, magnitudes; /* the same, and the largest of any class */
    bool open;                   /* it may still be split */
    pp_method method;
} pp_group;

/* Room for a histogram, or for a shortlist's sums and the cell after them. */
static inline int64_t pp_histogram_cells(const pp_dataset *data) {
    return (data->slots + data->layer_count + 1) * PP_LANES;
}

/* For a part just summed from its rows. Equal weights can round the same way at every addition, so
 * the error of a long sum is many times that of a short one. */
static inline void pp_set_summed_weight(pp_class_part *part, double weight) {
    part->weight = weight;
    part->magnitudes = weight * (double)(1 + PP_MIN(part->rows.rows, PP_STRETCH) / 1024);
}

static inline double pp_scaled_weight(const pp_class_part *part, const pp_weighting *weighting) {
    return part->weight * weighting->scales[part->label];
}

static inline void pp_weigh_classes(pp_group *group, const pp_weighting *weighting) {
    double weight = 0, heaviest = 0, magnitudes = 0;
    for (const pp_class_part *part = group->parts, *end = part + group->class_count; part < end;
         part++) {
        double scale = weighting->scales[part->label], own = part->weight * scale;
        weight += own;
        heaviest = PP_MAX(heaviest, own);
        magnitudes = PP_MAX(magnitudes, part->magnitudes * scale);
    }
    group->weight = weight;
    group->heaviest = heaviest;
    group->magnitudes = magnitudes;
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
