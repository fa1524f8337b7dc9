/* Each wide feature's rows, in the order of its codes, node by node. The rows that have the
 * commonest code are not listed, so a sparse feature costs only its non-zeros.
 *
 * A deep tree on sparse data loses a few rows at each of thousands of levels. If its nodes try few
 * features, dividing all the orders would cost far more than searching. So those rows are peeled
 * off: their orders are made afresh from an index by row, and the rest of the node keeps its own,
 * each of which drops the stale rows when it is next wanted. */
#ifndef PP_ORDERS_H
#define PP_ORDERS_H

#include "group.h"
#include "sort.h"

typedef struct {
    int64_t debt;     /* the work to forgo before the index is made */
    int64_t *starts;  /* of each row's places */
    uint64_t *places; /* an order of the root's in the high half, and a rank in it in the low */
    uint8_t *peels;   /* of each row in this tree; it is stale in orders that have fewer */
    pp_keyed *sorted;
    pp_ranked *room;
} pp_peeler;

typedef struct {
    const pp_dataset *data;
    pp_team *team;
    int workers;
    pp_orders root;
    pp_ranked **right_rows; /* for each worker */
    uint8_t *passes;        /* a column that says which rows the last marked test sends left */
    pp_arena *arena;
    bool may_peel; /* set by a caller that reaches the orders through pp_find_order alone */
    pp_peeler peeler;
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

/* The same by peeling, or false if that would not pay. The next peel reuses the room of `few`,
 * which must therefore be grown before `rest`. */
bool pp_peel(pp_orderer *orderer, const pp_group *group, pp_group *few_inout, pp_group *rest_inout);
void pp_drop_stale(const pp_peeler *peeler, const pp_orders *orders, pp_order *order_inout);

#endif
