/* Searching the features that have too many codes for a histogram. Each keeps its rows sorted by
 * value, node by node, and a search sweeps them once in each direction. */
#ifndef PP_WIDE_H
#define PP_WIDE_H

#include "group.h"

typedef struct pp_sweep pp_sweep;

typedef struct {
    const pp_dataset *data;
    const pp_weighting *weighting;
    pp_team *team;
    int64_t min_rows, root_rows;
    const pp_ranked **root_orders;
    pp_ranked *orders; /* below the root: wide features x root_rows */
    uint8_t *sides;    /* a column that says which rows a wide feature's test sends left */
    double *peaks;     /* each wide feature's best gain in the node searched last */
    pp_sweep *sweeps;  /* one per worker */
    int workers;

    const pp_group *group; /* the node in hand, and its classes by label */
    double *factors, *class_weights;
    double weight, purity;
} pp_wide;

void pp_wide_init(pp_wide *wide, const pp_dataset *data, const pp_group *root,
                  const pp_weighting *weighting, const pp_settings *settings, pp_team *team,
                  pp_arena *arena);
/* Fills `peaks`. */
void pp_wide_search(pp_wide *wide, const pp_group *group);
/* In the node searched last, the feature's first test with a gain of at least `cutoff`. */
bool pp_wide_choose(pp_wide *wide, int32_t feature, double cutoff, pp_split *split_out);
/* Moves the rows that pass `test` to the front of the node's part of every order. */
void pp_wide_partition(pp_wide *wide, const pp_group *group, pp_code_range test);

#endif
