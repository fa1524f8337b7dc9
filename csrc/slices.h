/* Counting many rows. A long request is cut into slices, each with a histogram of its own, and
 * those are then added in order. So threads get equal shares however few the classes and panels, a
 * slice's list stays in the cache for all panels, and rounding error stops growing with the rows.
 */
#ifndef PP_SLICES_H
#define PP_SLICES_H

#include "kernels/kernels.h"

typedef struct {
    int64_t first, count; /* in the tally's lists */
    pp_destination destination;
} pp_slice;

typedef struct {
    pp_slice *items;
    double *histograms;
} pp_slices;

struct pp_tally;

void pp_slices_init(struct pp_tally *tally, pp_arena *arena);
/* Does the work of pp_tally_count() for more than PP_STRETCH rows. */
void pp_count_in_slices(struct pp_tally *tally);

#endif
