/* Dividing a node into two children that are ready to be searched: their rows, their weights, and
 * the histograms or shortlist sums that their method needs. */
#ifndef PP_CHILDREN_H
#define PP_CHILDREN_H

#include "narrow.h"

typedef struct {
    const pp_dataset *data;
    const pp_weighting *weighting;
    const pp_settings *settings;
    pp_arena *arena;
    pp_tally *tally;
    pp_search *search;
    pp_pool groups, histograms;
    uint64_t *matches;         /* for each word of the node being divided, the rows that go left */
    pp_mark *marks;            /* for each of its classes, by label */
    pp_class_part **recounted; /* for each request, the part that takes its weight, if any */
} pp_divider;

void pp_divider_init(pp_divider *self, pp_search *search, pp_arena *arena);
/* The root's parts must have current weights and borrowed histograms, which are left unchanged. */
void pp_settle_root(pp_divider *self, pp_group *root);
/* The parent must be the node searched last. Failures show in the arena and in the team. */
void pp_divide(pp_divider *self, pp_group *parent, const pp_split *split,
               pp_group *children_out[2]);
void pp_release(pp_divider *self, pp_group *group);

#endif
