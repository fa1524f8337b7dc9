/* The table of one instruction set, compiled after its primitives. */
#include "counting.h"
#include "crediting.h"
#include "gains.h"
#include "reading.h"
#include "row_sets.h"
#include "strips.h"
#include "voting.h"

/* These build on those above. */
#include "bounds.h"
#include "listed.h"

const pp_kernels KERNELS = {
    .read_values = read_values,
    .read_stored = read_stored,
    .read_bytes = read_bytes,
    .summarize_bytes = summarize_bytes,
    .find_buckets = find_buckets,
    .pack = pack,
    .unpack = unpack,
    .match = match,
    .partition = partition,
    .lowest_code = lowest_code,
    .count_rows = count_rows,
    .list = list,
    .gather = gather,
    .count_panel = count_panel,
    .scan_layers = scan_layers,
    .pair_panel = pair_panel,
    .count_listed = count_listed,
    .scan_ends = scan_ends,
    .bound_brackets = bound_brackets,
    .open_brackets = open_brackets,
    .list_reaching = list_reaching,
    .bound_strip = bound_strip,
    .weigh_strip = weigh_strip,
    .scan_cells = scan_cells,
    .highest = highest,
    .first_reaching = first_reaching,
    .probe_column = probe_column,
    .fork_block = fork_block,
    .merge_block = merge_block,
    .vote_by_class = vote_by_class,
    .vote_by_row = vote_by_row,
    .walk_rows = walk_rows,
    .walk_trees = walk_trees,
    .share_out = share_out,
    .rows_inside = rows_inside,
    .credit_leaf = credit_leaf,
};
