/* The encoded training rows.
 *
 * Rows are regrouped by class, and each class starts a new word, so that a word of a row set has
 * one class. A feature's values become codes. With few of them (PP_CODES at most) it is narrow
 * and is searched by histogram. With more, or where that form would take far more memory than its
 * values do, it is wide, and keeps its rows in sorted order. docs/architecture.md has a picture.
 *
 * A layer is PP_LANES narrow features of one kind and similar size. A panel packs one or more
 * layers into one byte per lane and row, so that one addition counts several features.
 *
 * A histogram belongs to one class and has a cell for each test: the weight that the test sends
 * left. It is a column of slots, each PP_LANES cells wide, and every layer owns some adjacent
 * slots. Being linear in the weights, histograms can be subtracted and updated. */
#ifndef PP_DATASET_H
#define PP_DATASET_H

#include "memory.h"
#include "team.h"

typedef enum {
    PP_CATEGORY,         /* slot c tests code == c; NaN is the last category */
    PP_NUMBER,           /* slot c tests code <= c */
    PP_NUMBER_OR_MISSING /* NaN is code 0; slot c sends it right, and slot height + c left */
} pp_kind;

typedef struct {
    uint32_t row, code;
} pp_ranked;

/* With one code, a feature is constant, and neither narrow nor wide. */
typedef struct {
    pp_kind kind;
    bool gaps; /* some row holds NaN */
    int64_t codes;

    /* Narrow */
    uint8_t *column;          /* the code of each row */
    double *lowest, *highest; /* the values in each code; they differ only in a quantile bin */
    int64_t place;            /* layer * PP_LANES + lane */

    /* Wide */
    pp_ranked *ranked; /* the rows without the commonest code, by value, NaN last; else NULL */
    uint32_t ranked_count, commonest; /* which is never NaN's */
    double common_lowest, common_highest;
} pp_feature;

static inline bool pp_is_narrow(const pp_feature *feature) {
    return feature->codes > 1 && !feature->ranked;
}

/* How many of these rows of a wide feature come before that code. A number's NaN never does. */
static inline int64_t pp_rank_of(const pp_feature *feature, const pp_ranked *ranked, int64_t count,
                                 int64_t code) {
    uint32_t first = feature->kind == PP_NUMBER_OR_MISSING, bound = (uint32_t)code - first;
    if (count == 0 || ranked->code - first >= bound) return 0;
    if (ranked[count - 1].code - first < bound) return count;
    int64_t rank = 0;
    for (; count > 0; count /= 2)
        rank += ranked[rank + count / 2].code - first < bound ? count - count / 2 : 0;
    return rank;
}

typedef struct {
    pp_kind kind;
    int32_t height; /* the most codes of any of its features */
    int32_t width;  /* lanes in use */
    int32_t features[PP_LANES];
    int64_t first_slot;
    int64_t first_route; /* as first_slot would be if every height were 1 */
    uint8_t *digits;     /* this layer's code within each byte of its panel */
} pp_layer;

/* NaN may go right or left, so its feature has every threshold twice. */
static inline int pp_nan_routes(pp_kind kind) { return kind == PP_NUMBER_OR_MISSING ? 2 : 1; }

typedef struct {
    const pp_layer *layers; /* the first is the most significant digit */
    int32_t layer_count;
    int32_t width;
    int32_t codes;  /* the product of the layers' heights */
    uint64_t *rows; /* lane l of a row is bits 8l to 8l + 7 */
} pp_panel;

struct pp_dataset {
    pp_arena arena;
    pp_matrix source;
    int32_t classes;
    int64_t rows;          /* of positive weight */
    int64_t word_count;    /* row word_count * PP_WORD is where the other rows of X go */
    uint32_t *row_of;      /* for each row of X */
    uint32_t *source_rows; /* the way back, if some feature is wide */
    int64_t *class_rows;
    int32_t *word_labels;
    double *weights; /* NULL if all are equal */

    pp_feature *features;
    pp_layer *layers;
    pp_panel *panels;
    int64_t wide_count, layer_count, panel_count;
    int64_t slots, routes;         /* of all layers */
    uint8_t *_Atomic side_by_side; /* the narrow codes row by row, once a random tree needs them */
};

static inline int64_t pp_row_capacity(const pp_dataset *data) { return data->word_count * PP_WORD; }

double pp_wide_value(const pp_dataset *data, int32_t feature, int64_t code, bool highest);

/* The highest value that has this code, or the lowest. */
static inline double pp_value_in(const pp_dataset *data, int32_t index, int64_t code,
                                 bool highest) {
    const pp_feature *feature = &data->features[index];
    assert(code >= 0 && code < feature->codes);
    if (feature->ranked) return pp_wide_value(data, index, code, highest);
    return highest ? feature->highest[code] : feature->lowest[code];
}

/* Encoding's later stages. Failures show in the data set's arena and in the team. */
void pp_code_features(pp_dataset *data, const uint8_t *categorical, int64_t max_bins,
                      int64_t max_depth, pp_team *team, double *spans_out);
void pp_pack_panels(pp_dataset *data, pp_team *team);

#endif
