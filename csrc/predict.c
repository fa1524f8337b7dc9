/* Prediction, a block of rows at a time. Walks and circuits add the same votes in the same order.
 */
#include <stdlib.h>

#include "voter.h"

enum { WALK_CELLS = 1 << 19, PIECE_BYTES = 1 << 15 };

typedef struct {
    double *votes;                          /* classes x stride */
    double *values;                         /* for a walk: columns x stride */
    pp_block_mask *probed, *nodes, *voters; /* for a circuit */
} workspace;

typedef struct {
    const pp_voter *voter;
    const pp_matrix *X;
    double total;
    double *votes, *shares;
    int32_t *labels, *leaves;

    const pp_kernels *kernels;
    pp_team *team;
    bool by_circuit;
    int64_t block_rows, stride; /* the stride is an odd number of cache lines, to use every set */
    pp_arena arena;
    workspace *workspaces;
} prediction;

static void probe_columns(const prediction *self, int64_t first, int64_t rows,
                          pp_block_mask *probed) {
    const pp_voter *voter = self->voter;
    const pp_circuit *circuit = &voter->circuit;
    memset(probed, 0, (size_t)(rows < PP_BLOCK ? 1 + circuit->probe_count : 1) * sizeof *probed);
    /* Where a row's features lie together, a piece of rows stays in the cache for all columns. */
    const pp_matrix *X = self->X;
    int piece = PP_BLOCK;
    while (piece > PP_WORD && piece * llabs(X->row_stride) > PIECE_BYTES) piece /= 2;
    for (int start = 0; start < rows; start += piece)
        for (int64_t column = 0, probe = 0; column < voter->column_count; column++) {
            const pp_ranking *ranking = &circuit->rankings[column];
            if (ranking->probes == 0) continue;
            self->kernels->probe_column(
                X, voter->features[column], first + start, PP_MIN(piece, rows - start), ranking,
                circuit->probes + probe, start / PP_WORD, probed + 1 + probe);
            probe += ranking->probes;
        }
}

static void add_ballots(const prediction *self, const workspace *space, pp_stage stage,
                        const pp_ballot *ballots, int64_t rows) {
    for (int64_t start = 0, end = 0; start < stage.ballots; start = end)
        if (stage.by_class) {
            while (end < stage.ballots && ballots[end].label == ballots[start].label) end++;
            self->kernels->vote_by_class(ballots + start, space->voters + start, end - start,
                                         self->stride, space->votes);
        } else {
            end = PP_MIN(start + PP_MOST_BALLOTS, stage.ballots);
            self->kernels->vote_by_row(ballots + start, space->voters + start, end - start, rows,
                                       self->stride, space->votes);
        }
}

static void run_circuit(const prediction *self, const workspace *space, int64_t first,
                        int64_t rows) {
    probe_columns(self, first, rows, space->probed);
    memset(space->nodes, 0xff, sizeof *space->nodes);
    pp_circuit rest = self->voter->circuit;
    for (int64_t i = 0; i < rest.stage_count; i++) {
        if (i % 1024 == 1023 && pp_team_interrupted(self->team)) return;
        pp_stage stage = rest.stages[i];
        for (int32_t tree = 0; tree < stage.trees; tree++) {
            pp_wiring wiring = *rest.wirings++;
            self->kernels->fork_block(rest.forks, wiring.forks, space->probed, space->nodes);
            rest.leaves += self->kernels->merge_block(rest.merges, wiring.ballots, rest.leaves,
                                                      space->nodes, space->voters);
            rest.forks += wiring.forks;
            rest.merges += wiring.ballots;
        }
        add_ballots(self, space, stage, rest.ballots, rows);
        rest.ballots += stage.ballots;
    }
}

/* Takes the leaves of `count` walks: of successive rows in one tree, or else the reverse. */
static inline void arrive(const prediction *self, const workspace *space, int64_t first,
                          int64_t row, int32_t tree, bool by_row, int64_t count,
                          const int32_t *leaves) {
    const pp_step *steps = self->voter->steps;
    const int32_t *labels = self->voter->labels;
    if (self->leaves)
        for (int64_t i = 0; i < count; i++, row += by_row, tree += !by_row)
            self->leaves[tree * self->X->rows + first + row] = leaves[i] - tree - 1;
    else
        for (int64_t i = 0; i < count; i++, row += by_row)
            space->votes[labels[leaves[i]] * self->stride + row] += steps[leaves[i]].interval.high;
}

static void run_walks(const prediction *self, const workspace *space, int64_t first, int64_t rows) {
    const pp_voter *voter = self->voter;
    int64_t stride = self->stride;
    /* A leaf reads column 0 too, though the value makes no difference. */
    if (voter->column_count == 0) memset(space->values, 0, (size_t)stride * sizeof(double));
    for (int64_t column = 0; column < voter->column_count; column++)
        self->kernels->read_values(self->X, voter->features[column], first, rows,
                                   space->values + column * stride);
    /* Rows that fill no whole group walk many trees at a time instead. */
    int64_t grouped = rows - rows % PP_WALKS;
    int32_t leaves[PP_BLOCK];
    for (int32_t start = 0; start < voter->tree_count; start += PP_BLOCK) {
        if (start > 0 && pp_team_interrupted(self->team)) return;
        int32_t end = (int32_t)PP_MIN(start + PP_BLOCK, voter->tree_count);
        for (int32_t tree = start; grouped && tree < end; tree++) {
            self->kernels->walk_rows(voter->steps, voter->roots[tree], space->values, stride,
                                     grouped, leaves);
            arrive(self, space, first, 0, tree, true, grouped, leaves);
        }
        for (int64_t row = grouped; row < rows; row++) {
            self->kernels->walk_trees(voter->steps, voter->roots + start, space->values + row,
                                      stride, end - start, leaves);
            arrive(self, space, first, row, start, false, end - start, leaves);
        }
    }
}

static void transpose(const double *restrict from, int64_t from_stride, int64_t height,
                      int64_t width, double *restrict to, int64_t to_stride) {
    if (height == 2 && to_stride == 2) { /* the commonest case, which the compiler vectorises */
        for (int64_t j = 0; j < width; j++)
            to[2 * j] = from[j], to[2 * j + 1] = from[from_stride + j];
        return;
    }
    for (int64_t left = 0; left < width; left += 64)
        for (int64_t i = 0; i < height; i++)
            for (int64_t j = left; j < PP_MIN(left + 64, width); j++)
                to[j * to_stride + i] = from[i * from_stride + j];
}

static void pick_first_maxima(double *shares, int32_t classes, int64_t stride, int64_t rows,
                              int32_t *labels) {
    memset(labels, 0, (size_t)rows * sizeof *labels);
    for (int32_t label = 1; label < classes; label++)
        for (int64_t row = 0; row < rows; row++) {
            double share = shares[label * stride + row], best = shares[row];
            labels[row] += (share > best) * (label - labels[row]);
            shares[row] = PP_MAX(share, best);
        }
}

static void predict_block(void *job, int64_t block, int worker) {
    prediction *self = job;
    const pp_voter *voter = self->voter;
    int32_t classes = voter->classes;
    int64_t stride = self->stride, first = block * self->block_rows,
            rows = PP_MIN(self->block_rows, self->X->rows - first);
    workspace *space = &self->workspaces[worker];
    if (!space->votes) {
        space->votes = PP_NEW(&self->arena, classes * stride, double);
        if (self->by_circuit) {
            space->probed = PP_NEW(&self->arena, 1 + voter->circuit.probe_count, pp_block_mask);
            space->nodes = PP_NEW(&self->arena, voter->circuit.most_nodes, pp_block_mask);
            space->voters = PP_NEW(&self->arena, voter->circuit.most_ballots, pp_block_mask);
        } else {
            space->values = PP_NEW(&self->arena, PP_MAX(voter->column_count, 1) * stride, double);
        }
    }
    if (self->arena.failed) return;

    if (!self->leaves) memset(space->votes, 0, (size_t)(classes * stride) * sizeof(double));
    if (self->votes)
        transpose(self->votes + first * classes, classes, rows, classes, space->votes, stride);
    if (self->by_circuit) run_circuit(self, space, first, rows);
    else run_walks(self, space, first, rows);
    if (self->votes)
        transpose(space->votes, stride, classes, rows, self->votes + first * classes, classes);
    if (self->shares || self->labels)
        self->kernels->share_out(space->votes, classes, stride, self->total);
    if (self->shares)
        transpose(space->votes, stride, classes, rows, self->shares + first * classes, classes);
    if (self->labels) pick_first_maxima(space->votes, classes, stride, rows, self->labels + first);
}

/* Both in cycles, roughly. A circuit pays for every node, and a walk for one path. */
static int64_t circuit_work(const pp_voter *voter, int64_t rows) {
    return pp_pieces(rows, PP_BLOCK) * voter->circuit.block_work +
           pp_pieces(rows, PP_WORD) * voter->circuit.word_work;
}

static int64_t walk_work(const pp_voter *voter, int64_t rows) {
    return 5 * rows * voter->walk_steps;
}

static pp_status predict(prediction *self, const pp_control *control) {
    const pp_voter *voter = self->voter;
    int64_t rows = self->X->rows;
    if (rows == 0) return PP_OK;
    self->by_circuit = voter->circuit.block_work && !self->leaves &&
                       circuit_work(voter, rows) < walk_work(voter, rows);
    int64_t fitting = PP_MIN(WALK_CELLS / (voter->column_count + voter->classes) + 1, PP_BLOCK);
    self->block_rows = self->by_circuit ? PP_BLOCK : PP_MIN(rows, fitting);
    self->stride = (pp_pieces(self->block_rows, PP_LANES) | 1) * PP_LANES;

    workspace workspaces[PP_MAX_THREADS];
    memset(workspaces, 0, (size_t)pp_thread_limit(control) * sizeof *workspaces);
    pp_team team;
    pp_team_open(&team, control);
    self->workspaces = workspaces;
    self->team = &team;
    self->kernels = pp_kernels_of(control);
    int64_t work = rows * (voter->column_count + 4 * voter->classes) +
                   (self->by_circuit ? circuit_work(voter, rows) : walk_work(voter, rows));
    /* Starting a thread for a single job is worth it only if the job is long. */
    pp_team_run(&team, predict_block, self, pp_pieces(rows, self->block_rows), work,
                (int)PP_MIN(1 + work / (1 << 19), PP_MAX_THREADS));
    pp_status status = pp_status_of(&team, &self->arena);
    pp_team_close(&team);
    pp_arena_free(&self->arena);
    return status;
}

pp_status pp_vote(const pp_voter *voter, const pp_matrix *X, double total,
                  const pp_control *control, double *votes_inout, double *shares_out,
                  int32_t *labels_out) {
    prediction job = {.voter = voter,
                      .X = X,
                      .total = total,
                      .votes = votes_inout,
                      .shares = shares_out,
                      .labels = labels_out};
    return predict(&job, control);
}

pp_status pp_vote_row(const pp_voter *voter, const char *row, pp_type type, int64_t features,
                      int64_t value_size, double total, const pp_control *control,
                      double *votes_inout, double *shares_out) {
    pp_matrix X = {
        .data = row, .type = type, .features = features, .rows = 1, .feature_stride = value_size};
    return pp_vote(voter, &X, total, control, votes_inout, shares_out, NULL);
}

pp_status pp_find_leaves(const pp_voter *voter, const pp_matrix *X, const pp_control *control,
                         int32_t *leaves_out) {
    prediction job = {.voter = voter, .X = X, .leaves = leaves_out};
    return predict(&job, control);
}

void pp_leaf_shares(const pp_forest *tree, const int32_t *leaves, int64_t rows, int32_t classes,
                    double pseudo_weight, double *shares_out) {
    for (int64_t row = 0; row < rows; row++, shares_out += classes) {
        const pp_node *leaf = &tree->nodes[leaves[row]];
        double kept = 1, prior = 0;
        if (pseudo_weight > 0) {
            kept = leaf->weight / (leaf->weight + classes * pseudo_weight);
            prior = pseudo_weight / (leaf->weight + classes * pseudo_weight);
        }
        for (int32_t label = 0; label < classes; label++) shares_out[label] = prior;
        const pp_share *shares = tree->shares + leaf->first;
        for (int32_t i = 0; i < leaf->shares; i++)
            shares_out[shares[i].label] += kept * shares[i].share;
        /* In a very light leaf the prior can round the winner's lead away. */
        for (int32_t label = 0; pseudo_weight > 0 && label < leaf->label; label++)
            if (shares_out[label] >= shares_out[leaf->label])
                shares_out[leaf->label] = nextafter(shares_out[label], 1);
    }
}
