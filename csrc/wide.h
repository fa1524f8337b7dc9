/* Searching the features that have too many codes for a histogram. Each keeps its rows sorted by
 * value, node by node, and a search sweeps them once. */
#ifndef PP_WIDE_H
#define PP_WIDE_H

#include "group.h"

typedef struct {
    double factor; /* from a row's weight to the node's scale */
    double pull;   /* what a unit of that weight adds to a side's overlap */
} pp_wide_class;

typedef struct {
    double leading;     /* the best gain that this worker knows of */
    double *class_sums; /* of two sides */
    pp_ranked *right_rows;
} pp_wide_workspace;

typedef struct {
    const pp_dataset *data;
    const pp_weighting *weighting;
    pp_team *team;
    int64_t min_rows, root_rows;
    const pp_ranked **root_orders;
    pp_ranked *orders; /* below the root: wide features x root_rows */
    uint8_t *sides;    /* a column that says which rows a wide feature's test sends left */

    uint32_t *code_of_row;
    pp_wide_workspace *workspaces;
    int workers;

    const pp_group *group; /* the node in hand, and its classes by label */
    pp_wide_class *classes;
    double *peaks;
    double weight, purity;
    const bool *tried; /* for each feature; NULL if all are */
    double least_side; /* as a share of its weight */
} pp_wide;

void pp_wide_init(pp_wide *wide, const pp_dataset *data, const pp_group *root,
                  const pp_weighting *weighting, const pp_settings *settings, pp_team *team,
                  pp_arena *arena);
/* Returns the best gain, at least `leading`. A feature's peak is its own best, or -1 if that is out
 * of the running. */
double pp_wide_search(pp_wide *wide, const pp_group *group, double leading, double *peaks_out);
/* In the node searched last, the feature's first test with a gain of at least `cutoff`. */
bool pp_wide_choose(pp_wide *wide, int32_t feature, double cutoff, pp_split *split_out);
/* The feature's code in each of the node's rows, which `rows` lists. */
void pp_wide_codes(pp_wide *wide, const pp_group *group, int32_t feature, const uint32_t *rows,
                   uint32_t *codes_out);
/* Moves the rows that pass `test` to the front of the node's part of every order. */
void pp_wide_partition(pp_wide *wide, const pp_group *group, pp_code_range test);

#endif
