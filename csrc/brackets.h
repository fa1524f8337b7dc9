/* Searching a node by its shortlist's sums.
 *
 * The sums at a bracket's two ends bound the gain of every threshold inside it (kernels/bounds.h).
 * Only a bracket that could hold the node's test is opened: its own few rows are found and counted
 * code by code. So the test is the one that a search of every threshold would find. */
#ifndef PP_BRACKETS_H
#define PP_BRACKETS_H

#include "methods.h"
#include "shortlist.h"

/* What one task found among its cells. */
typedef struct {
    double best;
    int64_t contenders;
} pp_findings;

typedef struct {
    const pp_shortlist *list;
    const pp_kernels *kernels;
    pp_team *team;
    pp_planner *planner;
    const pp_mixture *node;
    const pp_group *group;
    const bool *tried; /* for each feature; NULL if all are */

    double *gains; /* of each cell; once its bracket is opened, the best in that */
    pp_ends ends;
    pp_bounded *contenders;
    pp_findings *findings;
    double best; /* gain so far */
    int64_t opened_rows;
    int32_t *reaching;
    pp_opened opened;
    double lane_bounds[PP_LANES]; /* only to be asserted */
} pp_brackets;

void pp_brackets_init(pp_brackets *self, const pp_shortlist *list, const pp_tally *tally,
                      const pp_mixture *node, const double *weights, pp_arena *arena);
/* Returns the node's best gain. */
double pp_search_brackets(pp_brackets *self, const pp_group *group);
/* Lists in `reaching` the cells whose gain reaches the cutoff, and returns how many there are. */
int64_t pp_reaching_cells(pp_brackets *self, double cutoff);
/* Sets the code, gain, side of NaN and sums of the feature's first test, from `code` up, whose
 * gain reaches the cutoff. False if there is none. */
bool pp_next_listed(pp_brackets *self, int32_t feature, int code, double cutoff,
                    pp_split *split_out);

#endif
