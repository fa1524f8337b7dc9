/* The row weights, and the root's histograms, from one round to the next.
 *
 * A round multiplies the wrong rows by one factor and the right rows by another. The class's scale
 * takes the factor of whichever of those are more, so only the fewer are touched, and the root's
 * histogram is updated from them alone. */
#ifndef PP_REWEIGHT_H
#define PP_REWEIGHT_H

#include "tree.h"

typedef struct {
    double lightest; /* no row's unscaled weight is below this */
    bool mostly_wrong;
    bool rewrite;      /* the shortcut would leave the safe range of numbers */
    pp_request *fewer; /* NULL if the tree treats all rows of the class alike */
} pp_class_state;

typedef struct {
    pp_group root;
    pp_weighting weighting;
    pp_tally *tally;
    pp_class_state *classes; /* one for each part of the root */
    pp_word *fewer_words;
    double *multipliers;

    /* What the newest tree gets right: a bit for each row, and a count for each class. */
    uint64_t *right;
    int64_t *right_rows;
    double wrong_weight, right_weight;
    int64_t measured_at; /* the tally's batch that listed the fewer rows */
} pp_reweighter;

/* Builds the root from the `included` rows of X (NULL means all). Its weights come later. */
void pp_reweighter_init(pp_reweighter *self, pp_tally *tally, const uint8_t *included,
                        pp_arena *arena);
void pp_set_first_weights(pp_reweighter *self);
/* Counts afresh every class that is new, or whose rounding error has grown. */
void pp_refresh_root(pp_reweighter *self);
/* Forgets the last tree's mistakes. The visitor records those of the next. */
pp_leaf_visitor pp_record_mistakes(pp_reweighter *self);
/* The weight of those mistakes. */
double pp_measure_error(pp_reweighter *self);
/* Multiplies that tree's wrong rows by exp(alpha), and renormalises. The tally must not have been
 * used since the error was measured. */
void pp_reweight(pp_reweighter *self, double alpha);

#endif
