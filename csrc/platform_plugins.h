/* The core's public interface. No function keeps global state. Arrays belong to the caller, who
 * has checked their sizes and values; a parameter that is written ends in _out or _inout. */
#ifndef PLATFORM_PLUGINS_H
#define PLATFORM_PLUGINS_H

#include <stdint.h>

typedef enum { PP_OK, PP_NO_MEMORY, PP_INTERRUPTED } pp_status;

/* ---- How a call runs. None of this changes a single bit of its result. ---- */

typedef enum { PP_PORTABLE, PP_AVX2, PP_AVX512 } pp_kernel;

typedef struct {
    pp_kernel kernel;           /* at most pp_best_kernel() */
    int32_t threads;            /* at most this many, all joined before the call returns */
    int (*interrupted)(void *); /* asked a few times a second, on the caller's thread; or NULL */
    void *context;              /* its argument */
} pp_control;

pp_kernel pp_best_kernel(void);

/* ---- Data ---- */

typedef enum {
    PP_INT8,
    PP_INT16,
    PP_INT32,
    PP_INT64,
    PP_UINT8,
    PP_UINT16,
    PP_UINT32,
    PP_UINT64,
    PP_FLOAT32,
    PP_FLOAT64
} pp_type;

/* A sparse matrix has `starts` and no strides. Feature f's values are then data[starts[f]] to
 * data[starts[f + 1] - 1], in the rows that `row_numbers` gives, ascending; its others are 0. */
typedef struct {
    const char *data; /* need not be aligned */
    pp_type type;
    int64_t features, rows;
    int64_t feature_stride, row_stride; /* in bytes, of either sign */
    const int64_t *starts;
    const int32_t *row_numbers;
    int64_t first_number; /* that of row 0 */
} pp_matrix;

/* Training rows in the form that the learner reads. Any number of boosters may share one. */
typedef struct pp_dataset pp_dataset;

/* Rows of weight 0 are left out; NULL weights are all equal. `max_bins` 0 keeps every threshold.
 * `max_depth` only chooses a layout, in which trees that deep take little memory.
 * `spans_out` gets, per feature, the least n such that every value but NaN is among 0..n-1, or
 * infinity where the core did not find one. X's data must outlive the data set. */
pp_status pp_encode(const pp_matrix *X, const uint8_t *categorical, const int32_t *labels,
                    int32_t classes, const double *weights, int64_t max_bins, int64_t max_depth,
                    const pp_control *control, double *spans_out, pp_dataset **dataset_out);
/* Flags each feature that is NaN in some row of positive weight. */
void pp_find_gaps(const pp_dataset *dataset, uint8_t *gaps_out);
void pp_dataset_free(pp_dataset *dataset);

/* ---- Models ---- */

typedef enum {
    PP_LEAF,
    PP_EQUALS,            /* left if x == value; a value of NaN matches NaN */
    PP_AT_MOST,           /* left if x <= value */
    PP_AT_MOST_OR_MISSING /* left if x <= value or x is NaN */
} pp_test;

/* Positions count from the start of the node's own tree, so forests can be cut and joined. */
typedef struct {
    double value;    /* what a test compares with; in a leaf, a factor on its tree's vote */
    double weight;   /* the node's share of the tree's training weight */
    double rows;     /* its share of the tree's training rows, or NaN if that is unknown */
    double gain;     /* the drop in Gini impurity, with the node's weight scaled to 1 */
    int32_t test;    /* a pp_test */
    int32_t feature; /* -1 in a leaf */
    int32_t first;   /* the left child (odd; the right one follows it), or a leaf's first share */
    int32_t shares;  /* how many classes a leaf holds */
    int32_t label;   /* the class that a leaf predicts; -1 in a test */
    int32_t depth;
} pp_node;

typedef struct {
    double share;
    int64_t label;
} pp_share;

typedef struct {
    double alpha, error;
    int64_t nodes, shares; /* how many of each it has */
} pp_tree;

typedef struct {
    const pp_tree *trees;
    const pp_node *nodes;
    const pp_share *shares;
    int64_t tree_count, node_count, share_count;
} pp_forest;

/* ---- Training. A lone tree is the first round of a booster. ---- */

/* SAMME gives each tree a vote. For the logistic loss, each leaf takes a Newton step instead. */
typedef enum { PP_SAMME, PP_LOGISTIC } pp_loss;

typedef struct {
    int64_t max_depth, min_samples_split, min_samples_leaf;
    double learning_rate;
    double min_weight_fraction_leaf; /* of the tree's whole weight */
    int64_t max_features; /* how many a node tries, of those that vary in it; 0 means all */
    int32_t random_tests; /* whether it tries one random test of each, instead of every test */
    uint64_t seed;
    pp_loss loss;
} pp_settings;

/* What counts as equal among gains, shares and errors; and the least share of a row's weight. */
extern const double pp_tie, pp_weight_floor;

typedef enum { PP_NOT_STOPPED, PP_PERFECT_TREE, PP_CHANCE_LEVEL } pp_stop;

typedef struct pp_booster pp_booster;

/* `included` flags the rows of X to train on, at least one of them weighted; NULL means all.
 * The control and the data set must outlive the booster. */
pp_status pp_booster_create(const pp_dataset *dataset, const uint8_t *included,
                            const pp_settings *settings, const pp_control *control,
                            pp_booster **booster_out);
/* Boosts on to `rounds` trees or an early stop. The forest is valid until the booster's next call.
 * After a failure, the booster can only be freed. */
pp_status pp_boost(pp_booster *booster, int64_t rounds, pp_forest *forest_out, pp_stop *stop_out);
/* Spares a copy: the caller now owns that forest's three arrays, and ends each with pp_free().
 * After this, too, the booster can only be freed. */
void pp_booster_give_up_forest(pp_booster *booster);
void pp_booster_free(pp_booster *booster);
void pp_free(const void *array);

/* ---- Prediction ---- */

/* A forest rearranged for speed. It refers to nothing else, and threads may share it. */
typedef struct pp_voter pp_voter;

/* A voter `for_many_rows` takes longer to make, and is then faster from a few dozen rows up. */
pp_status pp_voter_create(const pp_forest *forest, int32_t classes, int for_many_rows,
                          pp_voter **voter_out);
void pp_voter_free(pp_voter *voter);

/* Adds each tree's alpha to the class that it predicts. Votes and shares (votes over `total`) are
 * rows x classes. Any of the three arrays may be NULL; votes then start from 0. */
pp_status pp_vote(const pp_voter *voter, const pp_matrix *X, double total,
                  const pp_control *control, double *votes_inout, double *shares_out,
                  int32_t *labels_out);
/* The same for one row, given as its bytes. It spares the caller a pp_matrix, which costs a
 * binding as much as the votes do. */
pp_status pp_vote_row(const pp_voter *voter, const char *row, pp_type type, int64_t features,
                      int64_t value_size, double total, const pp_control *control,
                      double *votes_inout, double *shares_out);
/* `leaves_out` is trees x rows, and gets positions in the whole forest's nodes. */
pp_status pp_find_leaves(const pp_voter *voter, const pp_matrix *X, const pp_control *control,
                         int32_t *leaves_out);
/* Rows x classes shares for leaves of a lone tree, with `pseudo_weight` added to every class. */
void pp_leaf_shares(const pp_forest *tree, const int32_t *leaves, int64_t rows, int32_t classes,
                    double pseudo_weight, double *shares_out);

/* What Shapley values share out, and among whom. */
typedef struct {
    const int32_t *player_of; /* by feature of X; several may be one player */
    int32_t players;
    int lone_tree; /* then a leaf pays what pp_leaf_shares gives, and otherwise its vote */
    double pseudo_weight;
} pp_game;

/* Rows x (players + 1) x classes; the last player is the mean payoff over the training rows.
 * The voter is this forest's, whose nodes must have their `rows`. */
pp_status pp_shap_values(const pp_voter *voter, const pp_forest *forest, const pp_matrix *X,
                         const pp_game *game, const pp_control *control, double *values_out);

/* ---- Calibrating ---- */

/* Fits softmax(sharpness * votes + bias) to the labels, starting from the values given, and gives
 * its mean log loss. Votes are rows x classes. A weight of 1 is one row's worth of evidence. */
pp_status pp_calibrate(const double *votes, const int32_t *labels, const double *weights,
                       int64_t rows, int32_t classes, const pp_control *control,
                       double *sharpness_inout, double *bias_inout, double *loss_out);
/* For finite x above 0, with the same bits on any processor. */
double pp_logarithm(double x);

/* ---- Preparing experiments ---- */

/* A twister is the state of a std::mt19937: its 624 words, then the position of the next. */
enum { PP_TWISTER_SIZE = 625 };

void pp_seed_twister(uint32_t *twister_out, uint32_t seed);

/* Shuffles as libstdc++'s std::shuffle does, draw for draw. */
void pp_shuffle(uint32_t *twister, int32_t *items, int32_t count);

/* Discretizing takes columns x rows tables. Column c's cuts are bounds[c] .. bounds[c + 1] - 1. */

/* Packs each cell into a key that sorts by value, then label, with NaN last.
 * Returns how many labels are no class codes; if any is, there are no keys. */
int32_t pp_mdlp_keys(const float *values, const int32_t *labels, int32_t columns, int32_t rows,
                     int64_t *keys_out);

/* The platform's MDLP cuts of each column, ascending, at most max_cuts of them.
 * cuts_out holds as many values as there are keys. */
pp_status pp_mdlp_cuts(const int64_t *sorted_keys, int32_t columns, int32_t rows, int32_t max_cuts,
                       const pp_control *control, float *cuts_out, int64_t *bounds_out);

/* Each value's bin: how many of its column's ascending thresholds it reaches. NaN's comes after. */
void pp_assign_bins(const float *values, int32_t columns, int32_t rows, const float *thresholds,
                    const int64_t *bounds, int32_t *bins_out);

#endif
