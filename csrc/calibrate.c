/* Fitting softmax(sharpness * votes + bias) to held-out rows, by Newton's method. It minimises
 *     the weighted sum of the rows' log losses + |bias|^2 / 2,   with sharpness >= 0.
 * Half a row's weight is taken from the labels and given to the other classes, so that a few rows
 * without a mistake do not buy certainty.
 *
 * The biases' curvature is bounded by twice its diagonal. With two classes that is exact, and with
 * any number a step takes time in proportion to the votes. */
#include "elementary.h"
#include "team.h"

enum { MOST_PASSES = 100 };

static const double TOLERANCE = 1e-6;

typedef struct {
    double sharpness, loss, cost; /* the cost is what is minimised */
    double slope, curvature;      /* in the sharpness */
    double *bias, *bias_slopes, *bias_curvatures, *cross_terms;
} estimate;

typedef struct {
    const double *votes, *weights;
    const int32_t *labels;
    int64_t rows;
    int32_t classes;
    double doubt, *odds;
} evidence;

static inline __attribute__((always_inline)) void add_row(const evidence *given, int32_t classes,
                                                          int64_t row, estimate *restrict at) {
    const double *votes = given->votes + row * classes;
    double *restrict odds = given->odds, weight = given->weights[row];
    int32_t label = given->labels[row];
    double top = -INFINITY, logit_sum = 0, vote_sum = 0, total = 0, expected = 0;
    for (int32_t c = 0; c < classes; c++) {
        odds[c] = at->sharpness * votes[c] + at->bias[c];
        top = PP_MAX(top, odds[c]);
        logit_sum += odds[c], vote_sum += votes[c];
    }
    double own_logit = odds[label], spread = given->doubt / classes;
    for (int32_t c = 0; c < classes; c++) odds[c] = pp_exp(PP_MAX(odds[c] - top, -100));
    for (int32_t c = 0; c < classes; c++) total += odds[c], expected += odds[c] * votes[c];
    double per_total = 1 / total, log_total = top + pp_log(total), variance = 0;
    expected *= per_total;
    at->loss += weight * (log_total - own_logit);
    at->cost += weight * (log_total - (1 - given->doubt) * own_logit - spread * logit_sum);
    at->slope += weight * (expected - (1 - given->doubt) * votes[label] - spread * vote_sum);
    for (int32_t c = 0; c < classes; c++) {
        double p = odds[c] * per_total, deviation = votes[c] - expected;
        variance += p * deviation * deviation;
        at->bias_slopes[c] += weight * (p - spread);
        at->bias_curvatures[c] += 2 * weight * p * (1 - p);
        at->cross_terms[c] += weight * p * deviation;
    }
    at->bias_slopes[label] -= weight * (1 - given->doubt);
    at->curvature += weight * variance;
}

static void evaluate(const evidence *given, estimate *at) {
    at->loss = at->cost = at->slope = at->curvature = 0;
    for (int32_t c = 0; c < given->classes; c++) {
        at->cost += at->bias[c] * at->bias[c] / 2;
        at->bias_slopes[c] = at->bias[c], at->bias_curvatures[c] = 1, at->cross_terms[c] = 0;
    }
    for (int64_t row = 0; row < given->rows; row++)
        if (given->classes == 2) add_row(given, 2, row, at);
        else add_row(given, given->classes, row, at);
}

/* Takes `length` of Newton's step, and returns what the whole step promises to save. */
static double step(const estimate *from, int32_t classes, double length, estimate *to) {
    double slope = from->slope, curvature = from->curvature;
    for (int32_t c = 0; c < classes; c++) {
        double pull = from->cross_terms[c] / from->bias_curvatures[c];
        slope -= pull * from->bias_slopes[c], curvature -= pull * from->cross_terms[c];
    }
    /* Votes that never differ between the classes have no curvature, and no use. */
    double change = PP_MAX(curvature > 1e-20 ? -slope / curvature : -INFINITY, -from->sharpness);
    double promise = -from->slope * change;
    to->sharpness = from->sharpness + length * change;
    for (int32_t c = 0; c < classes; c++) {
        double shift =
            (from->bias_slopes[c] + from->cross_terms[c] * change) / from->bias_curvatures[c];
        to->bias[c] = from->bias[c] - length * shift;
        promise += from->bias_slopes[c] * shift;
    }
    return promise / 2;
}

pp_status pp_calibrate(const double *votes, const int32_t *labels, const double *weights,
                       int64_t rows, int32_t classes, const pp_control *control,
                       double *sharpness_inout, double *bias_inout, double *loss_out) {
    assert(classes > 1);
    pp_arena arena = {.failed = false};
    double *room = PP_NEW(&arena, 9 * (int64_t)classes, double), total = 0;
    if (!room) return PP_NO_MEMORY;
    for (int64_t row = 0; row < rows; row++) total += weights[row];
    evidence given = {
        votes, weights, labels, rows, classes, 0.5 / (total + 1) * classes / (classes - 1), room};
    estimate both[2], *best = both, *next = both + 1;
    for (estimate *at = both; at < both + 2; at++)
        *at = (estimate){.sharpness = *sharpness_inout,
                         .bias = room + classes,
                         .bias_slopes = room + 2 * classes,
                         .bias_curvatures = room + 3 * classes,
                         .cross_terms = room + 4 * classes},
        room += 4 * classes;
    memcpy(best->bias, bias_inout, (size_t)classes * sizeof(double));

    pp_team team;
    pp_team_open(&team, control);
    evaluate(&given, best);
    if (best->cost > total * pp_log(classes)) { /* a start worse than even odds is a slow one */
        best->sharpness = 0;
        memset(best->bias, 0, (size_t)classes * sizeof(double));
        evaluate(&given, best);
    }
    double length = 1;
    for (int pass = 0; pass < MOST_PASSES && !pp_team_interrupted(&team); pass++) {
        if (step(best, classes, length, next) < TOLERANCE * best->cost) break;
        evaluate(&given, next);
        if (next->cost < best->cost) {
            estimate *spare = best;
            best = next, next = spare, length = PP_MIN(4 * length, 1);
        } else length /= 4;
    }
    *sharpness_inout = best->sharpness;
    *loss_out = best->loss / total;
    memcpy(bias_inout, best->bias, (size_t)classes * sizeof(double));
    pp_status status = pp_status_of(&team, &arena);
    pp_team_close(&team);
    pp_arena_free(&arena);
    return status;
}

double pp_logarithm(double x) { return pp_log(x); }
