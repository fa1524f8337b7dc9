/* SAMME (Zhu, Zou, Rosset and Hastie, "Multi-class AdaBoost", 2009).
 *
 * With K classes, a tree of weighted error e gets the vote
 *     alpha = learning_rate * (ln((1 - e) / e) + ln(K - 1)),
 * and the rows that it gets wrong are multiplied by exp(alpha). logistic.h has the other loss. */
#include <stdlib.h>

#include "elementary.h"
#include "logistic.h"

enum { DEFICIT_CELLS = 1 << 18, SAMPLE_TREES = 4, MOST_FORESEEN_NODES = 1 << 18 };

const double pp_tie = PP_TIE, pp_weight_floor = PP_WEIGHT_FLOOR;

struct pp_booster {
    pp_arena arena;
    const pp_dataset *data;
    const pp_control *control;
    pp_settings settings;
    pp_team team;
    pp_tally tally;
    pp_reweighter reweighter;
    pp_logistic logistic;
    pp_grower grower;
    pp_list trees;
    pp_stop stop;
};

static pp_forest forest_of(const pp_booster *self) {
    const pp_list *nodes = &self->grower.nodes, *shares = &self->grower.shares;
    return (pp_forest){self->trees.items, nodes->items, shares->items,
                       self->trees.count, nodes->count, shares->count};
}

/* Raises *deficit to the most that a rival class leads by on any of these training rows. */
static void find_deficit(const pp_booster *self, int64_t first, int64_t count, const double *votes,
                         const uint64_t *training, double *deficit) {
    const pp_dataset *data = self->data;
    for (int64_t i = 0; i < count; i++, votes += data->classes) {
        uint32_t row = data->row_of[first + i];
        if (!(training[row / PP_WORD] >> row % PP_WORD & 1)) continue;
        double own = votes[data->word_labels[row / PP_WORD]];
        for (int32_t label = 0; label < data->classes; label++)
            *deficit = PP_MAX(*deficit, votes[label] - own);
    }
}

/* How far the forest so far is from getting its worst training row right. */
static pp_status largest_deficit(pp_booster *self, double *deficit) {
    const pp_dataset *data = self->data;
    const pp_rows *root = &self->reweighter.root.rows;
    int64_t batch =
        PP_MIN(pp_round_up(DEFICIT_CELLS / data->classes + 1, PP_BLOCK), data->source.rows);
    double *votes = PP_NEW(&self->arena, batch * data->classes, double);
    uint64_t *training = PP_NEW(&self->arena, data->word_count + 1, uint64_t);
    if (self->arena.failed) return PP_NO_MEMORY;
    memset(training, 0, (size_t)(data->word_count + 1) * sizeof *training);
    for (int64_t i = 0; i < root->word_count; i++)
        training[root->words[i].index] = root->words[i].bits;

    pp_forest forest = forest_of(self);
    pp_voter *voter;
    pp_status status = pp_voter_create(&forest, data->classes, true, &voter);
    if (status != PP_OK) return status;
    for (int64_t first = 0; status == PP_OK && first < data->source.rows; first += batch) {
        pp_matrix X =
            pp_matrix_rows(&data->source, first, PP_MIN(batch, data->source.rows - first));
        memset(votes, 0, (size_t)(X.rows * data->classes) * sizeof *votes);
        status = pp_vote(voter, &X, 1, self->control, votes, NULL, NULL);
        find_deficit(self, first, X.rows, votes, training, deficit);
        if (status == PP_OK && pp_team_interrupted(&self->team)) status = PP_INTERRUPTED;
    }
    pp_voter_free(voter);
    return status;
}

static pp_status grow_next(pp_booster *self, pp_leaf_visitor visitor) {
    pp_group *root = &self->reweighter.root;
    if (!self->team.interrupted) pp_refresh_root(&self->reweighter);
    if (pp_team_interrupted(&self->team)) return PP_INTERRUPTED;
    root->key = pp_draw(pp_draw(self->settings.seed, 0), (uint64_t)self->trees.count);
    pp_grow_tree(&self->grower, root, visitor);
    return pp_status_of(&self->team, &self->arena);
}

/* Adds the newest tree to the forest. NULL if there is no memory for it. */
static pp_tree *keep_tree(pp_booster *self, double alpha, double error) {
    const pp_grower *grower = &self->grower;
    pp_tree *tree = pp_list_extend(&self->trees, 1, sizeof *tree);
    if (tree)
        *tree = (pp_tree){alpha, error, grower->nodes.count - grower->first_node,
                          grower->shares.count - grower->first_share};
    return tree;
}

static pp_status samme_round(pp_booster *self) {
    pp_grower *grower = &self->grower;
    pp_reweighter *reweighter = &self->reweighter;
    int64_t earlier = self->trees.count;
    /* Reweighting waits until here, so that the last round does not pay for it. */
    if (earlier > 0) pp_reweight(reweighter, ((pp_tree *)self->trees.items)[earlier - 1].alpha);
    else pp_set_first_weights(reweighter);
    pp_status status = grow_next(self, pp_record_mistakes(reweighter));
    if (status != PP_OK) return status;

    double error = pp_measure_error(reweighter), classes = reweighter->root.class_count;
    if (self->team.interrupted) return PP_INTERRUPTED;
    bool at_chance = error >= 1 - 1 / classes - PP_TIE;
    /* A random tree ends nothing: under the same weights, the next one will differ. */
    if (!pp_is_randomised(self->data, &self->settings) || classes == 1)
        self->stop = error == 0 ? PP_PERFECT_TREE : at_chance ? PP_CHANCE_LEVEL : PP_NOT_STOPPED;
    if (self->stop == PP_CHANCE_LEVEL && earlier > 0) {
        grower->nodes.count = grower->first_node;
        grower->shares.count = grower->first_share;
        return PP_OK;
    }

    pp_tree *tree = keep_tree(self, 0, error);
    if (!tree) return PP_NO_MEMORY;
    if (self->stop == PP_PERFECT_TREE) {
        /* A perfect tree must outvote all the others on every training row. */
        double deficit = 0;
        if (earlier > 0) status = largest_deficit(self, &deficit);
        tree->alpha = PP_MAX(10 + pp_log(PP_MAX(classes - 1, 1)), 1 + deficit);
    } else if (!at_chance) {
        if (error == 0) error = 0.5 / (double)reweighter->root.rows.rows;
        tree->alpha = self->settings.learning_rate * pp_log((1 - error) / error * (classes - 1));
    }
    return status;
}

static pp_status logistic_round(pp_booster *self) {
    pp_group *root = &self->reweighter.root;
    if (self->trees.count == 0) pp_logistic_start(&self->logistic, root);
    for (int32_t i = 0; i < root->class_count; i++) root->parts[i].stale = true;
    pp_status status = grow_next(self, pp_take_steps(&self->logistic));
    if (status != PP_OK) return status;
    return keep_tree(self, self->settings.learning_rate, self->logistic.error) ? PP_OK
                                                                               : PP_NO_MEMORY;
}

/* A list that grows by doubling moves from one fresh mapping to the next, and the first touch of
 * each page can cost as much as growing the nodes on it. */
static bool make_room(pp_booster *self, int64_t rounds) {
    pp_list *nodes = &self->grower.nodes, *shares = &self->grower.shares;
    int64_t times = PP_MIN(2 * (rounds / SAMPLE_TREES), MOST_FORESEEN_NODES / nodes->count);
    return pp_list_reserve(nodes, times * nodes->count, sizeof(pp_node)) &&
           pp_list_reserve(shares, times * shares->count, sizeof(pp_share));
}

pp_status pp_boost(pp_booster *booster, int64_t rounds, pp_forest *forest_out, pp_stop *stop_out) {
    pp_status status = PP_OK;
    pp_team_open(&booster->team, booster->control);
    while (status == PP_OK && booster->stop == PP_NOT_STOPPED && booster->trees.count < rounds) {
        if (booster->trees.count == SAMPLE_TREES && !make_room(booster, rounds))
            status = PP_NO_MEMORY;
        else if (booster->settings.loss == PP_SAMME) status = samme_round(booster);
        else status = logistic_round(booster);
    }
    pp_team_close(&booster->team);
    *forest_out = forest_of(booster);
    *stop_out = booster->stop;
    return status;
}

pp_status pp_booster_create(const pp_dataset *dataset, const uint8_t *included,
                            const pp_settings *settings, const pp_control *control,
                            pp_booster **booster_out) {
    pp_booster *self = calloc(1, sizeof *self);
    if (!self) return PP_NO_MEMORY;
    self->data = dataset;
    self->control = self->team.control = control;
    self->settings = *settings;
    pp_tally_init(&self->tally, dataset, !settings->random_tests, &self->team, &self->arena);
    pp_reweighter_init(&self->reweighter, &self->tally, included, &self->arena);
    if (settings->loss == PP_LOGISTIC)
        pp_logistic_init(&self->logistic, &self->tally, &self->reweighter.weighting,
                         settings->learning_rate, &self->arena);
    if (!self->arena.failed)
        pp_grower_init(&self->grower, &self->tally, &self->reweighter.root,
                       &self->reweighter.weighting, &self->settings, &self->arena);
    if (self->arena.failed) {
        pp_booster_free(self);
        return PP_NO_MEMORY;
    }
    *booster_out = self;
    return PP_OK;
}

void pp_booster_give_up_forest(pp_booster *booster) {
    booster->trees = booster->grower.nodes = booster->grower.shares = (pp_list){NULL, 0, 0};
}

void pp_free(const void *array) { free((void *)array); }

void pp_booster_free(pp_booster *booster) {
    pp_grower_free(&booster->grower);
    free(booster->trees.items);
    pp_arena_free(&booster->arena);
    free(booster);
}
