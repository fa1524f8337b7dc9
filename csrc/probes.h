/* Turns the tests on one column into its ranking and its probes. */
#ifndef PP_PROBES_H
#define PP_PROBES_H

#include "circuit.h"
#include "sort.h"

typedef struct {
    const pp_node *nodes;
    pp_circuit *circuit; /* gains the probes */
    pp_arena *arena;     /* of the circuit */
    int32_t *fork_of;    /* by node */
    double *cuts;        /* room for two for each of a column's tests */
    int64_t first_probe; /* of the column in hand; `latest` holds those of earlier ones too */
    int32_t latest[2][3][PP_CODES]; /* by digit, by where the range starts, and by its end */
} pp_prober;

/* `tests` are nodes, in the order of their values. Their forks get their probes. Returns false if
 * the column has too many cuts for two digits, or if an allocation failed. */
bool pp_probe_tests(pp_prober *prober, pp_keyed *tests, int64_t count, pp_ranking *ranking_out);

#endif
