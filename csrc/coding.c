/* Choosing each feature's form and its way to codes.
 *
 * One pass reads a dense X in its own memory order and keeps a byte per value. That is all that a
 * feature of small whole numbers needs; any other is read again. */
#include "coding.h"

enum { TASK_ROWS = 16384, TASK_FEATURES = 512, PRESENCE_ROWS = 128 };

/* What a narrow feature may cost. A wide one takes up to 18 bytes for each value that X stores,
 * but is slower in shallow trees. With many classes, histograms stay under six times a float32;
 * with few, they save enough time to be worth several times that. */
enum {
    MOST_ROWS_PER_STORED = 16,
    MOST_CELLS_PER_ROW = 8, /* emptier histograms are slower than sorted rows */
    MANY_CLASSES_BYTES = 22,
    FEW_CLASSES = 128,
    FEW_CLASSES_BYTES = 64,
    HARMLESS_BYTES = 128 << 20, /* for all the features together */
    OTHER_TABLES = 4,           /* its lowest and highest values, gains, and counts of rows */
};

bool pp_fits_narrow(const pp_coder *self, int64_t index, int64_t bins, bool gaps) {
    const pp_dataset *data = self->data;
    int64_t features = data->source.features, stored = pp_stored_values(&data->source, index);
    int64_t codes = bins + gaps;
    if (codes > PP_CODES || data->source.rows > MOST_ROWS_PER_STORED * stored ||
        codes * self->class_count > MOST_CELLS_PER_ROW * data->rows)
        return false;
    int64_t tests = gaps && data->features[index].kind != PP_CATEGORY ? 2 * codes : codes;
    int64_t tables = self->histograms_kept * self->class_count + OTHER_TABLES;
    int64_t bytes = 2 * pp_row_capacity(data) + tables * tests * (int64_t)sizeof(double);
    int64_t per_value = self->class_count <= FEW_CLASSES ? FEW_CLASSES_BYTES : MANY_CLASSES_BYTES;
    return bytes * pp_round_up(features, PP_LANES) <=
           PP_MAX(per_value * stored * features, HARMLESS_BYTES);
}

/* Each level holds one for every class, until nodes are too small to have all, or to need any. */
static int64_t histograms_kept(const pp_coder *self, int64_t max_depth) {
    int64_t levels = 1, smallest = PP_MAX(self->class_count, PP_MOST_PAIRED);
    for (int64_t rows = self->data->rows; rows > smallest && levels < max_depth; rows /= 2)
        levels++;
    return levels + (levels > 1); /* the root's outlive the tree */
}

typedef struct {
    pp_coder coder;
    int64_t column_stride, task_features;
    double *spans;
    int32_t *uncoded;
    pp_coding_space spaces[PP_MAX_THREADS];
} coding;

/* ---- Small whole numbers ---- */

static void read_bytes(void *job, int64_t task, int worker) {
    (void)worker;
    const coding *self = job;
    const pp_dataset *data = self->coder.data;
    int64_t row_tasks = pp_pieces(data->source.rows, TASK_ROWS);
    int64_t row = task % row_tasks * TASK_ROWS, feature = task / row_tasks * self->task_features;
    pp_matrix X = pp_matrix_rows(&data->source, row, PP_MIN(TASK_ROWS, data->source.rows - row));
    X.data += feature * X.feature_stride;
    X.features = PP_MIN(self->task_features, X.features - feature);
    self->coder.kernels->read_bytes(&X, data->features[feature].column + row, self->column_stride);
}

/* Returns how many whole numbers the rows with weight hold. Most often a few rows show them all. */
static int find_present(const pp_dataset *data, const uint8_t *bytes, pp_byte_summary summary,
                        bool *present) {
    int64_t rows = data->source.rows;
    uint32_t dropped = (uint32_t)pp_row_capacity(data);
    int count = 0;
    for (int64_t row = 0, end = PRESENCE_ROWS; row < rows; end *= 2) {
        for (end = PP_MIN(end, rows); row < end; row++)
            if (data->rows == rows || data->row_of[row] != dropped) present[bytes[row]] = true;
        count = 0;
        for (int value = summary.least; value < summary.span; value++) count += present[value];
        if (count == summary.span - summary.least && present[PP_BYTE_MISSING] == summary.missing)
            break;
    }
    return count;
}

/* Leaves a feature uncoded if it has other values, or too many. */
static void code_whole_numbers(void *job, int64_t index, int worker) {
    (void)worker;
    const coding *self = job;
    const pp_coder *coder = &self->coder;
    pp_dataset *data = coder->data;
    pp_feature *feature = &data->features[index];
    uint8_t *column = feature->column;
    int64_t rows = data->source.rows;
    pp_byte_summary summary = coder->kernels->summarize_bytes(column, rows);
    if (summary.other) return;
    self->spans[index] = summary.span;

    bool present[PP_CODES] = {false};
    int bins = find_present(data, column, summary, present);
    if ((feature->kind != PP_CATEGORY && bins > coder->max_bins) ||
        !pp_fits_narrow(coder, index, bins, present[PP_BYTE_MISSING]))
        return;
    pp_count_codes(feature, bins, present[PP_BYTE_MISSING]);
    double *values = PP_NEW(&data->arena, feature->codes, double);
    if (!values) return;
    feature->lowest = feature->highest = values;

    uint8_t code_of[PP_CODES] = {0};
    for (int value = summary.least, code = pp_first_bin_code(feature); value < summary.span;
         value++)
        if (present[value]) values[code] = value, code_of[value] = (uint8_t)code++;
    if (feature->gaps) {
        code_of[PP_BYTE_MISSING] = (uint8_t)pp_missing_code(feature);
        values[pp_missing_code(feature)] = NAN;
    }
    if (summary.missing || bins < summary.span - summary.least)
        for (int64_t row = 0; row < rows; row++) column[row] = code_of[column[row]];
    else if (summary.least > 0)
        for (int64_t row = 0; row < rows; row++) column[row] -= (uint8_t)summary.least;
}

/* Room for a column's codes in X's order now, and in the data set's later. An odd number of cache
 * lines keeps the columns from competing for one cache set. */
static int64_t column_bytes(const pp_dataset *data, bool may_be_narrow) {
    int64_t rows = PP_MAX(data->source.rows, may_be_narrow ? pp_row_capacity(data) : 0);
    return (pp_pieces(rows, PP_WORD) | 1) * PP_WORD;
}

static void code_bytes(coding *self) {
    pp_dataset *data = self->coder.data;
    int64_t features = data->source.features, rows = data->source.rows;
    self->column_stride = column_bytes(data, pp_fits_narrow(&self->coder, 0, 1, false));
    uint8_t *columns = PP_NEW(&data->arena, features * self->column_stride, uint8_t);
    if (!columns) return;
    for (int64_t index = 0; index < features; index++)
        data->features[index].column = columns + index * self->column_stride;
    pp_team *team = self->coder.team;
    /* Where X allows it, threads keep to their own columns, and so fault in different pages. */
    self->task_features = pp_is_by_feature(&data->source) ? PP_LANES : TASK_FEATURES;
    int64_t tasks = pp_pieces(rows, TASK_ROWS) * pp_pieces(features, self->task_features);
    pp_team_run(team, read_bytes, self, tasks, features * rows / 2, PP_MAX_THREADS);
    if (team->interrupted) return;
    pp_team_run(team, code_whole_numbers, self, features, features * rows / 8, PP_MAX_THREADS);
}

/* ---- Any other values ---- */

static void find_masses(pp_coder *self, pp_arena *scratch) {
    const pp_dataset *data = self->data;
    double *factors = PP_NEW(scratch, data->classes, double);
    self->masses = PP_NEW(scratch, data->source.rows, double);
    if (scratch->failed) return;
    for (int32_t label = 0; label < data->classes; label++)
        factors[label] = data->weights ? 0 : (double)data->class_rows[label];
    for (int64_t word = 0; data->weights && word < data->word_count; word++) {
        double weight = 0;
        for (int i = 0; i < PP_WORD; i++) weight += data->weights[word * PP_WORD + i];
        factors[data->word_labels[word]] += weight;
    }
    for (int64_t i = 0; i < data->source.rows && !pp_interrupted_at(self->team, i); i++) {
        uint32_t row = data->row_of[i];
        self->masses[i] = row == pp_row_capacity(data)
                              ? 0
                              : (data->weights ? data->weights[row] : 1) /
                                    factors[data->word_labels[row / PP_WORD]];
    }
}

static void code_values(void *job, int64_t task, int worker) {
    coding *self = job;
    const pp_coder *coder = &self->coder;
    pp_dataset *data = coder->data;
    int64_t index = self->uncoded[task];
    pp_feature *feature = &data->features[index];
    pp_coding_space *space = &self->spaces[worker];
    if (!space->items) space->items = PP_NEW(space->arena, 2 * data->source.rows, pp_keyed);
    bool may_be_narrow = pp_fits_narrow(coder, index, 1, false);
    if (may_be_narrow && !feature->column)
        feature->column = PP_NEW(&data->arena, column_bytes(data, true), uint8_t);
    if (data->arena.failed || space->arena->failed) return;
    if (may_be_narrow && pp_code_by_buckets(coder, index, space)) return;
    feature->column = NULL;
    pp_code_by_sorting(coder, index, space);
}

static void code_the_rest(coding *self, pp_arena *scratch) {
    pp_dataset *data = self->coder.data;
    int64_t features = data->source.features, count = 0, values = 0;
    self->uncoded = PP_NEW(scratch, features, int32_t);
    for (int32_t index = 0; self->uncoded && index < features; index++) {
        if (data->features[index].codes > 0) continue;
        self->uncoded[count++] = index;
        values += pp_stored_values(&data->source, index);
    }
    if (count > 0) find_masses(&self->coder, scratch);
    if (count == 0 || pp_status_of(self->coder.team, scratch) != PP_OK) return;
    /* A thread takes up to 32 bytes a row, which must stay small beside X. */
    int64_t rows = data->source.rows, affordable = PP_MAX(values / rows / 16, 2 + (1 << 23) / rows);
    int workers = (int)PP_MIN(affordable, pp_thread_limit(self->coder.team->control));
    for (int worker = 0; worker < workers; worker++)
        self->spaces[worker] = (pp_coding_space){.arena = scratch};
    pp_team_run(self->coder.team, code_values, self, count, 20 * values, workers);
}

void pp_code_features(pp_dataset *data, const uint8_t *categorical, int64_t max_bins,
                      int64_t max_depth, pp_team *team, double *spans_out) {
    coding self = {
        .coder = {data, pp_kernels_of(team->control), team,
                  .max_bins = max_bins ? max_bins : INT64_MAX},
        .spans = spans_out,
    };
    for (int32_t label = 0; label < data->classes; label++)
        self.coder.class_count += data->class_rows[label] > 0;
    self.coder.histograms_kept = histograms_kept(&self.coder, max_depth);
    data->features = PP_NEW(&data->arena, data->source.features, pp_feature);
    if (!data->features) return;
    for (int64_t index = 0; index < data->source.features; index++) {
        data->features[index] = (pp_feature){.kind = categorical[index] ? PP_CATEGORY : PP_NUMBER};
        spans_out[index] = INFINITY;
    }

    if (!data->source.starts) code_bytes(&self);
    if (pp_status_of(team, &data->arena) != PP_OK) return;
    pp_arena scratch = {0};
    code_the_rest(&self, &scratch);
    if (scratch.failed) data->arena.failed = true;
    pp_arena_free(&scratch);
}
