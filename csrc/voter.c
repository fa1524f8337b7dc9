#include "voter.h"

#include <stdlib.h>

#include "sort.h"

/* Beyond these, a circuit's masks outgrow the cache, or it would surely lose to walking. */
enum { CIRCUIT_NODES = 1 << 20, CIRCUIT_MEAN_NODES = 4096 };

static pp_step step_of(const pp_node *node, int32_t position, int32_t root) {
    int32_t left = root + node->first, right = left + 1;
    double value = node->value;
    switch ((pp_test)node->test) {
    case PP_EQUALS:
        if (isnan(value)) return (pp_step){{-INFINITY, INFINITY}, 0, right};
        return (pp_step){{value, value}, 0, left};
    case PP_AT_MOST: return (pp_step){{-INFINITY, value}, 0, left};
    case PP_AT_MOST_OR_MISSING:
        return (pp_step){{value < INFINITY ? nextafter(value, INFINITY) : NAN, INFINITY}, 0, right};
    default: return (pp_step){{NAN, NAN}, 0, position ^ 1};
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
        self->labels[position] = 0;
        int32_t root = self->roots[tree] = ++position;
        self->alphas[tree] = forest->trees[tree].alpha;
        for (; position < root + forest->trees[tree].nodes; position++, node++) {
            self->steps[position] = step_of(node, position, root);
            self->labels[position] = node->label;
            deepest = PP_MAX(deepest, node->depth);
            if (node->test != PP_LEAF) self->steps[position].column = column_of[node->feature];
        }
        self->walk_steps += (int64_t)deepest + 1;
    }
    self->roots[forest->tree_count] = (int32_t)(forest->node_count + forest->tree_count + 1);
}

/* Gives every leaf the mask of its tree's vote for its class. */
static void number_votes(pp_voter *self, int32_t *mask_of, int32_t *last_tree, int32_t *next_vote) {
    pp_circuit *circuit = &self->circuit;
    memset(next_vote, 0, (size_t)self->classes * sizeof *next_vote);
    for (int counting = 1; counting >= 0; counting--) {
        memset(last_tree, -1, (size_t)self->classes * sizeof *last_tree);
        for (int32_t tree = 0; tree < self->tree_count; tree++)
            for (int32_t step = self->roots[tree]; step < self->roots[tree + 1] - 1; step++) {
                int32_t label = self->labels[step];
                if (label < 0) continue;
                next_vote[label] += last_tree[label] != tree;
                last_tree[label] = tree;
                if (counting) continue;
                circuit->alphas[next_vote[label] - 1] = self->alphas[tree];
                mask_of[step] = circuit->first_vote + next_vote[label] - 1;
            }
        for (int32_t label = 0; counting && label < self->classes; label++) {
            circuit->class_votes[label + 1] = circuit->class_votes[label] + next_vote[label];
            next_vote[label] = circuit->class_votes[label];
        }
    }
    circuit->first_test = circuit->first_vote + circuit->class_votes[self->classes];
}

/* Gives every inner node the mask of its test, which equal tests share. */
static void number_tests(pp_voter *self, int32_t *test_of, pp_keyed *order) {
    pp_circuit *circuit = &self->circuit;
    int64_t count = 0;
    for (int32_t step = 0; step < self->roots[self->tree_count] - 1; step++) {
        if (self->labels[step] >= 0) continue;
        pp_interval interval = self->steps[step].interval;
        order[count++] =
            (pp_keyed){pp_key_of(interval.low) ^ pp_key_of(interval.high) / 2, (uint32_t)step};
    }
    pp_sort(order, order + count, count, NULL);
    for (int64_t i = 0; i < count; i++) order[i].key = (uint64_t)self->steps[order[i].item].column;
    pp_sort(order, order + count, count, NULL);

    int32_t tests = 0;
    for (int64_t i = 0; i < count; i++) {
        const pp_step *step = &self->steps[order[i].item];
        if (i == 0 || order[i].key != order[i - 1].key ||
            memcmp(&step->interval, &circuit->tests[tests - 1], sizeof(pp_interval)) != 0)
            circuit->tests[tests++] = step->interval;
        circuit->column_tests[step->column + 1] = tests;
        test_of[order[i].item] = circuit->first_test + tests - 1;
    }
    circuit->mask_count = circuit->first_test + tests;
}

/* Level by level, so that a fork seldom waits for the one just before it. */
static void wire_forks(pp_voter *self, int32_t *mask_of, const int32_t *test_of, int32_t *queue) {
    pp_circuit *circuit = &self->circuit;
    for (int32_t tree = 0; tree < self->tree_count; tree++) {
        int32_t root = queue[0] = self->roots[tree];
        if (self->labels[root] >= 0) {
            circuit->forks[circuit->fork_count++] =
                (pp_fork){PP_EVERY_ROW, PP_EVERY_ROW, mask_of[root], mask_of[root]};
            continue;
        }
        /* An inner node's mask is its place in the queue, and the root's is PP_EVERY_ROW. */
        for (int32_t next = 0, queued = 1; next < queued; next++) {
            int32_t step = queue[next], inside = self->steps[step].inside;
            for (int32_t child = inside & ~1; child <= (inside | 1); child++)
                if (self->labels[child] < 0) queue[mask_of[child] = queued++] = child;
            circuit->forks[circuit->fork_count++] =
                (pp_fork){next, test_of[step], mask_of[inside], mask_of[inside ^ 1]};
        }
    }
}

static void build_circuit(pp_voter *self, const pp_forest *forest, pp_arena *scratch) {
    int64_t steps = forest->node_count + forest->tree_count, largest = 0;
    for (int64_t tree = 0; tree < forest->tree_count; tree++)
        largest = PP_MAX(largest, forest->trees[tree].nodes);
    pp_circuit *circuit = &self->circuit;
    *circuit = (pp_circuit){
        .tests = PP_NEW(&self->arena, steps / 2, pp_interval),
        .column_tests = PP_NEW(&self->arena, self->column_count + 1, int32_t),
        .forks = PP_NEW(&self->arena, steps / 2, pp_fork),
        .alphas = PP_NEW(&self->arena, steps / 2, double),
        .class_votes = PP_NEW(&self->arena, self->classes + 1, int32_t),
        .first_vote = (int32_t)largest / 2 + 1,
    };
    int32_t *mask_of = PP_NEW(scratch, steps, int32_t), *test_of = PP_NEW(scratch, steps, int32_t);
    int32_t *by_class = PP_NEW(scratch, 2 * self->classes, int32_t);
    int32_t *queue = PP_NEW(scratch, largest, int32_t);
    pp_keyed *order = PP_NEW(scratch, steps, pp_keyed);
    if (self->arena.failed || scratch->failed) return;
    circuit->column_tests[0] = circuit->class_votes[0] = 0;
    number_votes(self, mask_of, by_class, by_class + self->classes);
    number_tests(self, test_of, order);
    wire_forks(self, mask_of, test_of, queue);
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
    self->roots = PP_NEW(&self->arena, trees + 1, int32_t);
    self->alphas = PP_NEW(&self->arena, trees, double);
    if (!self->arena.failed && !scratch.failed) {
        number_columns(self, forest, column_of, features);
        lay_out_steps(self, forest, column_of);
        if (for_many_rows && nodes <= PP_MIN(CIRCUIT_MEAN_NODES * trees, CIRCUIT_NODES))
            build_circuit(self, forest, &scratch);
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
