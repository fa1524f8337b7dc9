/* Searching the wide features: each one's listed rows are swept once, in the order of its codes. */
#ifndef PP_WIDE_H
#define PP_WIDE_H

#include "orders.h"

typedef struct {
    double factor; /* from a row's weight to the node's scale */
    double pull;   /* what a unit of that weight adds to a side's overlap */
} pp_wide_class;

typedef struct {
    double leading;     /* the best gain that this worker knows of */
    double *class_sums; /* of three sides; the first two are zero between sweeps */
} pp_wide_workspace;

typedef struct {
    const pp_dataset *data;
    const pp_weighting *weighting;
    pp_team *team;
    int64_t min_rows;
    pp_orderer orderer;
    pp_wide_workspace *workspaces;

    const pp_group *group; /* the node in hand, and its classes by label */
    pp_wide_class *classes;
    double weight, purity;
    double least_side;       /* as a share of its weight */
    const pp_orders *orders; /* those that it tries, in any sequence */
    double *peaks;           /* the best gain in each order, or -1 if that is out of the running */
} pp_wide;

void pp_wide_init(pp_wide *wide, const pp_dataset *data, const pp_group *root,
                  const pp_weighting *weighting, const pp_settings *settings, pp_team *team,
                  pp_arena *arena);
/* Takes a node in hand. */
void pp_wide_enter(pp_wide *wide, const pp_group *group);
/* The gain of sending the codes from low to high left, or -1 if that leaves a side too small. */
double pp_wide_gain(pp_wide *wide, const pp_order *order, int64_t low, int64_t high);
/* Enters the node, and returns the best gain in these orders, or `leading` if that is more. */
double pp_wide_search(pp_wide *wide, const pp_group *group, const pp_orders *orders,
                      double leading);
/* After that, the first test with a gain of at least `cutoff`, if its feature is below `before`. */
bool pp_wide_choose(pp_wide *wide, int64_t before, double cutoff, pp_split *split_out);

#endif
