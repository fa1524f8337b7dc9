#include "voter.h"

#include <stdlib.h>

/* Beyond this, a circuit would surely lose to walking. */
enum { CIRCUIT_MEAN_NODES = 8192 };

static pp_step step_of(const pp_tree *tree, const pp_node *node, int32_t position, int32_t root) {
    int32_t left = root + node->first, right = left + 1;
    double value = node->value;
    switch ((pp_test)node->test) {
    case PP_EQUALS:
        if (isnan(value)) return (pp_step){{-INFINITY, INFINITY}, 0, right};
        return (pp_step){{value, value}, 0, left};
    case PP_AT_MOST: return (pp_step){{-INFINITY, value}, 0, left};
    case PP_AT_MOST_OR_MISSING:
        return (pp_step){{value < INFINITY ? nextafter(value, INFINITY) : NAN, INFINITY}, 0, right};
    default: return (pp_step){{NAN, pp_ballot_of(tree, node).amount}, 0, position ^ 1};
    }
}

/* Columns are in the features' order, in which they are most likely to lie in memory. */
static void number_columns(pp_voter *self, const pp_forest *forest, int32_t *column_of,
                           int64_t features) {
    memset(column_of, 0, (size_t)features * sizeof *column_of);
    for (int64_t i = 0; i < forest->node_count; i++)
        if (forest->nodes[i].test != PP_LEAF) column_of[forest->nodes[i].feature] = 1;
    for (int32_t feature = 0; feature < features; feature++) {
        if (!column_of[feature]) continue;
        column_of[feature] = (int32_t)self->column_count;
        self->features[self->column_count++] = feature;
    }
}

static void lay_out_steps(pp_voter *self, const pp_forest *forest, const int32_t *column_of) {
    const pp_node *node = forest->nodes;
    for (int32_t tree = 0, position = 0; tree < forest->tree_count; tree++) {
        int32_t deepest = 0;
        int32_t root = self->roots[tree] = ++position;
        for (; position < root + forest->trees[tree].nodes; position++, node++) {
            self->steps[position] = step_of(&forest->trees[tree], node, position, root);
            self->labels[position] = node->label;
            assert(node->test == PP_LEAF ? node->label >= 0 && node->label < self->classes
                                         : root % 2 == 1 && node->first % 2 == 1);
            deepest = PP_MAX(deepest, node->depth);
            if (node->test != PP_LEAF) self->steps[position].column = column_of[node->feature];
        }
        self->walk_steps += (int64_t)deepest + 1;
    }
}

pp_status pp_voter_create(const pp_forest *forest, int32_t classes, int for_many_rows,
                          pp_voter **voter_out) {
    pp_voter *self = calloc(1, sizeof *self);
    if (!self) return PP_NO_MEMORY;
    int64_t nodes = forest->node_count, trees = forest->tree_count, features = 0;
    for (int64_t i = 0; i < nodes; i++) features = PP_MAX(features, forest->nodes[i].feature + 1);

    pp_arena scratch = {.failed = false};
    int32_t *column_of = PP_NEW(&scratch, features, int32_t);
    self->classes = classes;
    self->tree_count = trees;
    self->features = PP_NEW(&self->arena, PP_MIN(features, nodes), int32_t);
    self->steps = PP_NEW(&self->arena, nodes + trees, pp_step);
    self->labels = PP_NEW(&self->arena, nodes + trees, int32_t);
    self->roots = PP_NEW(&self->arena, trees, int32_t);
    if (!self->arena.failed && !scratch.failed) {
        number_columns(self, forest, column_of, features);
        lay_out_steps(self, forest, column_of);
        if (for_many_rows && nodes <= CIRCUIT_MEAN_NODES * trees)
            pp_build_circuit(forest, classes, column_of, self->column_count, &self->arena, &scratch,
                             &self->circuit);
    }
    bool failed = self->arena.failed || scratch.failed;
    pp_arena_free(&scratch);
    if (failed) pp_voter_free(self);
    else *voter_out = self;
    return failed ? PP_NO_MEMORY : PP_OK;
}

void pp_voter_free(pp_voter *voter) {
    pp_arena_free(&voter->arena);
    free(voter);
}
