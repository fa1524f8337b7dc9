/* Weighing sets of rows and building their histograms, in batches that threads can share. */
#ifndef PP_TALLY_H
#define PP_TALLY_H

#include "kernels/kernels.h"

typedef struct {
    pp_rows rows;
    pp_destination destination;
    int64_t first; /* set by gathering: where its rows are listed */
    double weight; /* set by gathering */
} pp_request;

typedef struct {
    const pp_word *words;
    int64_t word_count, first, rows;
    pp_request *request;
    double weight;
} pp_chunk;

typedef struct {
    const pp_dataset *data;
    const pp_kernels *kernels;
    pp_team *team;
    bool counts;          /* random tests need no histograms */
    pp_request *requests; /* at most two a class, and no row in two of them */
    int64_t request_count, batch;
    pp_chunk *chunks;
    int64_t chunk_count, listed;
    uint32_t *rows;
    double *weights;
} pp_tally;

void pp_tally_init(pp_tally *tally, const pp_dataset *data, bool counts, pp_team *team,
                   pp_arena *arena);

static inline void pp_tally_clear(pp_tally *tally) { tally->request_count = 0, tally->batch++; }

static inline pp_request *pp_tally_add(pp_tally *tally, pp_rows rows, pp_destination destination) {
    assert(tally->request_count < 2 * (int64_t)tally->data->classes);
    pp_request *request = &tally->requests[tally->request_count++];
    *request = (pp_request){.rows = rows, .destination = destination};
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
