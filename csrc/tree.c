#include "tree.h"

#include <stdlib.h>

enum { TASK_WORDS = 512 };

/* Past this turnover, relative to a node's weight, rounding error could near PP_TIE, and the class
 * is summed again from its rows. */
static const double MOST_TURNOVER = 8192;

static pp_node *node_of(const pp_grower *grower, const pp_group *group) {
    return (pp_node *)grower->nodes.items + group->node;
}

static void *extend(pp_grower *grower, pp_list *list, int64_t count, size_t size) {
    void *items = pp_list_extend(list, count, size);
    if (!items) grower->arena->failed = true;
    return items;
}

/* ---- Groups ---- */

static pp_group *new_child(pp_grower *grower, const pp_group *parent, uint64_t side) {
    pp_group *child = pp_pool_take(&grower->groups);
    if (!child) return NULL;
    pp_run *runs = (pp_run *)(child + 1);
    pp_order *orders = (pp_order *)(runs + grower->data->classes);
    *child = (pp_group){
        .rows.words = (pp_word *)(orders + grower->data->wide_count),
        .orders.items = orders,
        .runs = runs,
        .depth = parent->depth + 1,
        .key = pp_draw(parent->key, side),
    };
    return child;
}

static void release(pp_grower *grower, pp_group *group) {
    if (group->depth == 0) return;
    for (const pp_run *run = group->runs; run < group->runs + group->run_count; run++)
        if (run->histogram && !run->borrowed) pp_pool_return(&grower->histograms, run->histogram);
    pp_pool_return(&grower->groups, group);
}

/* Duplicate rows with different labels are common in discretized data, and no test parts them. */
static bool all_rows_alike(const pp_dataset *data, const pp_rows *rows) {
    if (data->wide_count) return false;
    int64_t first = pp_first_row(rows->words[0]);
    for (int64_t i = rows->word_count - 1; i >= 0; i--)
        for (pp_word word = rows->words[i]; word.bits; word.bits &= word.bits - 1)
            for (const pp_panel *panel = data->panels; panel < data->panels + data->panel_count;
                 panel++)
                if (panel->rows[pp_first_row(word)] != panel->rows[first]) return false;
    return true;
}

static bool may_split(const pp_grower *grower, const pp_group *group) {
    const pp_settings *settings = grower->settings;
    if (group->depth >= settings->max_depth || group->run_count < 2 ||
        group->rows.rows < settings->min_samples_split ||
        group->rows.rows / 2 < settings->min_samples_leaf)
        return false;
    double purity = 0, per_weight = 1 / group->weight;
    for (int32_t i = 0; i < group->run_count; i++) {
        double share = pp_run_weight(&group->runs[i], grower->weighting) * per_weight;
        purity += share * share;
    }
    return 1 - purity > PP_TIE && !all_rows_alike(grower->data, &group->rows);
}

/* Makes a new child's weights trustworthy, and decides how it will be searched. */
static void settle(pp_grower *grower, pp_group *child, const pp_group *parent) {
    const pp_weighting *weighting = grower->weighting;
    child->weight = pp_group_weight(child, weighting);
    for (bool doubtful = true; doubtful;) {
        doubtful = false;
        for (pp_run *run = child->runs; run < child->runs + child->run_count; run++) {
            if (run->turnover * weighting->scales[run->label] <= MOST_TURNOVER * child->weight)
                continue;
            pp_set_summed_weight(run, pp_weigh(&run->rows, weighting->weights));
            run->stale = doubtful = true;
        }
        if (doubtful) child->weight = pp_group_weight(child, weighting);
    }
    child->open = may_split(grower, child);
    child->paired = child->open && !grower->settings->random_tests &&
                    (parent->paired || pp_prefers_pairs(grower->data, child));
}

static void add_run(pp_group *child, const pp_run *whole, pp_rows rows, double weight) {
    child->runs[child->run_count] = (pp_run){.rows = rows,
                                             .weight = PP_MAX(weight, 0),
                                             .turnover = whole->turnover,
                                             .label = whole->label};
    child->run_count += rows.rows > 0;
    child->rows.word_count += rows.word_count;
    child->rows.rows += rows.rows;
}

typedef struct {
    const pp_grower *grower;
    const pp_rows *rows;
    pp_code_range test;
} match_job;

static void match_words(void *job, int64_t task, int worker) {
    (void)worker;
    const match_job *self = job;
    int64_t first = task * TASK_WORDS;
    self->grower->tally->kernels->match(self->test, self->rows->words + first,
                                        PP_MIN(TASK_WORDS, self->rows->word_count - first),
                                        self->grower->matches + first);
}

static void divide(pp_grower *grower, const pp_group *parent, const pp_split *split, pp_group *left,
                   pp_group *right) {
    const double *weights = grower->weighting->weights;
    match_job job = {grower, &parent->rows, split->range};
    int64_t words = parent->rows.word_count;
    pp_team_run(grower->tally->team, match_words, &job, pp_pieces(words, TASK_WORDS), 20 * words,
                PP_MAX_THREADS);
    if (grower->tally->team->interrupted) return;
    for (const pp_run *run = parent->runs; run < parent->runs + parent->run_count; run++) {
        pp_rows passing = {.words = left->rows.words + left->rows.word_count};
        pp_rows failing = {.words = right->rows.words + right->rows.word_count};
        const uint64_t *matches = grower->matches + (run->rows.words - parent->rows.words);
        grower->tally->kernels->partition(&run->rows, matches, &passing, &failing);
        double left_weight =
            passing.rows == 0   ? 0
            : failing.rows == 0 ? run->weight
            : split->cell >= 0  ? pp_left_weights(&grower->search, parent, run)[split->cell]
            : passing.rows <= failing.rows ? pp_weigh(&passing, weights)
                                           : run->weight - pp_weigh(&failing, weights);
        add_run(left, run, passing, left_weight);
        add_run(right, run, failing, run->weight - left_weight);
    }
    assert(left->rows.rows > 0 && right->rows.rows > 0);
    assert(left->rows.rows + right->rows.rows == parent->rows.rows);
    settle(grower, left, parent);
    settle(grower, right, parent);
}

/* ---- Histograms ---- */

/* Asks for the run's own histogram if `wanted`, and for whatever else `destination` holds. */
static void request_count(pp_grower *grower, pp_run *run, bool wanted, pp_destination destination) {
    if (wanted) destination.counted = run->histogram = pp_pool_take(&grower->histograms);
    grower->recounted[grower->tally->request_count] = wanted ? run : NULL;
    pp_tally_add(grower->tally, run->rows, destination);
}

/* Of each class, only the side with fewer rows is counted; the other is what remains. */
static void inherit(pp_grower *grower, pp_run *whole, pp_run *fewer, bool fewer_wanted,
                    pp_run *more, bool more_wanted) {
    if (!more_wanted || more->stale) {
        if (more_wanted) request_count(grower, more, true, (pp_destination){0});
        if (fewer_wanted) request_count(grower, fewer, true, (pp_destination){0});
        return;
    }
    /* A histogram has one owner: it moves to the child, unless it is the root's. */
    assert(whole->histogram && !more->histogram);
    double *base = more->histogram = whole->histogram;
    if (!whole->borrowed) whole->histogram = NULL;
    if (!fewer) {
        more->borrowed = whole->borrowed;
        return;
    }
    if (whole->borrowed) more->histogram = pp_pool_take(&grower->histograms);
    assert(!whole->borrowed || more->histogram != base);
    more->turnover += whole->weight;
    request_count(grower, fewer, fewer_wanted,
                  (pp_destination){.updated = more->histogram, .base = base, .factor = -1});
}

static void pass_histograms(pp_grower *grower, pp_group *parent, pp_group *children[2]) {
    bool wanted[2];
    for (int side = 0; side < 2; side++)
        wanted[side] = children[side]->open && !children[side]->paired;
    if (!wanted[0] && !wanted[1]) return;

    pp_tally *tally = grower->tally;
    pp_tally_clear(tally);
    int32_t next[2] = {0, 0};
    for (pp_run *whole = parent->runs; whole < parent->runs + parent->run_count; whole++) {
        pp_run *parts[2] = {NULL, NULL};
        for (int side = 0; side < 2; side++)
            if (next[side] < children[side]->run_count &&
                children[side]->runs[next[side]].label == whole->label)
                parts[side] = &children[side]->runs[next[side]++];
        int more = !parts[0] || (parts[1] && parts[1]->rows.rows > parts[0]->rows.rows);
        inherit(grower, whole, parts[!more], parts[!more] && wanted[!more], parts[more],
                wanted[more]);
    }
    if (grower->arena->failed) return;
    pp_tally_gather(tally, grower->weighting->weights);
    pp_tally_count(tally);
    for (int64_t i = 0; i < tally->request_count; i++) {
        pp_run *run = grower->recounted[i];
        if (run) pp_set_summed_weight(run, tally->requests[i].weight);
    }
}

/* ---- Nodes ---- */

static void write_leaf(pp_grower *grower, const pp_group *group) {
    int64_t first = grower->shares.count - grower->first_share;
    pp_share *shares = extend(grower, &grower->shares, group->run_count, sizeof *shares);
    if (!shares) return;
    double largest = 0, tied_sum = 0, weight = pp_group_weight(group, grower->weighting);
    for (int32_t i = 0; i < group->run_count; i++) {
        const pp_run *run = &group->runs[i];
        shares[i] = (pp_share){pp_run_weight(run, grower->weighting) / weight, run->label};
        largest = PP_MAX(largest, shares[i].share);
    }
    int32_t winner = 0, tied = 0;
    for (int32_t i = group->run_count - 1; i >= 0; i--)
        if (shares[i].share >= largest - PP_TIE) winner = i, tied++, tied_sum += shares[i].share;
    for (int32_t i = winner; tied > 1 && i < group->run_count; i++)
        if (shares[i].share >= largest - PP_TIE) shares[i].share = tied_sum / tied;

    *node_of(grower, group) = (pp_node){
        .value = 1,
        .weight = weight / grower->root_weight,
        .rows = (double)group->rows.rows / grower->root_rows,
        .test = PP_LEAF,
        .feature = -1,
        .first = (int32_t)first,
        .shares = group->run_count,
        .label = group->runs[winner].label,
        .depth = group->depth,
    };
    grower->visitor.visit(grower->visitor.context, group, node_of(grower, group));
}

/* At least `low` and below `high`, even for neighbouring or infinite numbers. */
static double midpoint(double low, double high) {
    double middle = low / 2 + high / 2;
    return middle >= low && middle < high ? middle : low;
}

static void write_test(pp_grower *grower, const pp_group *group, const pp_split *split,
                       const pp_group *left, const pp_group *right) {
    const pp_feature *feature = &grower->data->features[split->feature];
    pp_node node = {
        .value = pp_value_in(grower->data, split->feature, split->code, true),
        .weight = group->weight / grower->root_weight,
        .rows = (double)group->rows.rows / grower->root_rows,
        .gain = split->gain > PP_TIE ? split->gain : 0,
        .test = PP_EQUALS,
        .feature = split->feature,
        .first = (int32_t)(left->node - grower->first_node),
        .label = -1,
        .depth = group->depth,
    };
    if (feature->kind != PP_CATEGORY) {
        bool left_is_heavier = left->weight >= right->weight - PP_TIE * group->weight;
        bool missing_left = split->saw_missing ? split->missing_left : left_is_heavier;
        node.test = missing_left ? PP_AT_MOST_OR_MISSING : PP_AT_MOST;
        node.value = split->next_code < 0
                         ? (double)INFINITY
                         : midpoint(node.value, pp_value_in(grower->data, split->feature,
                                                            split->next_code, false));
    }
    *node_of(grower, group) = node;
}

static bool failed(const pp_grower *grower) {
    return pp_status_of(grower->tally->team, grower->arena) != PP_OK;
}

/* Only the smaller child is a recursive call, so the stack, and the number of groups and
 * histograms alive, grow with the logarithm of the rows however deep the tree is. */
static void grow(pp_grower *grower, pp_group *group) {
    pp_split split;
    while (group->open && pp_find_split(&grower->search, group, &split)) {
        pp_group *children[2] = {new_child(grower, group, 0), new_child(grower, group, 1)};
        pp_group *left = children[0], *right = children[1];
        extend(grower, &grower->nodes, 2, sizeof(pp_node));
        if (grower->nodes.count % 64 < 2) pp_team_interrupted(grower->tally->team);
        if (failed(grower)) return;
        left->node = grower->nodes.count - 2;
        assert((left->node - grower->first_node) % 2 == 1);
        right->node = grower->nodes.count - 1;
        divide(grower, group, &split, left, right);
        if (failed(grower)) return;
        write_test(grower, group, &split, left, right);
        if (!grower->settings->random_tests) pass_histograms(grower, group, children);
        if (grower->data->wide_count && (left->open || right->open))
            pp_divide_orders(&grower->search.wide.orderer, group, split.range, left, right);
        if (failed(grower)) return;
        release(grower, group);

        int larger = right->rows.rows > left->rows.rows;
        grow(grower, children[!larger]);
        if (failed(grower)) return;
        group = children[larger];
    }
    write_leaf(grower, group);
    release(grower, group);
}

void pp_grow_tree(pp_grower *grower, pp_group *root, pp_leaf_visitor visitor) {
    for (int32_t i = 0; i < root->run_count; i++)
        assert(root->runs[i].borrowed && !root->runs[i].stale);
    grower->visitor = visitor;
    root->node = grower->first_node = grower->nodes.count;
    grower->first_share = grower->shares.count;
    root->weight = grower->root_weight = pp_group_weight(root, grower->weighting);
    grower->root_rows = (double)root->rows.rows;
    grower->search.least_leaf_weight = grower->settings->min_weight_fraction_leaf * root->weight;
    root->open = may_split(grower, root);
    if (extend(grower, &grower->nodes, 1, sizeof(pp_node))) grow(grower, root);
}

void pp_grower_init(pp_grower *grower, pp_tally *tally, const pp_group *root,
                    const pp_weighting *weighting, const pp_settings *settings, pp_arena *arena) {
    const pp_dataset *data = tally->data;
    grower->data = data;
    grower->weighting = weighting;
    grower->settings = settings;
    grower->arena = arena;
    grower->tally = tally;
    size_t group_size = sizeof(pp_group) + (size_t)data->classes * sizeof(pp_run) +
                        (size_t)data->wide_count * sizeof(pp_order) +
                        (size_t)(data->word_count + 1) * sizeof(pp_word);
    grower->groups = (pp_pool){arena, group_size, NULL};
    grower->histograms = (pp_pool){arena, (size_t)data->slots * PP_LANES * sizeof(double), NULL};
    grower->recounted = PP_NEW(arena, 2 * data->classes, pp_run *);
    grower->matches = PP_NEW(arena, data->word_count, uint64_t);
    pp_search_init(&grower->search, tally, root, weighting, settings, arena);
}

void pp_grower_free(pp_grower *grower) {
    free(grower->nodes.items);
    free(grower->shares.items);
}
