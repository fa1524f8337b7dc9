/* Randomised trees: which features a node tries, and one random test for each.
 *
 * Every draw is a hash of the node's key, which follows from the seed, the round and the path from
 * the root. So no draw depends on the order in which nodes are grown, or on the threads. */
#ifndef PP_DRAWS_H
#define PP_DRAWS_H

#include "orders.h"
#include "tally.h"

/* Number `index` of the sequence that SplitMix64 makes from `key`. */
static inline uint64_t pp_draw(uint64_t key, uint64_t index) {
    uint64_t bits = key + (index + 1) * 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

/* What a node's draws are for. Draws 0 and 1 are its children's keys. */
enum { PP_DRAW_EXAMPLE = 2, PP_DRAW_FEATURES };

/* A feature that varies in the node, and a test that sends its codes from low to high left. */
typedef struct {
    int32_t feature, cell; /* the cell is its place in each class's sums, and in the gains */
    uint32_t low, high, highest;
    bool saw_missing;
    const pp_order *order; /* of a wide feature, which has a cell only in the gains */
} pp_drawn;

typedef struct {
    const pp_dataset *data;
    const pp_kernels *kernels;
    pp_team *team;
    pp_orderer *orderer;
    const double *weights;
    int64_t wanted; /* features */
    bool weighs;    /* whether the tests are needed, or only their features */
    int32_t *deck, *dealt;
    bool *may_vary; /* the narrow features, and for a while those that a node's orders list */

    /* Narrow features are read side by side, a row at a time, unless a node tries few of them. */
    int32_t *cell_of; /* or -1 for a feature that is read alone */
    int64_t strips, strip_cells, cells, used_cells;
    pp_strip_bounds *all_bounds, *bounds; /* the root's are kept, since every tree has the same */
    bool knows_root;
    pp_strip_tests *strip_tests;
    uint32_t *codes; /* of the feature being read alone, in the order of `rows` */

    const pp_group *group; /* the node in hand */
    uint32_t *rows;
    pp_drawn *tests;
    int64_t count;
    double *sums; /* for each class present, the weight that each cell's test sends left */
} pp_dealer;

static inline int64_t pp_tried_features(const pp_dataset *data, const pp_settings *settings) {
    return settings->max_features ? PP_MIN(settings->max_features, data->source.features)
                                  : data->source.features;
}

static inline bool pp_is_randomised(const pp_dataset *data, const pp_settings *settings) {
    return settings->random_tests || pp_tried_features(data, settings) < data->source.features;
}

void pp_dealer_init(pp_dealer *dealer, pp_tally *tally, pp_orderer *orderer, const double *weights,
                    const pp_settings *settings, pp_arena *arena);
/* Fills `tests` and `sums`. */
void pp_deal(pp_dealer *dealer, const pp_group *group);
/* One of those tests in the form that divides the node. It lasts until the next call. */
pp_code_range pp_range_of(pp_dealer *dealer, const pp_drawn *test);

#endif
