/* Coding a wide feature by sorting its rows, and finding the values behind its codes again. */
#include "coding.h"

enum { READ_ROWS = 1024 };

/* The item that stands for all the zeros that a sparse X leaves out. */
static const uint32_t ABSENT = UINT32_MAX;

/* A feature's rows of X, with weight: the numbers by value, then NaN. */
typedef struct {
    pp_keyed *items;
    int64_t known, count;
    int64_t absent_rows;
    double absent_mass;
} sorted_rows;

static sorted_rows sort_feature(const pp_coder *coder, int64_t index, pp_keyed *items) {
    const pp_dataset *data = coder->data;
    const pp_matrix *X = &data->source;
    /* Unless the zeros are most of the rows, they may have to be listed like any other value. */
    bool skips_zeros = X->starts && pp_stored_values(X, index) < data->rows / 2;
    int64_t values_count = skips_zeros ? pp_stored_values(X, index) : X->rows;
    int64_t known = 0, missing = 0;
    pp_keyed *spare = items + X->rows;
    double values[READ_ROWS], absent_mass = (double)coder->class_count;
    for (int64_t first = 0; first < values_count; first += READ_ROWS) {
        if (pp_interrupted_at(coder->team, first - 1)) break;
        int64_t count = PP_MIN(READ_ROWS, values_count - first);
        if (skips_zeros) coder->kernels->read_stored(X, X->starts[index] + first, count, values);
        else coder->kernels->read_values(X, index, first, count, values);
        for (int64_t i = 0; i < count; i++) {
            int64_t row = first + i;
            if (skips_zeros) row = X->row_numbers[X->starts[index] + row] - X->first_number;
            if (data->rows < X->rows && data->row_of[row] == pp_row_capacity(data)) continue;
            if (skips_zeros) absent_mass -= coder->masses[row];
            pp_keyed item = {pp_key_of(values[i]), (uint32_t)row};
            if (item.key == PP_NAN_KEY) spare[missing++] = item;
            else items[known++] = item;
        }
    }
    int64_t absent_rows = skips_zeros ? data->rows - known - missing : 0;
    if (skips_zeros) items[known++] = (pp_keyed){pp_key_of(0), ABSENT};
    memcpy(items + known, spare, (size_t)missing * sizeof *items);
    pp_sort(items, spare, known, coder->team);
    return (sorted_rows){items, known, known + missing, absent_rows, PP_MAX(absent_mass, 0)};
}

static double mass_of(const pp_coder *coder, const sorted_rows *rows, int64_t start, int64_t end) {
    double mass = 0;
    for (const pp_keyed *item = rows->items + start; item < rows->items + end; item++)
        mass += item->item == ABSENT ? rows->absent_mass : coder->masses[item->item];
    return mass;
}

/* Returns the number of bins, and writes where each starts among the items, and the last ends. */
static int64_t find_bins(const pp_coder *coder, pp_kind kind, const sorted_rows *rows,
                         uint32_t *starts) {
    int64_t distinct = 0;
    for (int64_t i = 0; i < rows->known; i++) {
        starts[distinct] = (uint32_t)i;
        distinct += i == 0 || rows->items[i].key != rows->items[i - 1].key;
    }
    starts[distinct] = (uint32_t)rows->known;
    if (!pp_start_binning(coder, kind, distinct, 1).merges) return distinct;

    pp_binner binner =
        pp_start_binning(coder, kind, distinct, mass_of(coder, rows, 0, rows->known));
    for (int64_t value = 0; value < distinct && !pp_interrupted_at(coder->team, value); value++) {
        starts[binner.bins] = starts[value]; /* which stays only if the value opens a bin */
        pp_next_bin(&binner, mass_of(coder, rows, starts[value], starts[value + 1]));
    }
    starts[binner.bins] = (uint32_t)rows->known;
    return binner.bins;
}

/* Among equals the nearest to the middle, where the two sweeps of a search meet best. */
static int64_t commonest_bin(const sorted_rows *rows, const uint32_t *starts, int64_t bins) {
    int64_t best = 0;
    for (int64_t bin = 1, most = starts[1]; bin < bins; bin++) {
        int64_t count = starts[bin + 1] - starts[bin];
        if (rows->absent_rows ? rows->items[starts[bin]].key <= pp_key_of(0)
                              : count + (2 * starts[bin] < rows->known) > most)
            best = bin, most = count;
    }
    return best;
}

void pp_code_by_sorting(const pp_coder *coder, int64_t index, pp_coding_space *space) {
    pp_dataset *data = coder->data;
    pp_feature *feature = &data->features[index];
    sorted_rows rows = sort_feature(coder, index, space->items);
    if (coder->team->interrupted) return;
    uint32_t *starts = (uint32_t *)(space->items + data->source.rows);
    int64_t bins = find_bins(coder, feature->kind, &rows, starts);
    pp_count_codes(feature, bins, rows.known < rows.count);
    if (coder->team->interrupted || feature->codes < 2) return;

    int64_t common = commonest_bin(&rows, starts, bins);
    feature->commonest = (uint32_t)(pp_first_bin_code(feature) + common);
    feature->common_lowest = pp_value_of(rows.items[starts[common]].key);
    feature->common_highest = pp_value_of(rows.items[starts[common + 1] - 1].key);
    feature->ranked_count = (uint32_t)(rows.count - (starts[common + 1] - starts[common]));
    pp_ranked *ranked = feature->ranked = PP_NEW(&data->arena, feature->ranked_count, pp_ranked);
    if (!ranked) return;
    starts[bins + 1] = (uint32_t)rows.count;
    for (int64_t bin = 0; bin <= bins; bin++) {
        if (bin == common) continue;
        int64_t code = bin < bins ? pp_first_bin_code(feature) + bin : pp_missing_code(feature);
        for (int64_t i = starts[bin]; i < starts[bin + 1]; i++) {
            assert(rows.items[i].item != ABSENT);
            *ranked++ = (pp_ranked){data->row_of[rows.items[i].item], (uint32_t)code};
        }
    }
}

/* A table of every distinct value would be as large as the ranked rows, so X is asked instead. */
double pp_wide_value(const pp_dataset *data, int32_t index, int64_t code, bool highest) {
    const pp_feature *feature = &data->features[index];
    if (code == feature->commonest)
        return highest ? feature->common_highest : feature->common_lowest;
    int64_t place = pp_rank_of(feature, feature->ranked, feature->ranked_count, code + highest);
    pp_ranked found = feature->ranked[place - highest];
    assert(found.code == code);
    double value;
    pp_portable_kernels.read_values(&data->source, index, data->source_rows[found.row], 1, &value);
    return pp_value_of(pp_key_of(value));
}
