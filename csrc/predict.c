/* Prediction, a block of rows at a time. Walks and circuits add the same votes in the same order.
 */
#include <stdlib.h>

#include "voter.h"

enum { WALK_CELLS = 1 << 19 };

typedef struct {
    double *values; /* columns x stride for a walk; one column for a circuit */
    double *votes;  /* classes x stride */
    pp_block_mask *masks;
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

static void run_circuit(const prediction *self, const workspace *space, int64_t first,
                        int64_t rows) {
    const pp_voter *voter = self->voter;
    const pp_circuit *circuit = &voter->circuit;
    pp_block_mask *masks = space->masks;
    memset(masks, 0,
           (size_t)(rows < PP_BLOCK ? circuit->mask_count : circuit->first_test) * sizeof *masks);
    memset(masks + PP_EVERY_ROW, 0xff, sizeof *masks);
    /* Where a row's features lie together, a word of rows stays in the cache for all columns. */
    const pp_matrix *X = self->X;
    int piece = llabs(X->row_stride) > llabs(X->feature_stride) ? PP_WORD : PP_BLOCK;
    for (int start = 0; start < rows; start += piece) {
        int64_t count = PP_MIN(piece, rows - start), words = pp_pieces(count, PP_WORD);
        memset(space->values + count, 0, (size_t)(words * PP_WORD - count) * sizeof(double));
        for (int64_t column = 0; column < voter->column_count; column++) {
            int32_t test = circuit->column_tests[column], end = circuit->column_tests[column + 1];

            self->kernels->read_values(X, voter->features[column], first + start, count,
                                       space->values);
            self->kernels->test_block(space->values, start / PP_WORD, words, circuit->tests + test,
                                      end - test, masks + circuit->first_test + test);
        }
    }
    self->kernels->fork_block(circuit->forks, circuit->fork_count, masks);
    for (int32_t label = 0; label < voter->classes; label++) {
        int32_t start = circuit->class_votes[label], end = circuit->class_votes[label + 1];
        self->kernels->vote_block(masks + circuit->first_vote + start, circuit->alphas + start,
                                  end - start, space->votes + label * self->stride);
    }
}

static void run_walks(const prediction *self, const workspace *space, int64_t first, int64_t rows) {
    const pp_voter *voter = self->voter;
    int64_t stride = self->stride;
    /* A leaf reads column 0 too, though the value makes no difference. */
    if (voter->column_count == 0) memset(space->values, 0, (size_t)stride * sizeof(double));
    for (int64_t column = 0; column < voter->column_count; column++)
        self->kernels->read_values(self->X, voter->features[column], first, rows,
                                   space->values + column * stride);
    for (int32_t tree = 0; tree < voter->tree_count; tree++) {
        if (tree % 1024 == 1023 && pp_team_interrupted(self->team)) return;
        int32_t steps[PP_BLOCK];
        self->kernels->walk(voter->steps, voter->roots[tree], space->values, stride, rows, steps);
        if (self->leaves)
            for (int64_t row = 0; row < rows; row++)
                self->leaves[tree * self->X->rows + first + row] = steps[row] - tree - 1;
        else
            for (int64_t row = 0; row < rows; row++)
                space->votes[voter->labels[steps[row]] * stride + row] += voter->alphas[tree];
    }
}

static void transpose(const double *from, int64_t from_stride, int64_t height, int64_t width,
                      double *to, int64_t to_stride) {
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
        int64_t columns = self->by_circuit ? 1 : PP_MAX(voter->column_count, 1);
        space->values = PP_NEW(&self->arena, columns * stride, double);
        space->votes = PP_NEW(&self->arena, classes * stride, double);
        if (self->by_circuit)
            space->masks = PP_NEW(&self->arena, voter->circuit.mask_count, pp_block_mask);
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
    const pp_circuit *circuit = &voter->circuit;
    int64_t votes = circuit->first_test - circuit->first_vote,
            tests = circuit->mask_count - circuit->first_test;
    return pp_pieces(rows, PP_BLOCK) *
               (12 * circuit->fork_count + 40 * votes + 600 * voter->classes) +
           pp_pieces(rows, PP_WORD) * 8 * tests;
}

static int64_t walk_work(const pp_voter *voter, int64_t rows) {
    return 3 * rows * voter->walk_steps;
}

static pp_status predict(prediction *self, const pp_control *control) {
    const pp_voter *voter = self->voter;
    int64_t rows = self->X->rows;
    if (rows == 0) return PP_OK;
    self->by_circuit = voter->circuit.mask_count && !self->leaves &&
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
