/* Boosting for the logistic loss (Friedman, Hastie and Tibshirani, "Additive logistic regression",
 * 2000), with the same trees as SAMME.
 *
 * A row's probabilities p start as the classes' shares, and a vote multiplies its class's odds by
 * exp(vote). A tree is grown with each row weighing 1 - p[its class]. With
 *     slope = sum of ([the row is of class c] - p[c]),   curvature = 1 + sum of p[c] (1 - p[c]),
 * a leaf then votes for the class of the greatest slope |slope| / curvature, and its strength is
 * the Newton step, slope / curvature. Sums count each row by its given weight, whose mean is 1. */
#ifndef PP_LOGISTIC_H
#define PP_LOGISTIC_H

#include "reweight.h"

typedef struct {
    const pp_dataset *data;
    const pp_kernels *kernels;
    pp_weighting *weighting;
    double learning_rate, mean_weight;
    double *probabilities; /* rows x classes */
    uint32_t *rows;        /* of the leaf in hand */
    double *sums;          /* of a leaf: each class's slope, then each one's curvature */
    double error;          /* of the newest tree, under the weights that it was grown with */
} pp_logistic;

void pp_logistic_init(pp_logistic *self, const pp_tally *tally, pp_weighting *weighting,
                      double learning_rate, pp_arena *arena);
/* Sets the root's first weights. */
void pp_logistic_start(pp_logistic *self, const pp_group *root);
/* The visitor sets each leaf's vote, and then its rows' weights for the next tree. */
pp_leaf_visitor pp_take_steps(pp_logistic *self);

#endif
