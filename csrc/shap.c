/* Exact path-dependent Shapley values, a word of rows at a time.
 *
 * The tests on the way to a leaf make one condition for each feature j. A row meets it (o_j = 1) or
 * not (o_j = 0), and a share z_j of the training rows would. If only the features in S are known,
 * the leaf is reached with probability  prod(o_j in S) prod(z_j not in S).  Shapley's weights are
 * beta integrals, so in that game feature i gets
 *
 *     (o_i - z_i) * integral from 0 to 1 of prod(t o_j + (1 - t) z_j, over j other than i) dt.
 *
 * The integrand is a polynomial, for which quadrature is exact. Its terms are all positive, so no
 * digits cancel however deep the tree is. */
#include "voter.h"

enum { MOST_SUMS = 1 << 20, WORK_BETWEEN_POLLS = 1 << 16 };

/* A node to visit: the rows that pass the test which leads to it, and training's share. */
typedef struct {
    int32_t step;
    pp_condition edge;
} visit;

/* How the path was before it went down one more level. */
typedef struct {
    int32_t length, changed;
    pp_condition condition;
} trail;

typedef struct {
    double *values; /* columns x PP_WORD */
    double *base;   /* by class */
    visit *pending;
    trail *trails;      /* by depth */
    pp_condition *path; /* one for each feature */
    int32_t length;
    double *shares;
    pp_ballot *payoffs;
    pp_ledger ledger;
    int64_t unpolled;
} workspace;

typedef struct {
    const pp_voter *voter;
    const pp_forest *forest;
    const pp_matrix *X;
    const pp_game *game;
    double *values;

    const pp_kernels *kernels;
    pp_team *team;
    const pp_quadrature *rules; /* by the length of the path */
    int32_t *alike; /* by node; the tests in a subtree that always pays the same earn nothing */
    const pp_node **usual; /* by tree */
    int64_t block_rows, deepest;
    pp_arena arena;
    workspace *workspaces;
} explanation;

static int32_t player_of(const explanation *self, int32_t column) {
    return self->game->player_of[self->voter->features[column]];
}

static void descend(const explanation *self, workspace *space, pp_condition edge, trail *back) {
    int32_t j = 0, player = player_of(self, edge.column);
    while (j < space->length && player_of(self, space->path[j].column) != player) j++;
    *back = (trail){.length = space->length, .changed = j};
    if (j == space->length) space->path[space->length++] = (pp_condition){~0ull, 1, edge.column};
    back->condition = space->path[j];
    space->path[j].rows &= edge.rows;
    space->path[j].share *= edge.share;
}

/* A constant has no Shapley values. So each leaf pays only its difference from the tree's usual
 * leaf, if there is one; with two classes, that spares at least half of them. */
static int64_t list_payoffs(const explanation *self, workspace *space, int32_t tree, int32_t leaf) {
    const pp_forest *forest = self->forest;
    if (!self->game->lone_tree) {
        const pp_node *usual = self->usual[tree];
        if (usual && pp_vote_alike(usual, &forest->nodes[leaf])) return 0;
        space->payoffs[0] = pp_ballot_of(&forest->trees[tree], &forest->nodes[leaf]);
        if (!usual) return 1;
        space->payoffs[1] = pp_ballot_of(&forest->trees[tree], usual);
        space->payoffs[1].amount *= -1;
        return 2;
    }
    int64_t count = 0;
    pp_leaf_shares(forest, &leaf, 1, self->voter->classes, self->game->pseudo_weight,
                   space->shares);
    for (int32_t label = 0; label < self->voter->classes; label++)
        if (space->shares[label] != 0)
            space->payoffs[count++] = (pp_ballot){space->shares[label], label};
    return count;
}

static void settle_leaf(const explanation *self, workspace *space, int32_t tree, int32_t leaf) {
    int64_t payoffs = list_payoffs(self, space, tree, leaf), length = space->length;
    if (payoffs == 0) return;
    double share = 1;
    for (int64_t j = 0; j < length; j++) share *= space->path[j].share;
    for (int64_t i = 0; i < payoffs; i++)
        space->base[space->payoffs[i].label] += share * space->payoffs[i].amount;
    self->kernels->credit_leaf(space->path, length, self->rules[length], space->payoffs, payoffs,
                               &space->ledger);
    space->unpolled += (length + 1) * (length + payoffs);
}

static void explain_tree(const explanation *self, workspace *space, int32_t tree) {
    const pp_voter *voter = self->voter;
    const pp_node *nodes = self->forest->nodes;
    int32_t waiting = 1, depth = 0, first_step = tree + 1;
    if (self->usual[tree]) {
        pp_ballot usual = pp_ballot_of(&self->forest->trees[tree], self->usual[tree]);
        space->base[usual.label] += usual.amount;
    }
    space->length = 0;
    space->pending[0] = (visit){.step = voter->roots[tree]};
    while (waiting > 0) {
        visit next = space->pending[--waiting];
        const pp_node *node = &nodes[next.step - first_step];
        for (; depth >= PP_MAX(node->depth, 1); depth--) {
            trail back = space->trails[depth];
            space->path[back.changed] = back.condition;
            space->length = back.length;
        }
        if (node->depth > 0) descend(self, space, next.edge, &space->trails[++depth]);
        assert(depth == node->depth && waiting <= depth);
        int32_t leaf = self->alike[next.step - first_step];
        if (leaf >= 0) {
            settle_leaf(self, space, tree, voter->roots[tree] - first_step + leaf);
            if (space->unpolled < WORK_BETWEEN_POLLS) continue;
            if (pp_team_interrupted(self->team)) return;
            space->unpolled = 0;
            continue;
        }
        const pp_step *step = &voter->steps[next.step];
        uint64_t rows = self->kernels->rows_inside(step->interval,
                                                   space->values + (int64_t)step->column * PP_WORD);
        for (int outside = 0; outside <= 1; outside++, rows = ~rows) {
            int32_t child = step->inside ^ outside;
            double own = nodes[child - first_step].rows,
                   other = nodes[(child ^ 1) - first_step].rows;
            double share = own > 0 ? own / (own + other) : 0;
            space->pending[waiting++] = (visit){child, {rows, share, step->column}};
        }
    }
}

static void equip(explanation *self, workspace *space) {
    pp_arena *arena = &self->arena;
    int64_t columns = self->voter->column_count, classes = self->voter->classes,
            levels = self->deepest + 1;
    *space = (workspace){
        .values = PP_NEW(arena, columns * PP_WORD, double),
        .base = PP_NEW(arena, classes, double),
        .pending = PP_NEW(arena, levels, visit),
        .trails = PP_NEW(arena, levels, trail),
        .path = PP_NEW(arena, levels, pp_condition),
        .shares = PP_NEW(arena, classes, double),
        .payoffs = PP_NEW(arena, classes + 1, pp_ballot),
        .ledger = {.sums = PP_NEW(arena, columns * classes * self->block_rows, double),
                   .scratch = PP_NEW(arena, levels * PP_WORD, double),
                   .classes = self->voter->classes},
    };
}

static void explain_block(void *job, int64_t block, int worker) {
    explanation *self = job;
    const pp_voter *voter = self->voter;
    workspace *space = &self->workspaces[worker];
    if (!space->values) equip(self, space);
    if (self->arena.failed) return;
    int64_t columns = voter->column_count, classes = voter->classes, players = self->game->players,
            first = block * self->block_rows,
            rows = PP_MIN(self->block_rows, self->X->rows - first);
    space->ledger.rows = (int32_t)rows;
    memset(space->ledger.sums, 0, (size_t)(columns * classes * rows) * sizeof(double));
    memset(space->base, 0, (size_t)classes * sizeof(double));
    memset(space->values, 0, (size_t)columns * PP_WORD * sizeof(double));
    for (int64_t column = 0; column < columns; column++)
        self->kernels->read_values(self->X, voter->features[column], first, rows,
                                   space->values + column * PP_WORD);
    for (int32_t tree = 0; tree < voter->tree_count && !self->team->interrupted; tree++)
        explain_tree(self, space, tree);

    for (int64_t row = 0; row < rows; row++) {
        double *out = self->values + (first + row) * (players + 1) * classes;
        memset(out, 0, (size_t)(players * classes) * sizeof *out);
        for (int32_t column = 0; column < columns; column++)
            for (int64_t label = 0; label < classes; label++)
                out[player_of(self, column) * classes + label] +=
                    space->ledger.sums[(column * classes + label) * rows + row];
        memcpy(out + players * classes, space->base, (size_t)classes * sizeof *out);
    }
}

/* Of two classes, a leaf of the one at which more paths end. NULL if strengths differ. */
static const pp_node *usual_leaf(const pp_node *nodes, int64_t count, const int32_t *alike) {
    const pp_node *of_class[2] = {NULL, NULL};
    int64_t ends[2] = {0, 0};
    for (int64_t i = 0; i < count; i++)
        for (int side = 0; alike[i] < 0 && side <= 1; side++) {
            if (alike[nodes[i].first + side] < 0) continue;
            const pp_node *leaf = &nodes[alike[nodes[i].first + side]];
            if (ends[leaf->label]++ && !pp_vote_alike(leaf, of_class[leaf->label])) return NULL;
            of_class[leaf->label] = leaf;
        }
    return of_class[ends[1] > ends[0]];
}

static void survey(explanation *self) {
    const pp_forest *forest = self->forest;
    self->alike = PP_NEW(&self->arena, forest->node_count, int32_t);
    self->usual = PP_NEW(&self->arena, forest->tree_count, const pp_node *);
    if (self->arena.failed) return;
    for (int32_t i = 0; i < forest->node_count; i++) {
        self->deepest = PP_MAX(self->deepest, forest->nodes[i].depth);
        self->alike[i] = forest->nodes[i].test == PP_LEAF ? i : -1;
    }
    for (int64_t tree = 0, root = 0; tree < forest->tree_count;
         root += forest->trees[tree++].nodes) {
        self->usual[tree] = NULL;
        if (self->game->lone_tree) continue;
        const pp_node *nodes = forest->nodes + root;
        pp_find_alike(nodes, forest->trees[tree].nodes, self->alike + root);
        if (self->voter->classes == 2)
            self->usual[tree] = usual_leaf(nodes, forest->trees[tree].nodes, self->alike + root);
    }
    self->rules = pp_quadratures(PP_MIN(self->deepest, self->voter->column_count), &self->arena);
}

pp_status pp_shap_values(const pp_voter *voter, const pp_forest *forest, const pp_matrix *X,
                         const pp_game *game, const pp_control *control, double *values_out) {
    workspace workspaces[PP_MAX_THREADS];
    memset(workspaces, 0, (size_t)pp_thread_limit(control) * sizeof *workspaces);
    pp_team team;
    pp_team_open(&team, control);
    int64_t fitting = MOST_SUMS / (voter->column_count * voter->classes + 1) + 1;
    explanation self = {.voter = voter,
                        .forest = forest,
                        .X = X,
                        .game = game,
                        .values = values_out,
                        .kernels = pp_kernels_of(control),
                        .team = &team,
                        .block_rows = PP_MAX(PP_MIN(PP_MIN(fitting, PP_WORD), X->rows), 1),
                        .workspaces = workspaces};
    assert(!game->lone_tree || forest->tree_count == 1);
    survey(&self);
    int64_t work = X->rows * (8 * forest->node_count + game->players * (int64_t)voter->classes);
    if (self.rules)
        pp_team_run(&team, explain_block, &self, pp_pieces(X->rows, self.block_rows), work,
                    PP_MAX_THREADS);
    pp_status status = pp_status_of(&team, &self.arena);
    pp_team_close(&team);
    pp_arena_free(&self.arena);
    return status;
}
