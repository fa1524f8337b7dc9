/* A forest as operations on masks, each of which holds a bit for every row of a block.
 *
 * 1. A column's values are ranked among the forest's cuts of it, and a rank is two digits.
 * 2. Probes mask the rows whose digit lies in a range. Any test is made of three probes, so a
 *    column with n cuts needs only a few times sqrt(n) of them, however many nodes test it.
 * 3. Forks divide the rows down a tree, and merges join the leaves that cast the same ballot.
 * 4. After each stage its ballots are added up, for every row in the order of the trees. */
#ifndef PP_CIRCUIT_H
#define PP_CIRCUIT_H

#include "kernels/kernels.h"

typedef struct {
    int32_t forks, ballots;
} pp_wiring;

/* Trees with few ballots share a stage, and theirs are ordered by class. Others have their own. */
typedef struct {
    int32_t trees, ballots;
    bool by_class;
} pp_stage;

/* Each list runs on from column to column, or from tree to tree. */
typedef struct {
    pp_ranking *rankings; /* of each column */
    pp_probe *probes;
    pp_wiring *wirings; /* of each tree */
    pp_fork *forks;
    pp_merge *merges;
    int32_t *leaves; /* the masks that the merges join */
    pp_ballot *ballots;
    pp_stage *stages;
    int64_t probe_count, stage_count;
    int64_t most_nodes, most_ballots; /* in a tree, and in a stage */
    int64_t block_work, word_work;    /* in cycles, roughly; no circuit if the first is 0 */
} pp_circuit;

/* For each of a tree's nodes: a leaf that casts the same ballot as all those below it, or -1. */
void pp_find_alike(const pp_node *nodes, int64_t count, int32_t *alike_out);

/* `column_of` numbers the features that the forest tests. A column with too many cuts for two
 * digits leaves no circuit. So does a failed allocation, which one of the arenas then shows. */
void pp_build_circuit(const pp_forest *forest, int32_t classes, const int32_t *column_of,
                      int64_t columns, pp_arena *arena, pp_arena *scratch, pp_circuit *circuit_out);

#endif
