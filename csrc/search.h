/* Finding a node's test: the first, by feature and then by value, within PP_TIE of the best gain.
 */
#ifndef PP_SEARCH_H
#define PP_SEARCH_H

#include "brackets.h"
#include "draws.h"
#include "methods.h"
#include "wide.h"

typedef struct {
    const pp_dataset *data;
    const pp_kernels *kernels;
    const pp_weighting *weighting;
    const pp_settings *settings;
    pp_tally *tally;
    pp_wide wide;
    pp_dealer dealer;
    pp_planner planner;
    pp_shortlist shortlist;
    pp_brackets brackets;
    bool *tried;     /* for each feature, if a node searches only some */
    pp_orders drawn; /* and the orders of the wide ones among them */
    double *gains;   /* of every narrow test */
    double *peaks;   /* the best of each feature, by place */
    double *features_by_place;
    double *ones, *row_counts; /* only when leaves need more than one row */
    int64_t layers_per_task;
    double least_leaf_weight; /* in the tree being grown */

    const pp_group *group; /* the node in hand */
    pp_mixture mixture;
    pp_small_node small;
} pp_search;

void pp_search_init(pp_search *search, pp_tally *tally, const pp_group *root,
                    const pp_weighting *weighting, const pp_settings *settings, pp_arena *arena);
/* False if the node is to be a leaf. */
bool pp_find_split(pp_search *search, const pp_group *group, pp_split *split_out);

#endif
