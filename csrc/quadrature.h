/* Gauss-Legendre rules on [0, 1]: n points integrate a polynomial of 2n coefficients exactly. */
#ifndef PP_QUADRATURE_H
#define PP_QUADRATURE_H

#include "memory.h"

typedef struct {
    double place, weight;
} pp_point;

typedef struct {
    const pp_point *points;
    int64_t count;
} pp_quadrature;

/* For each number of coefficients from 1 to `most`, at that index, a rule that is exact for it.
 * The bits are the same on every processor. */
const pp_quadrature *pp_quadratures(int64_t most, pp_arena *arena);

#endif
