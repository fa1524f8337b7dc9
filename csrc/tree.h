/* Growing one tree at a time onto a forest. */
#ifndef PP_TREE_H
#define PP_TREE_H

#include "children.h"

/* Called with each leaf once it is written, while its rows are still at hand. */
typedef struct {
    void (*visit)(void *context, const pp_group *rows, const pp_class_part *heaviest,
                  pp_node *leaf_inout);
    void *context;
} pp_leaf_visitor;

typedef struct {
    pp_search search;
    pp_divider divider;

    pp_list nodes, shares; /* of the whole forest */
    int64_t first_node, first_share;
    double root_weight, root_rows;
    pp_leaf_visitor visitor;
} pp_grower;

void pp_grower_init(pp_grower *grower, pp_tally *tally, const pp_group *root,
                    const pp_weighting *weighting, const pp_settings *settings, pp_arena *arena);
void pp_grower_free(pp_grower *grower);

/* The root's parts must have current weights and borrowed histograms, which are left unchanged.
 * Failures show in the arena and in the team. */
void pp_grow_tree(pp_grower *grower, pp_group *root, pp_leaf_visitor visitor);

#endif
