/* Coding a narrow feature with hardly any sorting.
 *
 * Values fall into buckets that keep their order. A bucket takes one code if its values are equal,
 * or if all its mass lies within one quantile. Only the rows of the other buckets are sorted. */
#include "coding.h"

enum { SAMPLE = 15, READ_ROWS = 1024, CACHED_BUCKETS = 4096, MOST_BUCKETS = 16384 };

/* The buckets after those of the numbers. */
enum { MISSING, FIRST_COPY, DROPPED = FIRST_COPY + PP_CENTRE_COPIES, EXTRA_BUCKETS };

typedef struct {
    double lowest, highest, mass;
    uint32_t rows;
    uint32_t end; /* of its rows among the sorted ones */
} bucket;

static const bucket EMPTY = {INFINITY, -INFINITY, 0, 0, 0};

/* Between features every bucket is EMPTY, and none is mixed. */
struct pp_bucket_space {
    int32_t count; /* for numbers */
    bucket *buckets;
    uint8_t *mixed; /* whether a bucket's rows may differ in code */
    uint8_t *codes; /* if not, theirs */
    uint16_t *filled;
    int64_t filled_count;

    double *values; /* these two are for each row of X */
    uint16_t *bucket_of;
    pp_keyed *items; /* the mixed buckets' rows */
    uint32_t *spare;
};

typedef struct pp_bucket_space workspace;

static workspace *new_workspace(int64_t rows, pp_coding_space *space) {
    workspace *self = PP_NEW(space->arena, 1, workspace);
    if (!self) return NULL;
    int32_t count = (int32_t)PP_MIN(PP_MIN(rows, CACHED_BUCKETS + rows / 32), MOST_BUCKETS) | 3;
    *self = (workspace){
        .count = count,
        .buckets = PP_NEW(space->arena, count + EXTRA_BUCKETS, bucket),
        .mixed = PP_NEW(space->arena, count + EXTRA_BUCKETS, uint8_t),
        .codes = PP_NEW(space->arena, count + EXTRA_BUCKETS, uint8_t),
        .filled = PP_NEW(space->arena, count + 1, uint16_t),
        .bucket_of = PP_NEW(space->arena, rows, uint16_t),
        .items = space->items,
        .values = (double *)(space->items + rows),
        .spare = (uint32_t *)((double *)(space->items + rows) + rows),
    };
    if (space->arena->failed) return NULL;
    for (int32_t i = 0; i < count + EXTRA_BUCKETS; i++) self->buckets[i] = EMPTY;
    memset(self->mixed, 0, (size_t)count + EXTRA_BUCKETS);
    memset(self->codes, 0, (size_t)count + EXTRA_BUCKETS);
    return self;
}

/* Any scale gives the same codes. One that fits the values leaves fewer of them to sort. */
static pp_bucket_scale sample_scale(const pp_coder *coder, int64_t index, int32_t buckets) {
    const pp_matrix *X = &coder->data->source;
    pp_keyed sample[2 * SAMPLE];
    int count = 0;
    for (int64_t i = 0; i < SAMPLE; i++) {
        double value;
        coder->kernels->read_values(X, index, (2 * i + 1) * X->rows / (2 * SAMPLE), 1, &value);
        if (fabs(value) < 1e300) sample[count++].key = pp_key_of(value);
    }
    pp_bucket_scale scale = {.centre = 0, .width = 1, .buckets = buckets};
    if (count == 0) return scale;
    pp_sort(sample, sample + SAMPLE, count, NULL);
    scale.centre = pp_value_of(sample[count / 2].key);
    for (int end = count / 4; end >= 0; end--) {
        double width = pp_value_of(sample[count - 1 - end].key) - pp_value_of(sample[end].key);
        if (width > 1e-300) return scale.width = width, scale;
    }
    return scale;
}

static void fill_buckets(const pp_coder *coder, int64_t index, workspace *self) {
    const pp_dataset *data = coder->data;
    pp_bucket_scale scale = sample_scale(coder, index, self->count);
    for (int64_t first = 0; first < data->source.rows; first += READ_ROWS) {
        if (pp_interrupted_at(coder->team, first - 1)) break;
        int64_t count = PP_MIN(READ_ROWS, data->source.rows - first);
        double *values = self->values + first;
        uint16_t *bucket_of = self->bucket_of + first;
        coder->kernels->read_values(&data->source, index, first, count, values);
        coder->kernels->find_buckets(values, (int32_t)count, scale, bucket_of);
        for (int64_t i = 0; data->rows < data->source.rows && i < count; i++)
            if (data->row_of[first + i] == pp_row_capacity(data))
                bucket_of[i] = (uint16_t)(self->count + DROPPED);
        const double *masses = coder->masses + first;
        for (int64_t i = 0; i < count; i++) {
            bucket *own = &self->buckets[bucket_of[i]];
            double value = values[i];
            own->lowest = PP_MIN(own->lowest, value);
            own->highest = PP_MAX(own->highest, value);
            own->mass += masses[i];
            own->rows++;
        }
    }
}

static void list_filled(workspace *self) {
    bucket *middle = &self->buckets[self->count / 2],
           *copies = &self->buckets[self->count + FIRST_COPY];
    for (bucket *copy = copies; copy < copies + PP_CENTRE_COPIES; *copy++ = EMPTY) {
        if (copy->rows) middle->lowest = middle->highest = copy->lowest;
        middle->mass += copy->mass;
        middle->rows += copy->rows;
    }
    int64_t filled = 0;
    for (int32_t i = 0; i < self->count; i++) {
        self->filled[filled] = (uint16_t)i;
        filled += self->buckets[i].rows > 0;
    }
    self->filled_count = filled;
}

static double mass_of_numbers(const workspace *self) {
    double mass = 0;
    for (int64_t i = 0; i < self->filled_count; i++) mass += self->buckets[self->filled[i]].mass;
    return mass;
}

/* Returns how many rows the mixed buckets have. Until merging is certain, every value counts. */
static uint32_t find_mixed(workspace *self, pp_binner binner) {
    uint32_t rows = 0;
    double before = 0;
    for (int64_t i = 0, quantile = 0; i < self->filled_count; i++) {
        bucket *own = &self->buckets[self->filled[i]];
        int64_t next = binner.merges ? pp_quantile_at(&binner, before += own->mass) : quantile + 1;
        bool mixed = (own->lowest < own->highest) & (next > quantile);
        self->mixed[self->filled[i]] = mixed;
        own->end = rows;
        rows += mixed * own->rows;
        quantile = next;
    }
    return rows;
}

/* Returns how many more distinct values than buckets that shows. */
static int64_t sort_mixed(const pp_coder *coder, workspace *self, int64_t mixed_rows) {
    if (mixed_rows == 0) return 0;
    for (int64_t row = 0, count = 0; count < mixed_rows; row++) {
        self->spare[count] = (uint32_t)row;
        count += self->mixed[self->bucket_of[row]];
    }
    pp_keyed *items = self->items;
    for (int64_t i = 0; i < mixed_rows; i++) {
        uint32_t row = self->spare[i];
        items[self->buckets[self->bucket_of[row]].end++] =
            (pp_keyed){pp_key_of(self->values[row]), row};
    }
    int64_t more = 0;
    for (int64_t start = 0, end; start < mixed_rows; start = end) {
        end = self->buckets[self->bucket_of[items[start].item]].end;
        pp_sort(items + start, (pp_keyed *)self->values, end - start, coder->team);
        for (int64_t i = start + 1; i < end; i++) more += items[i].key != items[i - 1].key;
    }
    return more;
}

typedef struct {
    double lowest[PP_CODES + 1], highest[PP_CODES];
} bin_table;

static inline int64_t place(pp_binner *binner, bin_table *table, double lowest, double highest,
                            double mass) {
    table->lowest[binner->bins] = lowest; /* which stays only if this opens a bin */
    int64_t bin = pp_next_bin(binner, mass);
    assert(bin < PP_CODES);
    table->highest[bin] = highest;
    return bin;
}

/* Gives each bucket its code, or each of a mixed one's rows, in place of its key. */
static int64_t place_in_bins(const pp_coder *coder, workspace *self, pp_binner binner,
                             int first_code, bin_table *table) {
    pp_keyed *item = self->items;
    for (int64_t i = 0; i < self->filled_count; i++) {
        int index = self->filled[i];
        const bucket *own = &self->buckets[index];
        if (!self->mixed[index])
            self->codes[index] =
                (uint8_t)(first_code + place(&binner, table, own->lowest, own->highest, own->mass));
        for (const pp_keyed *end = self->items + own->end; item < end;) {
            pp_keyed *first = item;
            double value = pp_value_of(first->key), mass = 0;
            for (; item < end && item->key == first->key; item++) mass += coder->masses[item->item];
            int64_t code = first_code + place(&binner, table, value, value, mass);
            for (; first < item; first++) first->key = (uint64_t)code;
        }
    }
    return binner.bins;
}

static bool write_codes(const pp_coder *coder, int64_t index, workspace *self) {
    pp_dataset *data = coder->data;
    pp_feature *feature = &data->features[index];
    bool gaps = self->buckets[self->count + MISSING].rows > 0;
    double mass = gaps ? mass_of_numbers(self) : (double)coder->class_count;
    int64_t distinct = self->filled_count;
    pp_binner binner = pp_start_binning(coder, feature->kind, distinct, mass);
    if (!pp_fits_narrow(coder, index, PP_MIN(distinct, binner.max_bins), gaps)) return false;
    int64_t mixed_rows = find_mixed(self, binner);
    distinct += sort_mixed(coder, self, mixed_rows);
    if (coder->team->interrupted) return true;
    if (!pp_fits_narrow(coder, index, PP_MIN(distinct, binner.max_bins), gaps)) return false;

    bin_table table;
    binner = pp_start_binning(coder, feature->kind, distinct, mass);
    int first_code = gaps && feature->kind != PP_CATEGORY;
    int64_t bins = place_in_bins(coder, self, binner, first_code, &table);
    pp_count_codes(feature, bins, gaps);
    feature->lowest = PP_NEW(&data->arena, 2 * feature->codes, double);
    if (!feature->lowest) return true;
    feature->highest = feature->lowest + feature->codes;
    int64_t missing_code = pp_missing_code(feature);
    feature->lowest[missing_code] = feature->highest[missing_code] = NAN;
    for (int64_t bin = 0; bin < bins; bin++) { /* adding 0 makes the two zeros one */
        feature->lowest[first_code + bin] = table.lowest[bin] + 0.0;
        feature->highest[first_code + bin] = table.highest[bin] + 0.0;
    }

    uint8_t *restrict column = feature->column, *codes = self->codes;
    const uint16_t *bucket_of = self->bucket_of;
    memset(codes + self->count + FIRST_COPY, codes[self->count / 2], PP_CENTRE_COPIES);
    codes[self->count + MISSING] = (uint8_t)missing_code;
    for (int64_t row = 0, rows = data->source.rows; row < rows; row++)
        column[row] = codes[bucket_of[row]];
    for (int64_t i = 0; i < mixed_rows; i++)
        column[self->items[i].item] = (uint8_t)self->items[i].key;
    return true;
}

bool pp_code_by_buckets(const pp_coder *coder, int64_t index, pp_coding_space *space) {
    if (!space->buckets) space->buckets = new_workspace(coder->data->source.rows, space);
    workspace *self = space->buckets;
    if (!self) return true;
    fill_buckets(coder, index, self);
    list_filled(self);
    bool narrow = coder->team->interrupted || write_codes(coder, index, self);
    for (int64_t i = 0; i < self->filled_count; i++) self->buckets[self->filled[i]] = EMPTY;
    self->buckets[self->count + MISSING] = EMPTY;
    memset(self->mixed, 0, (size_t)self->count);
    return narrow;
}
