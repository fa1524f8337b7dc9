/* Runs every public function of the core while one thing after another goes wrong: each allocation
 * fails, each poll reports an interruption, no thread will start. */
#define _POSIX_C_SOURCE 200809L
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "failing_system.h"
#include "platform_plugins.h"

#define REQUIRE(condition)                                                                         \
    if (!(condition)) fprintf(stderr, "driver.c:%d: not %s\n", __LINE__, #condition), abort()

/* ---- One whole use of the core ---- */

enum { SHARED_ROWS = 20000, MOST_ROWS = 140000, FEATURES = 6, CLASSES = 3, MOST_ROUNDS = 8 };

enum { WEIGHTED = 1, PERFECT = 2, SPARSE = 4, SOME_FEATURES = 8, RANDOM = 16, LOGISTIC = 32 };

typedef struct {
    const char *name;
    int32_t rows, rounds, max_bins, depth, leaf_rows;
    int traits;
} scenario;

static const uint8_t categorical[FEATURES] = {1, 1, 0, 0, 0, 1};
static float values[FEATURES * MOST_ROWS], cuts[MOST_ROWS];
static double weights[MOST_ROWS], votes[MOST_ROWS * CLASSES], shares[MOST_ROWS * CLASSES];
static int32_t labels[MOST_ROWS], results[MOST_ROWS * MOST_ROUNDS];
static int64_t keys[MOST_ROWS];
static uint8_t included[MOST_ROWS];
static int64_t starts[FEATURES + 1];
static int32_t row_numbers[FEATURES * MOST_ROWS];
static uint64_t digest;

static void absorb(const void *data, int64_t count, size_t size) {
    for (size_t i = 0; i < (size_t)count * size; i += sizeof(uint32_t)) {
        uint32_t word;
        memcpy(&word, (const char *)data + i, sizeof word);
        digest = (digest ^ word) * 0x100000001b3;
    }
}

static int compare_keys(const void *a, const void *b) {
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

/* Every other feature keeps one value in twenty, and the rest all but their zeros. */
static void make_sparse(int32_t rows) {
    int64_t stored = 0;
    for (int feature = 0; feature < FEATURES; starts[++feature] = stored)
        for (int32_t row = 0; row < rows; row++) {
            float value = values[feature * rows + row];
            if (value == 0 || (feature % 2 && row % 20 != feature)) continue;
            row_numbers[stored] = row;
            values[stored++] = value;
        }
}

static void make_rows(const scenario *plan) {
    static const int distinct[FEATURES] = {3, 700, 12, 100000, 200, 5};
    int32_t rows = plan->rows;
    bool noisy = !(plan->traits & PERFECT);
    uint32_t twister[PP_TWISTER_SIZE];
    pp_seed_twister(twister, 271);
    for (int32_t row = 0; row < rows; row++) results[row] = row;
    for (int feature = 0; feature < FEATURES; feature++) {
        pp_shuffle(twister, results, rows);
        for (int32_t row = 0; row < rows; row++) {
            bool missing = feature >= 3 && results[row] % 11 == 0;
            values[feature * rows + row] =
                missing ? NAN : (float)(results[row] % distinct[feature]);
        }
    }
    for (int32_t row = 0; row < rows; row++) {
        int pattern = (values[row] == 1) + (values[2 * rows + row] > 8);
        labels[row] = noisy && row % 4 == 0 ? row % CLASSES : pattern;
        /* Without noise, the first tree overlooks a very light class and the second is perfect. */
        weights[row] = noisy ? row % 7 : pattern == 2 ? 1e-12 : 1;
        included[row] = row % 5 > 0;
    }
    if (plan->traits & SPARSE) make_sparse(rows);
}

static pp_status predict(const pp_forest *forest, const pp_matrix *X, const pp_control *control) {
    pp_voter *voter;
    pp_status status = pp_voter_create(forest, CLASSES, 1, &voter);
    if (status != PP_OK) return status;
    memset(votes, 0, (size_t)X->rows * CLASSES * sizeof *votes);
    status = pp_vote(voter, X, 100, control, votes, shares, results);
    if (status == PP_OK) {
        absorb(shares, X->rows * CLASSES, sizeof *shares);
        absorb(results, X->rows, sizeof *results);
        status = pp_find_leaves(voter, X, control, results);
    }
    if (status == PP_OK) {
        double fit[2 + CLASSES] = {0};
        status = pp_calibrate(votes, labels, weights, X->rows < 150 ? X->rows : 150, CLASSES,
                              control, fit, fit + 2, fit + 1);
        absorb(fit, 2 + CLASSES, sizeof *fit);
    }
    if (status == PP_OK) {
        pp_leaf_shares(forest, results, X->rows, CLASSES, 0.01, shares);
        absorb(shares, X->rows * CLASSES, sizeof *shares);
    }
    if (status == PP_OK) {
        static const int32_t player_of[FEATURES] = {0, 1, 2, 3, 2, 0};
        pp_game game = {player_of, 4, forest->tree_count == 1, 0.01};
        pp_matrix few = *X;
        few.rows = X->rows < 150 ? X->rows : 150;
        status = pp_shap_values(voter, forest, &few, &game, control, shares);
        if (status == PP_OK)
            absorb(shares, few.rows * (game.players + 1) * CLASSES, sizeof *shares);
    }
    pp_voter_free(voter);
    return status;
}

static pp_status discretize(const float *column, int32_t rows, const pp_control *control) {
    int64_t bounds[2];
    REQUIRE(pp_mdlp_keys(column, labels, 1, rows, keys) == 0);
    qsort(keys, (size_t)rows, sizeof *keys, compare_keys);
    pp_status status = pp_mdlp_cuts(keys, 1, rows, 2, control, cuts, bounds);
    if (status != PP_OK) return status;
    pp_assign_bins(column, 1, rows, cuts, bounds, results);
    absorb(results, rows, sizeof *results);
    return PP_OK;
}

static pp_status train_and_predict(const scenario *plan, const pp_dataset *dataset,
                                   const pp_matrix *X, const pp_control *control) {
    pp_settings settings = {
        .max_depth = plan->depth,
        .min_samples_split = 2,
        .min_samples_leaf = plan->leaf_rows,
        .learning_rate = plan->depth > 9 ? 0.5 : 1,
        .max_features = plan->traits & SOME_FEATURES ? 3 : 0,
        .random_tests = (plan->traits & RANDOM) != 0,
        .loss = plan->traits & LOGISTIC ? PP_LOGISTIC : PP_SAMME,
    };
    pp_booster *booster;
    pp_status status = pp_booster_create(dataset, plan->traits & WEIGHTED ? included : NULL,
                                         &settings, control, &booster);
    if (status != PP_OK) return status;
    pp_forest forest;
    pp_stop stop;
    status = pp_boost(booster, plan->rounds, &forest, &stop);
    if (status == PP_OK) {
        REQUIRE(stop == (plan->traits & PERFECT ? PP_PERFECT_TREE : PP_NOT_STOPPED) &&
                forest.tree_count > 1);
        absorb(forest.trees, forest.tree_count, sizeof *forest.trees);
        absorb(forest.nodes, forest.node_count, sizeof *forest.nodes);
        absorb(forest.shares, forest.share_count, sizeof *forest.shares);
        pp_booster_give_up_forest(booster);
    }
    pp_booster_free(booster);
    if (status != PP_OK) return status;
    status = predict(&forest, X, control);
    pp_free(forest.trees);
    pp_free(forest.nodes);
    pp_free(forest.shares);
    return status;
}

static pp_status run(const scenario *plan, pp_kernel kernel, int threads) {
    pp_control control = {kernel, threads, poll_for_interruption, NULL};
    int64_t size = sizeof *values;
    pp_matrix X = {(const char *)values, PP_FLOAT32, .features = FEATURES, .rows = plan->rows};
    if (plan->traits & SPARSE) X.starts = starts, X.row_numbers = row_numbers;
    else X.feature_stride = plan->rows * size, X.row_stride = size;
    pp_dataset *dataset;
    double spans[FEATURES];
    digest = 0;
    pp_status status =
        pp_encode(&X, categorical, labels, CLASSES, plan->traits & WEIGHTED ? weights : NULL,
                  plan->max_bins, plan->depth, &control, spans, &dataset);
    if (status == PP_OK) {
        status = train_and_predict(plan, dataset, &X, &control);
        pp_dataset_free(dataset);
    }
    if (status == PP_OK)
        status = discretize(values + 2 * plan->rows, plan->rows < 999 ? plan->rows : 999, &control);
    REQUIRE(live_blocks == 0 && live_threads == 0);
    return status;
}

/* ---- The checks ---- */

/* Fails one event in each run, `step` events later each time, until a run ends before its turn. */
static long fail_in_turn(const scenario *plan, int threads, atomic_long *events_left, long step,
                         pp_status expected) {
    uint64_t right = digest;
    for (long runs = 0;; runs++) {
        *events_left = runs * step;
        pp_status status = run(plan, pp_best_kernel(), threads);
        bool failed = atomic_exchange(events_left, -1) < 0;
        REQUIRE(status == (failed ? expected : PP_OK));
        if (failed) continue;
        REQUIRE(runs > 0 && digest == right);
        return runs;
    }
}

/* The least that shares every stage among threads, and interrupts them: ThreadSanitizer is slow. */
static void check_threads(const scenario *plan) {
    if (plan->rows < SHARED_ROWS) return;
    make_rows(plan);
    threads_started = 0;
    REQUIRE(run(plan, pp_best_kernel(), 3) == PP_OK && threads_started > 0);
    time_races = true;
    if (plan->rows < MOST_ROWS) fail_in_turn(plan, 3, &polls_left, 23, PP_INTERRUPTED);
    time_races = false;
    printf("%-16s %016llx  no race\n", plan->name, (unsigned long long)digest);
}

static void check(const scenario *plan) {
    bool large = plan->rows == MOST_ROWS;
    int threads = plan->rows >= SHARED_ROWS ? 3 : 1;
    make_rows(plan);
    REQUIRE(run(plan, PP_PORTABLE, 1) == PP_OK);
    uint64_t right = digest;
    threads_started = 0;
    for (pp_kernel kernel = PP_PORTABLE; kernel <= pp_best_kernel(); kernel++)
        REQUIRE(run(plan, kernel, threads) == PP_OK && digest == right);
    REQUIRE((threads_started > 0) == (threads > 1));
    threads_refused = true;
    REQUIRE(run(plan, pp_best_kernel(), threads) == PP_OK && digest == right);
    threads_refused = false;

    long failures = large ? 0 : fail_in_turn(plan, threads, &allocations_left, 1, PP_NO_MEMORY);
    time_races = true;
    long step = large ? 11 : threads > 1 ? 5 : 1;
    long interruptions = fail_in_turn(plan, large ? 1 : threads, &polls_left, step, PP_INTERRUPTED);
    time_races = false;
    printf("%-16s %016llx  %3ld failed allocations, %3ld interruptions\n", plan->name,
           (unsigned long long)right, failures, interruptions);
}

int main(int argument_count, char **arguments) {
    bool threads_only = argument_count > 1 && strcmp(arguments[1], "--threads-only") == 0;
    static const scenario plans[] = {
        {"stumps", 900, 8, 16, 1, 1, 0},
        {"deep trees", 1500, 3, 0, 12, 2, WEIGHTED},
        {"brackets", 900, 6, 255, 7, 2, WEIGHTED},
        {"a perfect tree", 900, 8, 255, 4, 1, WEIGHTED | PERFECT},
        {"some features", 900, 4, 0, 5, 2, WEIGHTED | SOME_FEATURES},
        {"random tests", 900, 4, 0, 9, 2, WEIGHTED | SOME_FEATURES | RANDOM},
        {"sparse", 1500, 3, 16, 7, 2, WEIGHTED | SPARSE},
        {"sparse, perfect", 900, 8, 255, 4, 1, WEIGHTED | PERFECT | SPARSE},
        {"sparse, random", 900, 4, 0, 9, 1, RANDOM | SPARSE},
        {"threads", SHARED_ROWS, 2, 0, 2, 1, 0},
        {"logistic", SHARED_ROWS, 2, 255, 3, 1, RANDOM | LOGISTIC},
        {"long loops", MOST_ROWS, 2, 255, 1, 2, 0},
    };
    for (size_t i = 0; i < sizeof plans / sizeof *plans; i++)
        (threads_only ? check_threads : check)(&plans[i]);
    return 0;
}
