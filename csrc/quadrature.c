#include "quadrature.h"

enum { SERIES_TERMS = 14, NEWTON_STEPS = 5 };

/* For angles up to pi. The last bits of libm's would depend on the processor. */
static double cosine(double angle) {
    double sum = 1;
    for (int n = 2 * SERIES_TERMS; n > 0; n -= 2) sum = 1 - sum * angle * angle / (n * (n - 1));
    return sum;
}

/* Root i of Legendre's polynomial of that degree, by Newton's method, moved from [-1, 1]. */
static pp_point point_of(double i, double degree) {
    double x = cosine(3.141592653589793 * (i + 0.75) / (degree + 0.5)), slope = 1;
    for (int step = 0; step < NEWTON_STEPS; step++) {
        double value = 1, previous = 0;
        for (double n = 1; n <= degree; n++) {
            double next = ((2 * n - 1) * x * value - (n - 1) * previous) / n;
            previous = value, value = next;
        }
        slope = degree * (x * value - previous) / (x * x - 1);
        x -= value / slope;
    }
    return (pp_point){(1 - x) / 2, 1 / ((1 - x * x) * slope * slope)};
}

/* A rule takes time in the square of its size, so the large ones grow in steps of an eighth. */
const pp_quadrature *pp_quadratures(int64_t most, pp_arena *arena) {
    pp_quadrature *rules = PP_NEW(arena, most + 1, pp_quadrature), rule = {NULL, 0};
    for (int64_t coefficients = 0; rules && coefficients <= most; coefficients++) {
        if (2 * rule.count < coefficients) {
            rule.count += 1 + rule.count / 8;
            pp_point *points = PP_NEW(arena, rule.count, pp_point);
            if (!points) return NULL;
            for (int64_t i = 0; i < rule.count; i++)
                points[i] = point_of((double)i, (double)rule.count);
            rule.points = points;
        }
        rules[coefficients] = rule;
    }
    return rules;
}
