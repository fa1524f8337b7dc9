#include "logistic.h"

#include "elementary.h"

/* Below this, 1 - p is mostly rounding error. */
static const double LEAST_DOUBT = 1e-12;
/* Keeps probabilities, and their squares, out of the slow denormal range. */
static const double LEAST_PROBABILITY = 1e-100;
/* Where the model is sure and wrong, the curvature vanishes and a whole step would overshoot. */
static const double MOST_STEP = 4;

#define INLINE static inline __attribute__((always_inline))

INLINE double given_weight(const double *given, int64_t row) { return given ? given[row] : 1; }

static void list_rows(pp_logistic *self, const pp_group *group) {
    self->kernels->list(group->rows.words, group->rows.word_count, self->rows);
}

INLINE void sum_leaf(const pp_logistic *self, const pp_group *group, int32_t classes,
                     const double *given, double *restrict slopes, double *restrict curvatures) {
    for (int32_t c = 0; c < classes; c++) slopes[c] = 0, curvatures[c] = self->mean_weight;
    const uint32_t *next = self->rows;
    for (const pp_class_part *part = group->parts; part < group->parts + group->class_count;
         part++) {
        double own = 0;
        for (const uint32_t *end = next + part->rows.rows; next < end; next++) {
            int64_t row = *next;
            const double *p = self->probabilities + row * classes;
            double weight = given_weight(given, row);
            own += weight;
            for (int32_t c = 0; c < classes; c++) {
                slopes[c] -= weight * p[c];
                curvatures[c] += weight * p[c] * (1 - p[c]);
            }
        }
        for (int32_t c = 0; c < classes; c++) slopes[c] += c == part->label ? own : 0;
    }
}

INLINE void update_rows(const pp_logistic *self, const pp_group *group, int32_t classes,
                        const double *given, int32_t label, double growth) {
    double *restrict weights = self->weighting->weights, *restrict all = self->probabilities;
    const uint32_t *next = self->rows;
    for (const pp_class_part *part = group->parts; part < group->parts + group->class_count; part++)
        for (const uint32_t *end = next + part->rows.rows; next < end; next++) {
            int64_t row = *next;
            double *p = all + row * classes, voted = p[label];
            double shrink = 1 / (1 + voted * (growth - 1));
            double own = p[part->label] * (part->label == label ? growth : 1) * shrink;
            for (int32_t c = 0; c < classes; c++) p[c] = p[c] * shrink + LEAST_PROBABILITY;
            p[label] = voted * growth * shrink;
            weights[row] = (fabs(1 - own) + LEAST_DOUBT) * given_weight(given, row);
        }
}

INLINE void step(pp_logistic *self, const pp_group *group, int32_t classes, const double *given,
                 double *slopes, pp_node *leaf) {
    double *curvatures = slopes + classes, most = -INFINITY, size = 0, own_weight = 0;
    sum_leaf(self, group, classes, given, slopes, curvatures);
    for (const pp_class_part *part = group->parts; part < group->parts + group->class_count;
         part++) {
        double newton = slopes[part->label] / curvatures[part->label];
        double promise = newton * fabs(slopes[part->label]) / self->mean_weight;
        if (promise <= most + PP_TIE) continue;
        most = promise, size = newton, own_weight = pp_scaled_weight(part, self->weighting);
        leaf->label = part->label;
    }
    leaf->value = PP_MIN(PP_MAX(size, 0), MOST_STEP);
    self->error += leaf->weight * (1 - own_weight / group->weight);
    update_rows(self, group, classes, given, leaf->label,
                pp_exp(self->learning_rate * leaf->value));
}

static void visit_leaf(void *context, const pp_group *group, const pp_class_part *heaviest,
                       pp_node *leaf) {
    (void)heaviest;
    pp_logistic *self = context;
    double sums[4];
    list_rows(self, group);
    if (self->data->classes == 2 && !self->data->weights) step(self, group, 2, NULL, sums, leaf);
    else step(self, group, self->data->classes, self->data->weights, self->sums, leaf);
}

pp_leaf_visitor pp_take_steps(pp_logistic *self) {
    self->error = 0;
    return (pp_leaf_visitor){visit_leaf, self};
}

static double weigh(const pp_dataset *data, const pp_rows *rows) {
    return data->weights ? pp_weigh(rows, data->weights) : (double)rows->rows;
}

void pp_logistic_start(pp_logistic *self, const pp_group *root) {
    const pp_dataset *data = self->data;
    double total = weigh(data, &root->rows), *shares = self->sums;
    size_t size = (size_t)data->classes * sizeof *shares;
    self->mean_weight = total / (double)root->rows.rows;
    memset(shares, 0, size);
    for (const pp_class_part *part = root->parts; part < root->parts + root->class_count; part++) {
        shares[part->label] = weigh(data, &part->rows) / total;
        self->weighting->scales[part->label] = 1 / total;
    }
    for (int64_t row = 0; row < pp_row_capacity(data); row++)
        memcpy(self->probabilities + row * data->classes, shares, size);
    list_rows(self, root);
    update_rows(self, root, data->classes, data->weights, root->parts->label, 1);
}

void pp_logistic_init(pp_logistic *self, const pp_tally *tally, pp_weighting *weighting,
                      double learning_rate, pp_arena *arena) {
    const pp_dataset *data = tally->data;
    *self = (pp_logistic){
        .data = data,
        .kernels = tally->kernels,
        .rows = PP_NEW(arena, data->rows + PP_WORD, uint32_t),
        .weighting = weighting,
        .learning_rate = learning_rate,
        .probabilities = PP_NEW(arena, pp_row_capacity(data) * data->classes, double),
        .sums = PP_NEW(arena, 2 * data->classes, double),
    };
}
