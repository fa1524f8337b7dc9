#include "mdlp_column.h"

enum { NO_LABEL = -1, LEAST_BLOCK_STREAKS = 32 };
static const int64_t LABEL_SPAN = INT64_C(1) << 32; /* a key holds the label in its low half */
static const int64_t MISSING = INT64_MAX;

/* Turns a float's bits into an integer of the same order, and back. */
static int32_t flip_if_negative(int32_t bits) { return bits < 0 ? bits ^ INT32_MAX : bits; }

static int64_t key_of(float value, int32_t label) {
    value += 0.0f; /* -0 becomes 0 */
    int32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return isnan(value) ? MISSING : flip_if_negative(bits) * LABEL_SPAN + label;
}

int32_t pp_mdlp_keys(const float *values, const int32_t *labels, int32_t columns, int32_t rows,
                     int64_t *keys_out) {
    int32_t invalid = 0;
    for (int32_t row = 0; row < rows; row++) invalid += labels[row] < 0 || labels[row] == INT32_MAX;
    if (invalid) return invalid;
    for (int32_t at = 0; at < columns; at++, values += rows, keys_out += rows) {
        for (int32_t row = 0; row < rows; row++) keys_out[row] = key_of(values[row], labels[row]);
    }
    return 0;
}

static int32_t label_of(int64_t key) { return (int32_t)(key & INT32_MAX); }

static float value_of(int64_t key) {
    int32_t bits = flip_if_negative((int32_t)((uint64_t)key >> 32));
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* A value that another label shares keeps streaks of its own, because a cut can fall on either side
 * of it. So does one onto which the next midpoint rounds, because pruning counts it as above. */
static int32_t find_streaks(const int64_t *keys, int32_t rows, pp_streak *streaks_out) {
    int32_t count = 0, open_label = NO_LABEL; /* the label that may extend the last streak */
    float previous = NAN;
    for (int32_t first = 0, end = 0; first < rows; first = end) {
        while (end < rows && keys[end] == keys[first]) end++;
        int32_t label = label_of(keys[first]);
        float value = value_of(keys[first]);
        bool alone =
            value != previous && (end == rows || pp_midpoint(value, value_of(keys[end])) > value);
        if (!alone || label != open_label) {
            streaks_out[count++] = (pp_streak){.low = value, .label = label, .first_row = first};
        }
        streaks_out[count - 1].high = previous = value;
        open_label = alone ? label : NO_LABEL;
    }
    streaks_out[count] = (pp_streak){.first_row = rows};
    return count;
}

/* Adds the streaks of a block, up to `end`, to the counts before it. */
static void count_from(const pp_column *c, int32_t block, int32_t end, int32_t *counts_out) {
    memcpy(counts_out, pp_counts_before(c, block), (size_t)c->classes * sizeof *counts_out);
    pp_add_streaks(c, pp_first_streak(c, block), end, counts_out);
}

void pp_count_before(const pp_column *c, int32_t streak, int32_t *counts_out) {
    count_from(c, streak / c->block_streaks, streak, counts_out);
}

/* A class falls behind its line until one of its streaks starts, and gains until that ends. */
static void index_block(pp_column *c, int32_t block, pp_drift *drifts) {
    int32_t end = pp_first_streak(c, block + 1), first_row = pp_first_row_of(c, block);
    int32_t *after = c->counts_before + (int64_t)(block + 1) * c->classes;
    const int32_t *before = after - c->classes;
    count_from(c, block, end, after);
    double per_row = 1.0 / (pp_first_row_of(c, block + 1) - first_row);
    memset(drifts, 0, (size_t)c->classes * sizeof *drifts);
    memset(c->seen, 0, (size_t)c->classes * sizeof *c->seen);
    for (const pp_streak *s = &c->streaks[pp_first_streak(c, block)]; s < &c->streaks[end]; s++) {
        double slope = (after[s->label] - before[s->label]) * per_row;
        double at_start = c->seen[s->label] - slope * (s->first_row - first_row);
        double at_end = at_start + (1 - slope) * pp_streak_rows(s);
        c->seen[s->label] += pp_streak_rows(s);
        drifts[s->label].below = PP_MIN(drifts[s->label].below, at_start);
        drifts[s->label].above = PP_MAX(drifts[s->label].above, at_end);
    }
}

/* The halves' lines stray from the whole's no further than at the point where they meet. */
static void index_span(pp_column *c, pp_span span) {
    pp_drift *drifts = pp_drifts(c, span);
    if (pp_is_one_block(span)) {
        index_block(c, span.first, drifts);
        return;
    }
    pp_span left = pp_half(span, 0), right = pp_half(span, 1);
    index_span(c, left);
    index_span(c, right);
    double first_row = pp_first_row_of(c, span.first);
    double share =
        (pp_first_row_of(c, left.end) - first_row) / (pp_first_row_of(c, span.end) - first_row);
    const int32_t *before = pp_counts_before(c, span.first), *after = pp_counts_before(c, span.end);
    const int32_t *between = pp_counts_before(c, left.end);
    const pp_drift *one = pp_drifts(c, left), *other = pp_drifts(c, right);
    for (int32_t k = 0; k < c->classes; k++) {
        double bend = between[k] - before[k] - share * (after[k] - before[k]);
        drifts[k].below = PP_MIN(one[k].below, other[k].below) + PP_MIN(bend, 0);
        drifts[k].above = PP_MAX(one[k].above, other[k].above) + PP_MAX(bend, 0);
    }
}

pp_column pp_column_new(const int64_t *keys, int32_t columns, int32_t rows, pp_arena *arena) {
    pp_column c = {.classes = 1};
    for (int64_t i = 0; i < (int64_t)columns * rows; i++) {
        int32_t classes = label_of((int64_t)((uint64_t)keys[i] + 1)); /* 0 if it is missing */
        c.classes = PP_MAX(c.classes, classes);
    }
    /* Blocks grow with the classes, so that the index stays in proportion to the rows. */
    c.block_streaks = (int32_t)PP_MIN(LEAST_BLOCK_STREAKS + INT64_C(4) * c.classes, INT32_MAX);
    int64_t blocks = pp_pieces(rows, c.block_streaks);
    c.streaks = PP_NEW(arena, (int64_t)rows + 1, pp_streak);
    c.counts_before = PP_NEW(arena, (blocks + 1) * c.classes, int32_t);
    c.drifts = PP_NEW(arena, 2 * blocks * c.classes, pp_drift);
    c.seen = PP_NEW(arena, c.classes, int32_t);
    return c;
}

void pp_column_fill(pp_column *c, const int64_t *sorted_keys, int32_t rows) {
    while (rows && sorted_keys[rows - 1] == MISSING) rows--;
    c->streak_count = find_streaks(sorted_keys, rows, c->streaks);
    c->block_count = (int32_t)pp_pieces(c->streak_count, c->block_streaks);
    memset(c->counts_before, 0, (size_t)c->classes * sizeof(int32_t));
    if (c->block_count) index_span(c, (pp_span){0, c->block_count});
}
