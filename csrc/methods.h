/* Which way to search a node's narrow features. All find the same test, so only speed is at stake.
 * The estimates are in cycles of a processor with AVX2. They follow from the data alone, so every
 * processor makes the same choices. */
#ifndef PP_METHODS_H
#define PP_METHODS_H

#include "group.h"

typedef struct {
    const pp_dataset *data;
    int64_t max_depth;
    int64_t trees;       /* begun so far */
    int64_t table_slots; /* of all panels */
    int64_t listed_slots;
    bool has_brackets;
    /* The shortlist is made once it promises to save more than it costs to make. */
    int64_t shortlist_debt;
    /* How much the bounds prune depends on the noise, so it is learnt: this is what opening
     * brackets has lately cost in nodes whose number of rows has so many bits. */
    int64_t opening_work[32];
} pp_planner;

void pp_planner_init(pp_planner *planner, const pp_dataset *data, int64_t max_depth);
int64_t pp_pairing_work(const pp_dataset *data, const pp_group *group);
int64_t pp_scanning_work(int64_t slots, const pp_group *group);
/* A parent that keeps no sums passes its method on. */
pp_method pp_plan(pp_planner *planner, const pp_group *group, const pp_group *parent);
/* Tells the planner how many brackets a node opened, and how many rows they held. */
void pp_note_opened(pp_planner *planner, const pp_group *group, int64_t brackets, int64_t rows);

#endif
