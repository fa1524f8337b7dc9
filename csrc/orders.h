/* Each wide feature's rows, in the order of its codes, node by node. The rows that have the
 * commonest code are not listed, so a sparse feature costs only its non-zeros. */
#ifndef PP_ORDERS_H
#define PP_ORDERS_H

#include "group.h"

typedef struct {
    const pp_dataset *data;
    pp_team *team;
    int workers;
    pp_orders root;
    pp_ranked **right_rows; /* for each worker */
    uint8_t *passes;        /* a column that says which rows the last marked test sends left */
} pp_orderer;

void pp_orderer_init(pp_orderer *orderer, const pp_dataset *data, const pp_group *root,
                     int64_t max_depth, pp_team *team, pp_arena *arena);

static inline const pp_orders *pp_orders_of(const pp_orderer *orderer, const pp_group *group) {
    return group->depth == 0 ? &orderer->root : &group->orders;
}

/* Short orders go to the threads in batches of this many. */
static inline int64_t pp_orders_per_task(const pp_orders *orders) {
    return 1 + 4096 * orders->count / (orders->listed + 1);
}

/* NULL if all the node's rows have the feature's commonest code. */
const pp_order *pp_find_order(const pp_orderer *orderer, const pp_group *group, int32_t feature);
/* The test that sends the codes from low to high left, in the form that divides the node. It lasts
 * until the next call. */
pp_code_range pp_mark_codes(pp_orderer *orderer, const pp_group *group, const pp_order *order,
                            int64_t low, int64_t high);
/* Hands the node's orders down. Each child needs room for as many. */
void pp_divide_orders(pp_orderer *orderer, const pp_group *group, pp_code_range test,
                      pp_group *left_inout, pp_group *right_inout);

#endif
