/* A forest arranged for prediction, in two forms. Steps let a row walk down each tree. For many
 * rows, a circuit is many times faster, unless the trees are huge. */
#ifndef PP_VOTER_H
#define PP_VOTER_H

#include "circuit.h"

struct pp_voter {
    pp_arena arena;
    int32_t classes;
    int64_t tree_count, column_count;
    int64_t walk_steps; /* the most that a row takes through all the trees */
    int32_t *features;  /* the feature in each column; only those that some test reads */
    pp_step *steps;     /* node i of tree t is step i + t + 1, which puts left children on evens */
    int32_t *labels;    /* of each step */
    int32_t *roots;
    pp_circuit circuit;
};

#endif
