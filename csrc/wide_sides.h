/* The arithmetic of wide.c: the sums that give the gain of a test, kept up to date row by row. */
#ifndef PP_WIDE_SIDES_H
#define PP_WIDE_SIDES_H

#include "wide.h"

/* Keeps squares out of the slow denormal range, and every side's weight positive. */
static const double LEAST_WEIGHT = 1e-30;

#define INLINE static inline __attribute__((always_inline))

/* One side of a test, which a row joins in constant time. With L[c] of its weight L in class c,
 * the gain (see kernels/gains.h) needs the sum over c of (L[c] - p[c] L)^2. */
typedef struct {
    double weight;
    double squares; /* the sum of L[c]^2 */
    double overlap; /* the sum of L[c] p[c]; with two classes, L[0] - p[0] L instead */
    double *class_sums;
} side;

INLINE void add_weight(const pp_wide *wide, bool two_classes, side *to, int32_t label,
                       double weight) {
    to->weight += weight;
    to->overlap += weight * wide->classes[label].pull;
    if (two_classes) return;
    double before = to->class_sums[label], after = before + weight;
    to->class_sums[label] = after;
    to->squares += weight * (before + after);
}

INLINE int32_t label_of(const pp_wide *wide, uint32_t row) {
    return wide->data->word_labels[row / PP_WORD];
}

INLINE void join(const pp_wide *wide, bool two_classes, side *to, uint32_t row) {
    int32_t label = label_of(wide, row);
    double weight = wide->weighting->weights[row] * wide->classes[label].factor + LEAST_WEIGHT;
    add_weight(wide, two_classes, to, label, weight);
}

/* The rest of the node, whose rows may not be listed. Subtraction leaves residue, but no side's
 * gain is above twice its weight so long as its own numbers agree with each other. */
static side opposite(const pp_wide *wide, bool two_classes, side of, double *class_sums) {
    side rest = {.class_sums = class_sums};
    if (two_classes) {
        rest.overlap = -of.overlap;
        rest.weight = PP_MAX(wide->weight - of.weight, fabs(of.overlap)) + LEAST_WEIGHT;
        return rest;
    }
    const pp_group *group = wide->group;
    for (const pp_class_part *part = group->parts; part < group->parts + group->class_count;
         part++) {
        double weight =
            part->weight * wide->classes[part->label].factor - of.class_sums[part->label];
        class_sums[part->label] = 0;
        add_weight(wide, false, &rest, part->label, PP_MAX(weight, LEAST_WEIGHT));
    }
    return rest;
}

/* Zeroes the class sums of a side that no rows but the order's have joined. */
static void clear(const pp_wide *wide, const pp_order *order, double *class_sums) {
    if (order->count < (uint32_t)wide->group->class_count)
        for (uint32_t i = 0; i < order->count; i++)
            class_sums[label_of(wide, order->ranked[i].row)] = 0;
    else
        for (int32_t i = 0; i < wide->group->class_count; i++)
            class_sums[wide->group->parts[i].label] = 0;
}

INLINE double spread_of(const pp_wide *wide, bool two_classes, const side *of) {
    if (two_classes) return 2 * of->overlap * of->overlap;
    return of->squares + of->weight * (of->weight * wide->purity - 2 * of->overlap);
}

INLINE double balance_of(const pp_wide *wide, const side *of) {
    return of->weight * (wide->weight - of->weight);
}

#endif
