/* The encoded training rows.
 *
 * Rows are regrouped by class, and each class starts a new word, so that a word of a row set has
 * one class. A feature's values become codes. With few of them (PP_CODES at most) it is narrow
 * and is searched by histogram; otherwise it is wide, and keeps its rows in sorted order.
 *
 * A layer is PP_LANES narrow features of one kind and similar size. A panel packs one or more
 * layers into one byte per lane and row, so that one addition counts several features.
 *
 * A histogram belongs to one class and has a cell for each test: the weight that the test sends
 * left. It is a column of slots, each PP_LANES cells wide, and every layer owns a run of slots.
 * Being linear in the weights, histograms can be subtracted and updated. */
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

typedef struct {
    pp_kind kind;
    int64_t codes;
    double *lowest, *highest; /* the values in each code; they differ only in a quantile bin */
    uint8_t *column;          /* narrow: the code of each row */
    int64_t commonest;        /* wide: the code with the most rows, NaN aside */
    pp_ranked *ranked;        /* wide: the rows by value, NaN last; NULL if narrow */
    int64_t place;            /* layer * PP_LANES + lane; the wide features follow the last layer */
} pp_feature;

typedef struct {
    pp_kind kind;
    int32_t height; /* the most codes of any of its features */
    int32_t width;  /* lanes in use */
    int32_t features[PP_LANES];
    int64_t first_slot;
    int64_t first_side; /* as first_slot would be if every height were 1 */
    uint8_t *digits;    /* this layer's code within each byte of its panel */
} pp_layer;

static inline int pp_sides(pp_kind kind) { return kind == PP_NUMBER_OR_MISSING ? 2 : 1; }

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
    int64_t rows;       /* of positive weight */
    int64_t word_count; /* row word_count * PP_WORD is where the other rows of X go */
    uint32_t *row_of;   /* for each row of X */
    int64_t *class_rows;
    int32_t *word_labels;
    double *weights; /* NULL if all are equal */

    pp_feature *features;
    int32_t *wide; /* which features are */
    pp_layer *layers;
    pp_panel *panels;
    int64_t wide_count, layer_count, panel_count;
    int64_t slots, sides;          /* of all layers */
    uint8_t *_Atomic side_by_side; /* the narrow codes row by row, once a random tree needs them */
};

static inline int64_t pp_row_capacity(const pp_dataset *data) { return data->word_count * PP_WORD; }

/* Encoding's later stages. Failures show in the data set's arena and in the team. */
void pp_code_features(pp_dataset *data, const uint8_t *categorical, int64_t max_bins, pp_team *team,
                      double *spans_out);
void pp_pack_panels(pp_dataset *data, pp_team *team);

#endif
