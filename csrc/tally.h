/* Weighing sets of rows and building their histograms, in batches that threads can share. */
#ifndef PP_TALLY_H
#define PP_TALLY_H

#include "slices.h"

typedef struct {
    pp_rows rows;
    int64_t first;
    pp_request *request;
    double weight;
} pp_chunk;

typedef struct pp_tally {
    const pp_dataset *data;
    const pp_kernels *kernels;
    pp_team *team;
    bool counts;          /* random tests need no histograms */
    pp_request *requests; /* at most two a class, and no row in two of them */
    int64_t request_count, requested_rows, batch;
    pp_chunk *chunks;
    int64_t chunk_count, listed;
    uint32_t *rows;
    double *weights;
    pp_slices slices;
} pp_tally;

void pp_tally_init(pp_tally *tally, const pp_dataset *data, bool counts, pp_team *team,
                   pp_arena *arena);

static inline void pp_tally_clear(pp_tally *tally) {
    tally->request_count = tally->requested_rows = 0;
    tally->batch++;
}

/* The request has no destination yet. */
static inline pp_request *pp_tally_add(pp_tally *tally, const pp_rows *rows) {
    assert(tally->request_count < 2 * (int64_t)tally->data->classes);
    pp_request *request = &tally->requests[tally->request_count++];
    request->rows = *rows;
    request->destination.counted = request->destination.updated = NULL;
    tally->requested_rows += rows->rows;
    return request;
}

/* Lists and weighs every request's rows. The two steps below use those lists. */
void pp_tally_gather(pp_tally *tally, const double *weights);
/* Writes each request's destination. */
void pp_tally_count(pp_tally *tally);
/* Sets each listed row's weight to the gathered one times its request's entry in `multipliers`. */
void pp_tally_multiply(pp_tally *tally, const double *multipliers, double *weights_out);

/* The total weight of any rows, leaving the lists alone. */
double pp_weigh(const pp_rows *rows, const double *weights);

#endif
