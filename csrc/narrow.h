/* Searching a node's narrow features, by whichever method was planned for it. */
#ifndef PP_NARROW_H
#define PP_NARROW_H

#include "search.h"

void pp_narrow_init(pp_search *search, pp_arena *arena);
/* For a child that may be split. Failures show in the arena. */
pp_method pp_choose_method(pp_search *search, const pp_group *child, const pp_group *parent,
                           pp_arena *arena);
/* Weighs the tally's requests, and writes their destinations in the form that the method reads. */
void pp_count_for(pp_search *search, pp_method method, const double *weights);
/* These two search the node in hand, in this order. */
double pp_best_narrow_gain(pp_search *search);
bool pp_choose_first_narrow(pp_search *search, double cutoff, pp_split *split_out);

#endif
