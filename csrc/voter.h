/* A forest arranged for prediction, in two forms.
 *
 * Steps let a row walk down each tree. With few distinct tests, a circuit is many times faster:
 * each distinct test is evaluated once for a block of rows, as a mask; forks combine those masks
 * into the rows on which a tree votes for a class; and each class adds up its own votes. */
#ifndef PP_VOTER_H
#define PP_VOTER_H

#include "kernels/kernels.h"

/* Its masks are numbered: PP_EVERY_ROW, a tree's inner nodes, the votes, the tests. */
typedef struct {
    pp_interval *tests;
    int32_t *column_tests; /* where each column's tests start, and the last one's end */
    pp_fork *forks;
    int64_t fork_count;
    double *alphas;       /* of the votes, by class and then by tree */
    int32_t *class_votes; /* where each class's votes start, and the last one's end */
    int32_t first_vote, first_test, mask_count;
} pp_circuit;

struct pp_voter {
    pp_arena arena;
    int32_t classes;
    int64_t tree_count, column_count;
    int64_t walk_steps; /* the most that a row takes through all the trees */
    int32_t *features;  /* the feature in each column; only those that some test reads */
    pp_step *steps;     /* node i of tree t is step i + t + 1, which puts left children on evens */
    int32_t *labels;    /* of each step */
    int32_t *roots;
    double *alphas;
    pp_circuit circuit; /* no masks if there is none */
};

#endif
