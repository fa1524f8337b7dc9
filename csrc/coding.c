/* Encoding, second stage: turning each feature's values into codes.
 *
 * One pass reads X in its own memory order and keeps a byte per value. That is all that a feature
 * of small whole numbers needs; any other is read again and sorted. */
#include "kernels/kernels.h"
#include "sort.h"

enum { TASK_ROWS = 16384, READ_ROWS = 1024, MOST_CELLS_PER_ROW = 8 };

/* Keeps a value that sits exactly on a quantile from being moved by rounding. */
static const double QUANTILE_NUDGE = 1e-7;

typedef struct {
    uint8_t *bytes;
    pp_keyed *items; /* twice the rows: the second half is the sort's */
} workspace;

typedef struct {
    pp_dataset *data;
    const pp_kernels *kernels;
    pp_team *team;
    int64_t max_bins;
    int64_t most_narrow_codes;
    uint8_t *columns;
    int64_t column_stride;
    double *class_factors;
    double *spans;
    pp_arena scratch;
    workspace workspaces[PP_MAX_THREADS];
} coder;

static void read_bytes(void *job, int64_t task, int worker) {
    (void)worker;
    coder *self = job;
    const pp_matrix *X = &self->data->source;
    int64_t first = task * TASK_ROWS;
    self->kernels->read_bytes(X, first, PP_MIN(TASK_ROWS, X->rows - first), self->columns + first,
                              self->column_stride);
}

/* Returns false if the feature has too many values after all. */
static bool code_small_integers(coder *self, pp_feature *feature, pp_byte_summary summary,
                                uint8_t *bytes) {
    pp_dataset *data = self->data;
    const uint32_t *row_of = data->row_of;
    int64_t rows = data->source.rows, dropped = pp_row_capacity(data);
    uint8_t *column = feature->column;

    bool present[PP_CODES] = {false};
    int codes = 0, possible = summary.span + summary.missing;
    for (int64_t i = 0; i < rows && codes < possible; i++)
        if (!present[column[i]] && row_of[i] != dropped) present[column[i]] = true, codes++;
    bool missing = present[PP_BYTE_MISSING];
    if (feature->kind != PP_CATEGORY && codes - missing > self->max_bins) return false;
    if (codes > self->most_narrow_codes) return false;

    double *values = PP_NEW(&data->arena, codes, double);
    if (!values) return true;
    if (missing && feature->kind == PP_NUMBER) feature->kind = PP_NUMBER_OR_MISSING;
    uint8_t code_of[PP_CODES] = {0};
    int code = feature->kind == PP_NUMBER_OR_MISSING;
    for (int value = 0; value < summary.span; value++)
        if (present[value]) values[code] = value, code_of[value] = (uint8_t)code++;
    if (missing) {
        code_of[PP_BYTE_MISSING] = feature->kind == PP_CATEGORY ? (uint8_t)code : 0;
        values[code_of[PP_BYTE_MISSING]] = NAN;
    }
    feature->codes = codes;
    feature->lowest = feature->highest = values;

    memcpy(bytes, column, (size_t)rows);
    memset(column, 0, (size_t)dropped);
    for (int64_t i = 0; i < rows; i++) column[row_of[i]] = code_of[bytes[i]];
    return true;
}

/* Fills `items` with the rows by value, and returns how many are not NaN; those come first. */
static int64_t sort_feature(coder *self, int64_t index, pp_keyed *items) {
    const pp_dataset *data = self->data;
    int64_t known = 0, missing_start = data->rows, dropped = pp_row_capacity(data);
    double values[READ_ROWS];
    for (int64_t first = 0; first < data->source.rows; first += READ_ROWS) {
        if (first % TASK_ROWS == READ_ROWS && pp_team_interrupted(self->team)) return 0;
        int64_t count = PP_MIN(READ_ROWS, data->source.rows - first);
        self->kernels->read_values(&data->source, index, first, count, values);
        for (int64_t i = 0; i < count; i++) {
            pp_keyed item = {pp_key_of(values[i]), data->row_of[first + i]};
            if (item.item == dropped) continue;
            if (item.key == PP_NAN_KEY) items[--missing_start] = item;
            else items[known++] = item;
        }
    }
    pp_sort(items, items + data->rows, known, self->team);
    return known;
}

/* Every class weighs the same in all, so that a rare one cannot hide inside one bin. */
static double balanced_weight(const coder *self, uint32_t row) {
    const pp_dataset *data = self->data;
    double weight = data->weights ? data->weights[row] : 1;
    return weight * self->class_factors[data->word_labels[row / PP_WORD]];
}

/* A distinct value goes to the quantile in which the middle of its own weight lies. */
static int64_t merge_into_quantiles(const coder *self, const pp_keyed *items, int64_t count,
                                    uint32_t *starts, int64_t distinct, double *weights) {
    double total = 0;
    for (int64_t value = 0; value < distinct; value++) {
        double weight = 0;
        for (int64_t i = starts[value]; i < starts[value + 1]; i++)
            weight += balanced_weight(self, items[i].item);
        total += weights[value] = weight;
    }
    int64_t bins = 0, current = -1;
    double before = 0, bins_per_weight = (double)self->max_bins / total;
    for (int64_t value = 0; value < distinct; before += weights[value++]) {
        double position = (before + weights[value] / 2) * bins_per_weight;
        int64_t quantile = PP_MIN((int64_t)(position + QUANTILE_NUDGE), self->max_bins - 1);
        if (quantile > current) starts[bins++] = starts[value], current = quantile;
    }
    starts[bins] = (uint32_t)count;
    return bins;
}

static void code_by_sorting(coder *self, int64_t index, pp_keyed *items) {
    pp_dataset *data = self->data;
    pp_feature *feature = &data->features[index];
    int64_t known = sort_feature(self, index, items);
    if (pp_team_interrupted(self->team)) return;

    /* The sort's spare half has room for where each bin starts, and for its weight. */
    double *weights = (double *)(items + data->rows);
    uint32_t *starts = (uint32_t *)(weights + data->rows);
    int64_t bins = 0;
    for (int64_t i = 0; i < known; i++) {
        starts[bins] = (uint32_t)i;
        bins += i == 0 || items[i].key != items[i - 1].key;
    }
    starts[bins] = (uint32_t)known;
    bool merged = feature->kind != PP_CATEGORY && bins > self->max_bins;
    if (merged) bins = merge_into_quantiles(self, items, known, starts, bins, weights);
    if (pp_team_interrupted(self->team)) return;

    bool missing = known < data->rows;
    if (missing && feature->kind == PP_NUMBER) feature->kind = PP_NUMBER_OR_MISSING;
    int64_t codes = feature->codes = bins + missing;
    feature->lowest = PP_NEW(&data->arena, codes, double);
    feature->highest = merged ? PP_NEW(&data->arena, codes, double) : feature->lowest;
    if (codes > self->most_narrow_codes)
        feature->ranked = PP_NEW(&data->arena, data->rows, pp_ranked);
    if (data->arena.failed) return;

    uint8_t *column = feature->column;
    memset(column, 0, (size_t)pp_row_capacity(data));
    for (int64_t bin = 0, most_rows = 0; bin < codes; bin++) {
        int64_t start = starts[bin], end = bin < bins ? starts[bin + 1] : data->rows;
        int64_t code = feature->kind != PP_NUMBER_OR_MISSING ? bin : bin < bins ? bin + 1 : 0;
        if (bin < bins && end - start > most_rows)
            most_rows = end - start, feature->commonest = code;
        feature->lowest[code] = pp_value_of(items[start].key);
        feature->highest[code] = pp_value_of(items[end - 1].key);
        if (feature->ranked)
            for (int64_t i = start; i < end; i++)
                feature->ranked[i] = (pp_ranked){items[i].item, (uint32_t)code};
        else
            for (int64_t i = start; i < end; i++) column[items[i].item] = (uint8_t)code;
    }
}

static void code_feature(void *job, int64_t index, int worker) {
    coder *self = job;
    pp_dataset *data = self->data;
    pp_feature *feature = &data->features[index];
    workspace *space = &self->workspaces[worker];
    if (data->arena.failed || self->scratch.failed) return;

    pp_byte_summary summary = self->kernels->summarize_bytes(feature->column, data->source.rows);
    self->spans[index] = summary.other ? (double)INFINITY : summary.span;
    if (!summary.other) {
        if (!space->bytes) space->bytes = PP_NEW(&self->scratch, data->source.rows, uint8_t);
        if (!space->bytes || code_small_integers(self, feature, summary, space->bytes)) return;
    }
    if (!space->items) space->items = PP_NEW(&self->scratch, 2 * data->rows, pp_keyed);
    if (space->items) code_by_sorting(self, index, space->items);
}

static void balance_classes(const pp_dataset *data, double *factors) {
    for (int32_t label = 0; label < data->classes; label++)
        factors[label] = data->weights ? 0 : (double)data->class_rows[label];
    for (int64_t word = 0; data->weights && word < data->word_count; word++) {
        double weight = 0;
        for (int i = 0; i < PP_WORD; i++) weight += data->weights[word * PP_WORD + i];
        factors[data->word_labels[word]] += weight;
    }
    for (int32_t label = 0; label < data->classes; label++)
        if (factors[label] > 0) factors[label] = 1 / factors[label];
}

/* With many classes of few rows, histograms would be mostly empty and far larger than the data. */
static int64_t most_narrow_codes(const pp_dataset *data) {
    int64_t present = 0;
    for (int32_t label = 0; label < data->classes; label++) present += data->class_rows[label] > 0;
    return PP_MIN(MOST_CELLS_PER_ROW * data->rows / present, PP_CODES);
}

void pp_code_features(pp_dataset *data, const uint8_t *categorical, int64_t max_bins, pp_team *team,
                      double *spans_out) {
    int64_t features = data->source.features, rows = data->source.rows;
    /* An odd number of cache lines keeps the columns from competing for one cache set. */
    int64_t lines = pp_pieces(PP_MAX(rows, pp_row_capacity(data) + 1), PP_WORD) | 1;
    coder self = {
        .data = data,
        .kernels = pp_kernels_of(team->control),
        .team = team,
        .max_bins = max_bins ? max_bins : INT64_MAX,
        .most_narrow_codes = most_narrow_codes(data),
        .columns = PP_NEW(&data->arena, features * lines * PP_WORD, uint8_t),
        .column_stride = lines * PP_WORD,
        .class_factors = PP_NEW(&data->arena, data->classes, double),
        .spans = spans_out,
    };
    data->features = PP_NEW(&data->arena, features, pp_feature);
    if (data->arena.failed) return;
    balance_classes(data, self.class_factors);
    for (int64_t index = 0; index < features; index++)
        data->features[index] = (pp_feature){
            .kind = categorical[index] ? PP_CATEGORY : PP_NUMBER,
            .column = self.columns + index * self.column_stride,
        };

    pp_team_run(team, read_bytes, &self, pp_pieces(rows, TASK_ROWS), features * rows / 2,
                PP_MAX_THREADS);
    /* Sorting takes 32 bytes a row on each thread, which must stay small beside X. */
    int sorters = (int)PP_MIN(PP_MAX(features / 16, 2 + (1 << 23) / rows), PP_MAX_THREADS);
    pp_team_run(team, code_feature, &self, features, 2 * features * rows, sorters);
    if (self.scratch.failed) data->arena.failed = true;
    pp_arena_free(&self.scratch);
}
