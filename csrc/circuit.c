#include "probes.h"

/* Adding a tree's ballots row by row costs about as much as adding FEW_BALLOTS class by class.
 * A stage's masks should stay in the nearest cache. */
enum { FEW_BALLOTS = 12, STAGE_BALLOTS = 128 };

typedef struct {
    const pp_forest *forest;
    pp_circuit *circuit;
    int64_t fork_count, ballot_count, leaf_count;
    int32_t *fork_of;     /* by node of the forest; -1 for one that needs no fork */
    int32_t *last_ballot; /* by class */
    int32_t *alike;       /* by node of a tree */
    int32_t *node_of;     /* by mask of a tree */
    pp_keyed *order, *spare;
} builder;

void pp_find_alike(const pp_node *nodes, int64_t count, int32_t *alike) {
    for (int32_t i = (int32_t)count - 1; i >= 0; i--) {
        alike[i] = i;
        if (nodes[i].test == PP_LEAF) continue;
        assert(nodes[i].first > i && nodes[i].first + 1 < count);
        int32_t left = alike[nodes[i].first], right = alike[nodes[i].first + 1];
        bool same = left >= 0 && right >= 0 && pp_vote_alike(&nodes[left], &nodes[right]);
        alike[i] = same ? left : -1;
    }
}

/* A leaf joins the latest ballot for its class if that is of this tree and as strong. */
static int64_t ballot_of(builder *self, pp_ballot ballot, int64_t first_of_tree) {
    pp_circuit *circuit = self->circuit;
    int32_t *last = &self->last_ballot[ballot.label];
    if (*last < first_of_tree || circuit->ballots[*last].amount != ballot.amount) {
        *last = (int32_t)self->ballot_count++;
        circuit->ballots[*last] = ballot;
        circuit->merges[*last].leaves = 0;
    }
    circuit->merges[*last].leaves++;
    return *last;
}

/* Level by level, so that a fork seldom waits for the one just before it. */
static void wire_tree(builder *self, int64_t tree, int64_t root) {
    pp_circuit *circuit = self->circuit;
    const pp_node *nodes = self->forest->nodes + root;
    pp_find_alike(nodes, self->forest->trees[tree].nodes, self->alike);
    int64_t first_ballot = self->ballot_count, leaves = 0;
    int32_t masks = 1;
    self->node_of[0] = 0;
    for (int32_t mask = 0; mask < masks; mask++) {
        int32_t node = self->node_of[mask], leaf = self->alike[node];
        if (leaf >= 0) {
            pp_ballot ballot = pp_ballot_of(&self->forest->trees[tree], &nodes[leaf]);
            self->order[leaves++] =
                (pp_keyed){(uint64_t)ballot_of(self, ballot, first_ballot), (uint32_t)mask};
            continue;
        }
        self->fork_of[root + node] = (int32_t)self->fork_count;
        circuit->forks[self->fork_count++].source = mask;
        self->node_of[masks++] = nodes[node].first;
        self->node_of[masks++] = nodes[node].first + 1;
    }
    pp_sort(self->order, self->spare, leaves, NULL);
    for (int64_t i = 0; i < leaves; i++)
        circuit->leaves[self->leaf_count++] = (int32_t)self->order[i].item;
    circuit->wirings[tree] = (pp_wiring){masks / 2, (int32_t)(self->ballot_count - first_ballot)};
    circuit->most_nodes = PP_MAX(circuit->most_nodes, masks);
}

static void form_stages(builder *self) {
    pp_circuit *circuit = self->circuit;
    pp_stage *stage = NULL;
    for (int64_t tree = 0; tree < self->forest->tree_count; tree++) {
        int32_t ballots = circuit->wirings[tree].ballots;
        bool by_class = ballots <= FEW_BALLOTS;
        if (!stage || !by_class || !stage->by_class || stage->ballots + ballots > STAGE_BALLOTS)
            *(stage = &circuit->stages[circuit->stage_count++]) = (pp_stage){0, 0, by_class};
        stage->trees++;
        stage->ballots += ballots;
        circuit->most_ballots = PP_MAX(circuit->most_ballots, stage->ballots);
        if (by_class) circuit->block_work += 80 * ballots;
        else circuit->word_work += 2 * PP_WORD * pp_pieces(ballots, PP_MOST_BALLOTS);
    }
}

/* The sort is stable, so each class keeps its ballots in the order of the trees. */
static void order_ballots(builder *self, pp_stage stage, pp_ballot *ballots, pp_merge *merges) {
    for (int32_t i = 0; i < stage.ballots; i++) merges[i].ballot = i;
    if (!stage.by_class) return;
    pp_ballot by_tree[STAGE_BALLOTS];
    memcpy(by_tree, ballots, (size_t)stage.ballots * sizeof *ballots);
    for (int32_t i = 0; i < stage.ballots; i++)
        self->order[i] = (pp_keyed){(uint64_t)ballots[i].label, (uint32_t)i};
    pp_sort(self->order, self->spare, stage.ballots, NULL);
    for (int32_t i = 0; i < stage.ballots; i++) {
        ballots[i] = by_tree[self->order[i].item];
        merges[self->order[i].item].ballot = i;
    }
}

static bool probe_columns(builder *self, const int32_t *column_of, int64_t columns, pp_arena *arena,
                          pp_arena *scratch) {
    const pp_node *nodes = self->forest->nodes;
    pp_circuit *circuit = self->circuit;
    int64_t *next = PP_NEW(scratch, columns + 1, int64_t);
    pp_prober prober = {.nodes = nodes,
                        .circuit = circuit,
                        .arena = arena,
                        .fork_of = self->fork_of,
                        .cuts = PP_NEW(scratch, 2 * self->fork_count, double)};
    if (scratch->failed) return false;
    memset(next, 0, (size_t)(columns + 1) * sizeof *next);
    for (int64_t i = 0; i < self->forest->node_count; i++)
        if (self->fork_of[i] >= 0) next[column_of[nodes[i].feature] + 1]++;
    for (int64_t column = 0; column < columns; column++) next[column + 1] += next[column];
    for (uint32_t i = 0; i < self->forest->node_count; i++)
        if (self->fork_of[i] >= 0)
            self->order[next[column_of[nodes[i].feature]]++] =
                (pp_keyed){pp_key_of(nodes[i].value), i};

    for (int64_t column = 0, start = 0; column < columns; start = next[column++]) {
        pp_ranking *ranking = &circuit->rankings[column];
        pp_sort(self->order + start, self->spare, next[column] - start, NULL);
        if (!pp_probe_tests(&prober, self->order + start, next[column] - start, ranking))
            return false;
        circuit->word_work += 3 * ranking->probes + PP_WORD * ranking->levels;
    }
    return true;
}

void pp_build_circuit(const pp_forest *forest, int32_t classes, const int32_t *column_of,
                      int64_t columns, pp_arena *arena, pp_arena *scratch, pp_circuit *circuit) {
    int64_t trees = forest->tree_count, tests = (forest->node_count - trees) / 2, largest = 0;
    for (int64_t tree = 0; tree < trees; tree++)
        largest = PP_MAX(largest, forest->trees[tree].nodes);
    *circuit = (pp_circuit){
        .rankings = PP_NEW(arena, columns, pp_ranking),
        .probes = PP_NEW(arena, 3 * tests, pp_probe),
        .wirings = PP_NEW(arena, trees, pp_wiring),
        .forks = PP_NEW(arena, tests, pp_fork),
        .merges = PP_NEW(arena, tests + trees, pp_merge),
        .leaves = PP_NEW(arena, tests + trees, int32_t),
        .ballots = PP_NEW(arena, tests + trees, pp_ballot),
        .stages = PP_NEW(arena, trees, pp_stage),
    };
    builder self = {
        .forest = forest,
        .circuit = circuit,
        .fork_of = PP_NEW(scratch, forest->node_count, int32_t),
        .last_ballot = PP_NEW(scratch, classes, int32_t),
        .alike = PP_NEW(scratch, largest, int32_t),
        .node_of = PP_NEW(scratch, largest, int32_t),
        .order = PP_NEW(scratch, tests + trees, pp_keyed),
        .spare = PP_NEW(scratch, tests + trees, pp_keyed),
    };
    if (arena->failed || scratch->failed) return;
    memset(self.fork_of, -1, (size_t)forest->node_count * sizeof *self.fork_of);
    memset(self.last_ballot, -1, (size_t)classes * sizeof *self.last_ballot);

    for (int64_t tree = 0, root = 0; tree < trees; root += forest->trees[tree++].nodes)
        wire_tree(&self, tree, root);
    form_stages(&self);
    for (int64_t i = 0, first = 0; i < circuit->stage_count; first += circuit->stages[i++].ballots)
        order_ballots(&self, circuit->stages[i], circuit->ballots + first, circuit->merges + first);
    circuit->block_work += 15 * self.fork_count + 600 * (int64_t)classes;
    if (!probe_columns(&self, column_of, columns, arena, scratch)) circuit->block_work = 0;
}
