/* The inner loops. Each is written once, in the headers beside this one, and compiled per
 * instruction set over a few primitives. Sums run down the lanes and never across them, so every
 * vector width adds the same numbers in the same order. */
#ifndef PP_KERNELS_H
#define PP_KERNELS_H

#include "dataset.h"
#include "quadrature.h"

/* ---- Reading ---- */

/* A value's byte is the value itself if that is a whole number below these two. */
enum { PP_BYTE_MISSING = 254, PP_BYTE_OTHER = 255 };

typedef struct {
    int least, span; /* the least whole number, and 1 + the largest; or both 0 */
    bool missing, other;
} pp_byte_summary;

/* Half of the buckets are for values within `width` of `centre`. The middle one is for the centre
 * alone, but its rows, which are often most, take turns in copies of it so as not to wait. */
enum { PP_CENTRE_COPIES = 4 };

typedef struct {
    double centre, width;
    int32_t buckets; /* an odd number; then come one for NaN, and the copies */
} pp_bucket_scale;

/* ---- Row sets ---- */

/* A test on codes: those from low to high go left. */
typedef struct {
    const uint8_t *column;
    uint8_t low, high;
} pp_code_range;

/* A word must follow the last, which is read and ignored. */
typedef struct {
    pp_word *words;
    int64_t word_count, rows;
} pp_rows;

/* How far a partition had come at the end of one class. */
typedef struct {
    pp_word *left_end, *right_end;
    int64_t left_rows;
} pp_mark;

/* The most that `gather` takes, since it lists their rows on the stack. */
#define PP_GATHER_WORDS 128

/* ---- Histograms and gains ---- */

/* Long sums are made in stretches, so that their rounding error stops growing with the rows. */
#define PP_STRETCH 65536

/* What to do with the histogram H of some rows. Either output may be NULL. */
typedef struct {
    double *counted; /* = H */
    double *updated; /* = base + factor * H; may be `base` itself */
    const double *base;
    double factor;
} pp_destination;

typedef struct {
    pp_rows rows;
    pp_destination destination;
    int64_t first; /* set by gathering: where its rows are listed */
    double weight; /* set by gathering */
} pp_request;

/* The classes in a node, whose weight is scaled to 1. */
typedef struct {
    int32_t classes;
    const double **histograms;
    double *factors; /* from a histogram's units to the node's */
    double *shares;
    double impurity;
    const double *row_counts; /* a histogram of rows, or NULL if any side will do */
    double fewest_rows, most_rows;
    double least_side; /* of the weight; there is no such rule unless it is positive */
} pp_mixture;

/* Gains are computed this many vectors at a time. */
#define PP_TILE 4
#define PP_MOST_PAIRED 96

/* A node so small that comparing its rows pair by pair beats any histogram. Its tests are its rows'
 * own codes: a layer has `slots` slots a route, and slot i tests the code of row i. */
typedef struct {
    int32_t count, slots;
    int32_t class_ends[PP_MOST_PAIRED];
    uint32_t rows[PP_MOST_PAIRED];
    double weights[PP_MOST_PAIRED];
    const double *ones; /* to count rows with, or NULL if any side will do */
} pp_small_node;

/* ---- Brackets ---- */

/* The most codes in one. */
#define PP_BRACKET 16
/* The most cells that `bound_brackets` takes, since it lists them on the stack. */
#define PP_MOST_BOUNDED 2048

/* For each test, the weight that it sends left, and each side's weight times its Gini index. */
typedef struct {
    double *left, *left_impurity, *right_impurity;
} pp_ends;

typedef struct {
    double bound; /* on the gains inside */
    int32_t cell;
} pp_bounded;

/* Up to PP_LANES brackets side by side, in which slot i tests a bracket's i-th code. */
typedef struct {
    int count;
    int32_t cells[PP_LANES]; /* in the node's sums */
    pp_code_range codes[PP_LANES];
    const double *weights;
    pp_word *found;    /* room for each lane's words, and one more */
    double **tables;   /* what each test sends left, of each class present and then of the rows */
    double **table_of; /* the same, by label */
    double *gains, *peaks;
} pp_opened;

/* ---- Random tests ---- */

#define PP_STRIP 32

/* Up to PP_STRIP features whose codes lie side by side. Any bytes after them can be read. */
typedef struct {
    const uint8_t *codes; /* of row 0 */
    int64_t width;        /* whole slots */
} pp_strip;

typedef struct {
    uint8_t lowest[PP_STRIP], highest[PP_STRIP];
    uint8_t lowest_less_one[PP_STRIP]; /* in which code 0, being NaN, wraps out of the way */
    uint8_t example[PP_STRIP];         /* one row's, which the kernel leaves alone */
} pp_strip_bounds;

typedef struct {
    _Alignas(PP_STRIP) uint8_t low[PP_STRIP], span[PP_STRIP];
} pp_strip_tests;

/* ---- Voting ---- */

#define PP_BLOCK 512
#define PP_BLOCK_WORDS (PP_BLOCK / PP_WORD)

typedef struct {
    uint64_t words[PP_BLOCK_WORDS];
} pp_block_mask;

/* Every kind of test is "low <= x <= high", with the children in one order or the other. */
typedef struct {
    double low, high;
} pp_interval;

/* A node. The next one is `inside` if x is in the interval, and otherwise `inside ^ 1`. A leaf's
 * interval starts at NaN, so it holds nothing and the leaf leads to itself; it ends at the amount
 * of the leaf's vote. */
typedef struct {
    pp_interval interval;
    int32_t column, inside;
} pp_step;

/* Walks are made this many at a time. */
#define PP_WALKS 12

/* The parts of a circuit, which circuit.h explains. */

/* Up to this many cuts, comparing a value with each beats searching among them. */
#define PP_FEW_CUTS 15

/* A value's rank is how many cuts lie below it. The high digit of NaN is PP_BYTE_MISSING. */
typedef struct {
    const double *cuts;   /* a few, ascending; or */
    const uint64_t *heap; /* many, as keys: a search tree with the children of i at 2i and 2i + 1 */
    int32_t cut_count;    /* 0 for small categories, whose high digit is the value's byte */
    int32_t levels;       /* of the heap */
    int32_t low_bits;     /* of the rank, that make its low digit */
    int32_t probes;
} pp_ranking;

enum { PP_HIGH_DIGIT, PP_LOW_DIGIT };

/* The rows whose digit lies from `low` to `high`, going round from 255 to 0 if need be. */
typedef struct {
    uint8_t digit, low, high;
} pp_probe;

enum { PP_NO_ROW }; /* the mask before the first probe's */

/* The rows in a tree's mask `source` go left if they are in the probe `surely`, or in both of the
 * probes `high` and `low`. Mask 0 is the root's, and fork i makes masks 2i + 1 and 2i + 2. */
typedef struct {
    int32_t source, surely, high, low;
} pp_fork;

/* Joins the next `leaves` listed masks into the voters of one of the stage's ballots. */
typedef struct {
    int32_t leaves, ballot;
} pp_merge;

typedef struct {
    double amount;
    int64_t label;
} pp_ballot;

static inline pp_ballot pp_ballot_of(const pp_tree *tree, const pp_node *leaf) {
    return (pp_ballot){tree->alpha * leaf->value, leaf->label};
}

static inline bool pp_vote_alike(const pp_node *leaf, const pp_node *other) {
    return leaf->label == other->label && leaf->value == other->value;
}

/* The most ballots that one byte can tell from each other and from none. */
#define PP_MOST_BALLOTS (PP_CODES - 1)

/* ---- Shapley values, which shap.c explains ---- */

/* What a path asks of one feature: which of a word's rows meet it, and what share of training's. */
typedef struct {
    uint64_t rows;
    double share;
    int32_t column;
} pp_condition;

typedef struct {
    double *sums;    /* columns x classes x rows */
    double *scratch; /* a word of values for each condition */
    int32_t classes, rows;
} pp_ledger;

typedef struct {
    void (*read_values)(const pp_matrix *X, int64_t feature, int64_t first_row, int64_t count,
                        double *values_out);
    /* A sparse matrix's values as they are stored. */
    void (*read_stored)(const pp_matrix *X, int64_t first, int64_t count, double *values_out);
    void (*read_bytes)(const pp_matrix *X, uint8_t *columns_out, int64_t column_stride);
    pp_byte_summary (*summarize_bytes)(const uint8_t *bytes, int64_t count);
    void (*find_buckets)(const double *values, int32_t count, pp_bucket_scale scale,
                         uint16_t *buckets_out);
    /* From columns in X's order to the panel, in the data set's; and from there back to them. */
    void (*pack)(const pp_dataset *data, const pp_panel *panel, int64_t first_row, int64_t count);
    void (*unpack)(const pp_dataset *data, const pp_panel *panel, int64_t first_row, int64_t count);

    /* The rows of each word that pass. */
    void (*match)(pp_code_range test, const pp_word *words, int64_t count, uint64_t *matches_out);
    /* Each side needs room for one word more than it gets. `matches` may be NULL. */
    void (*partition)(const pp_rows *rows, const pp_code_range *test, const uint64_t *matches,
                      pp_word *left_out, pp_word *right_out, pp_mark *marks_by_label_out);
    /* The lowest code from `low` up among the rows, or PP_CODES. */
    int (*lowest_code)(const uint8_t *column, const pp_rows *rows, int low);
    int64_t (*count_rows)(const pp_word *words, int64_t word_count);
    /* Lists the words' rows, with room needed for PP_WORD more, and returns their count. */
    int64_t (*list)(const pp_word *words, int64_t word_count, uint32_t *rows_out);
    /* Lists up to PP_GATHER_WORDS words' rows and weights, and returns their total weight. */
    double (*gather)(const pp_rows *rows, const double *weights, uint32_t *rows_out,
                     double *weights_out);

    void (*count_panel)(const pp_panel *panel, const uint32_t *rows, const double *weights,
                        int64_t count, const pp_destination *destination);
    /* These two store every test's gain, -1 if it leaves a side too small, and each feature's best.
     */
    void (*scan_layers)(const pp_mixture *node, const pp_layer *layers, int64_t count,
                        double *gains_out, double *peaks_out);
    void (*pair_panel)(const pp_mixture *node, const pp_small_node *small, const pp_panel *panel,
                       double *gains_out, double *peaks_out);

    /* Weighs the requests, and writes these slots of their destinations, which can only subtract.
     */
    void (*count_listed)(const uint8_t *passes, int64_t stride, int64_t first_slot,
                         int64_t end_slot, const double *weights, pp_request *requests_inout,
                         int64_t request_count);
    double (*scan_ends)(const pp_mixture *node, int64_t first, int64_t end, double *gains_out,
                        const pp_ends *ends_out);
    /* Lists the brackets that follow these cells and could reach the bar, and returns how many. It
     * reads one cell past the end of the sums. */
    int64_t (*bound_brackets)(const pp_mixture *node, int64_t first, int64_t end,
                              const pp_ends *ends, const double *unlisted, double bar,
                              pp_bounded *brackets_out);
    /* Returns how many rows they hold. */
    int64_t (*open_brackets)(const pp_mixture *node, const pp_rows *rows,
                             const pp_opened *opened_out);
    /* Lists the cells whose value reaches the bar, and returns how many there are. */
    int64_t (*list_reaching)(const double *values, int64_t slots, double bar, int32_t *cells_out);

    void (*bound_strip)(pp_strip strip, const uint32_t *rows, int64_t count,
                        pp_strip_bounds *bounds_out);
    /* The weight that each of the strip's tests sends left. `weights` is by row. */
    void (*weigh_strip)(pp_strip strip, const pp_strip_tests *tests, const uint32_t *rows,
                        const double *weights, int64_t count, double *sums_out);
    /* The gains of whole slots of cells, from `first` to before `end`. Returns the best. */
    double (*scan_cells)(const pp_mixture *node, int64_t first, int64_t end, double *gains_out);

    /* The largest of `slots` slots of gains, or -1. */
    double (*highest)(const double *gains, int64_t slots);
    /* The least of the ranks from `from` up whose gain reaches the cutoff, or infinity. */
    double (*first_reaching)(const double *gains, const double *ranks, int64_t slots, double cutoff,
                             double from);

    /* `first_row` and the rows after it give the masks' words from `first_word` on. */
    void (*probe_column)(const pp_matrix *X, int64_t feature, int64_t first_row, int64_t rows,
                         const pp_ranking *ranking, const pp_probe *probes, int first_word,
                         pp_block_mask *masks_out);
    void (*fork_block)(const pp_fork *forks, int64_t count, const pp_block_mask *probed,
                       pp_block_mask *nodes_inout);
    /* Returns how many leaves it used. */
    int64_t (*merge_block)(const pp_merge *merges, int64_t count, const int32_t *leaves,
                           const pp_block_mask *nodes, pp_block_mask *voters_out);
    /* These two add each ballot to the votes, classes x stride, of the rows in its mask. The first
     * takes ballots of one class, and the second those of one tree. */
    void (*vote_by_class)(const pp_ballot *ballots, const pp_block_mask *voters, int64_t count,
                          int64_t stride, double *votes_inout);
    void (*vote_by_row)(const pp_ballot *ballots, pp_block_mask *voters_inout, int64_t count,
                        int64_t rows, int64_t stride, double *votes_inout);
    /* Whole groups of rows down one tree, and one row down many trees. Values are columns x stride.
     */
    void (*walk_rows)(const pp_step *steps, int32_t root, const double *values, int64_t stride,
                      int64_t rows, int32_t *leaves_out);
    void (*walk_trees)(const pp_step *steps, const int32_t *roots, const double *values,
                       int64_t stride, int64_t trees, int32_t *leaves_out);
    /* Votes are classes x stride, and become shares. */
    void (*share_out)(double *votes_inout, int32_t classes, int64_t stride, double total);

    /* Which of a word's values lie in the interval. */
    uint64_t (*rows_inside)(pp_interval interval, const double *values);
    /* Shares out a leaf's payoffs among the conditions on the way to it. */
    void (*credit_leaf)(const pp_condition *path, int64_t length, pp_quadrature rule,
                        const pp_ballot *payoffs, int64_t payoff_count, const pp_ledger *ledger);
} pp_kernels;

extern const pp_kernels pp_portable_kernels, pp_avx2_kernels, pp_avx512_kernels;

const pp_kernels *pp_kernels_of(const pp_control *control);

#endif
