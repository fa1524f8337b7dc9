/* The tests that a small node weighs in place of whole histograms, and a bit for each row and test
 * that says whether it passes. Summing under those bits needs no table to clear or fold, and the
 * sums hold no empty lanes. They are subtracted from each other as histograms are.
 *
 * Of a number with many codes, only every few thresholds are listed. Each then stands for its
 * bracket: itself and the unlisted ones below it, which brackets.h searches. */
#ifndef PP_SHORTLIST_H
#define PP_SHORTLIST_H

#include "group.h"
#include "tally.h"

typedef struct {
    int32_t feature;
    int32_t source;    /* its cell in a histogram */
    uint8_t from, low; /* the lowest code that it sends left, and that of its bracket */
    uint8_t high;      /* the highest of both; below `from` if it sends nothing left */
} pp_listed;

typedef struct {
    const pp_dataset *data;
    int64_t cells, slots;
    pp_listed *tests;     /* by feature; then those that send NaN right; then by code */
    int64_t *first_cells; /* of each feature, and of one after the last */
    double *unlisted;     /* for each cell, how many thresholds lie between it and the next */
    bool has_brackets;
    uint8_t *passes; /* rows x slots; NULL until the list is made */
} pp_shortlist;

/* About how many tests of this feature are listed. */
int64_t pp_listed_tests(const pp_feature *feature);
bool pp_has_brackets(const pp_feature *feature);

void pp_shortlist_make(pp_shortlist *list, const pp_dataset *data, pp_team *team, pp_arena *arena);
/* Weighs each of the tally's requests, and writes its destination. */
void pp_shortlist_count(const pp_shortlist *list, pp_tally *tally, const double *weights);
void pp_shortlist_extract(const pp_shortlist *list, const double *histogram, double *sums_out);

#endif
