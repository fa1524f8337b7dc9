/* Fayyad and Irani's MDLP discretizer, with the platform's exact cuts.
 *
 * In an interval of rows sorted by value and label, every change of label is a candidate. The first
 * with the least weighted entropy is cut if its gain pays for its description; then both sides are
 * tried. The platform decides in float32, where rounding picks among near-equal candidates. So a
 * running sum in double, at constant cost per candidate, finds the few that rounding could favour,
 * and only those get the platform's arithmetic, operation for operation. */
#include <float.h>

#include "memory.h"

enum { LEAST_ROWS_TO_CUT = 3, NO_CUT = -1, NO_LABEL = -1, BIN_BLOCK = 1024 };
static const int64_t LABEL_SPAN = INT64_C(1) << 32; /* a key holds the label in its low half */
static const int64_t MISSING = INT64_MAX;

/* Neighbouring rows of one label, between which no cut can fall. */
typedef struct {
    float low, high;
    int32_t label, rows;
    bool follows_cut;
    double cost; /* rows x weighted entropy, if the current interval were cut before this group */
} group;

typedef struct {
    int32_t *counts; /* by class */
    int32_t rows;
} tally;

typedef struct {
    group *groups;
    int32_t group_count, classes;
    tally left, right;
    double *n_log_n; /* filled on demand: few entries are needed when values repeat */
} column;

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

static float midpoint(float low, float high) { return (low + high) / 2; }

/* A value that another label shares keeps groups of its own, because a cut can fall on either side
 * of it. So does one onto which the next midpoint rounds, because pruning counts it as above. */
static void find_groups(column *c, const int64_t *keys, int32_t rows) {
    int32_t count = 0, open_label = NO_LABEL; /* the label that may extend the last group */
    float previous = NAN;
    for (int32_t first = 0, end = 0; first < rows; first = end) {
        while (end < rows && keys[end] == keys[first]) end++;
        int32_t label = label_of(keys[first]);
        float value = value_of(keys[first]);
        bool alone =
            value != previous && (end == rows || midpoint(value, value_of(keys[end])) > value);
        if (!alone || label != open_label) {
            c->groups[count++] = (group){.low = value, .label = label};
            if (label >= c->classes) c->classes = label + 1;
        }
        c->groups[count - 1].high = previous = value;
        c->groups[count - 1].rows += end - first;
        open_label = alone ? label : NO_LABEL;
    }
    c->group_count = count;
}

static double n_log_n(column *c, int32_t n) {
    if (n > 1 && c->n_log_n[n] == 0) c->n_log_n[n] = n * log2(n);
    return c->n_log_n[n];
}

/* Tallies the groups start..end-1 on the right, and nothing on the left. */
static void tally_interval(column *c, int32_t start, int32_t end) {
    memset(c->left.counts, 0, (size_t)c->classes * sizeof(int32_t));
    memset(c->right.counts, 0, (size_t)c->classes * sizeof(int32_t));
    int32_t rows = 0;
    for (int32_t g = start; g < end; g++) {
        c->right.counts[c->groups[g].label] += c->groups[g].rows;
        rows += c->groups[g].rows;
    }
    c->left.rows = 0;
    c->right.rows = rows;
}

static void move_left(column *c, const group *moved) {
    c->left.counts[moved->label] += moved->rows;
    c->left.rows += moved->rows;
    c->right.counts[moved->label] -= moved->rows;
    c->right.rows -= moved->rows;
}

static void move_all_right(column *c) {
    for (int32_t label = 0; label < c->classes; label++) {
        c->right.counts[label] += c->left.counts[label];
        c->left.counts[label] = 0;
    }
    c->right.rows += c->left.rows;
    c->left.rows = 0;
}

static float entropy(const column *c, tally side) {
    float sum = 0;
    for (int32_t label = 0; label < c->classes; label++) {
        if (side.counts[label] == 0) continue;
        float share = (float)side.counts[label] / (float)side.rows;
        sum -= share * log2f(share);
    }
    return sum;
}

static float classes_present(const column *c, tally side) {
    int32_t present = 0;
    for (int32_t label = 0; label < c->classes; label++) present += side.counts[label] > 0;
    return (float)present;
}

/* Sets the cost of each candidate, up to a constant, and returns the least. */
static double estimate_costs(column *c, int32_t start, int32_t end) {
    double least = INFINITY, class_terms = 0;
    for (int32_t g = start + 1; g < end; g++) {
        const group *moved = &c->groups[g - 1];
        int32_t left = c->left.counts[moved->label], right = c->right.counts[moved->label];
        class_terms += (n_log_n(c, left + moved->rows) - n_log_n(c, left)) +
                       (n_log_n(c, right - moved->rows) - n_log_n(c, right));
        move_left(c, moved);
        double cost = n_log_n(c, c->left.rows) + n_log_n(c, c->right.rows) - class_terms;
        c->groups[g].cost = c->groups[g].label == moved->label ? INFINITY : cost;
        if (c->groups[g].cost < least) least = c->groups[g].cost;
    }
    return least;
}

/* The Fayyad-Irani test of the tallied split, given the whole interval's entropy and classes. */
static bool is_worth_cutting(const column *c, float whole, float present) {
    float rows = (float)(c->left.rows + c->right.rows);
    float left = entropy(c, c->left), right = entropy(c, c->right);
    float gain = whole - ((float)c->left.rows * left + (float)c->right.rows * right) / rows;
    float saved =
        present * whole - classes_present(c, c->left) * left - classes_present(c, c->right) * right;
    float delta = (float)(log2(pow(3, present) - 2) - saved);
    return gain > 1 / rows * (log2f(rows - 1) + delta);
}

/* The group before which the platform's best candidate lies, if that passes the test. */
static int32_t accepted_candidate(column *c, int32_t start, int32_t end) {
    if (c->groups[start].low == c->groups[end - 1].high) return NO_CUT;
    tally_interval(c, start, end);
    if (c->right.rows < LEAST_ROWS_TO_CUT) return NO_CUT;
    float rows = (float)c->right.rows;
    float whole = entropy(c, c->right), present = classes_present(c, c->right);
    /* Twice what float32 can lose in a weighted entropy, plus the running sum's own drift. */
    double doubt = (present + 10) * (whole + 2) * FLT_EPSILON + 128.0 * (end - start) * DBL_EPSILON;
    double contending = estimate_costs(c, start, end) + doubt * rows;
    if (isinf(contending)) return NO_CUT;

    move_all_right(c);
    while (c->groups[end - 1].cost > contending) end--;
    int32_t best = NO_CUT;
    float least = whole;
    bool accepted = false;
    for (int32_t g = start + 1; g < end; g++) {
        move_left(c, &c->groups[g - 1]);
        if (c->groups[g].cost > contending) continue;
        float weighted = (float)c->left.rows / rows * entropy(c, c->left) +
                         (float)c->right.rows / rows * entropy(c, c->right);
        if (weighted < least) {
            least = weighted;
            best = g;
            accepted = is_worth_cutting(c, whole, present);
        }
    }
    return accepted ? best : NO_CUT;
}

/* A candidate among equal values moves to their start, or their end if they open the interval. */
static int32_t between_values(const column *c, int32_t start, int32_t candidate) {
    float value = c->groups[candidate].low;
    if (value == c->groups[start].low) {
        while (c->groups[candidate].low == value) candidate++;
    } else {
        while (c->groups[candidate - 1].high == value) candidate--;
    }
    return candidate;
}

/* Works through the intervals from the left; the marks on the groups stand in for a stack. */
static int32_t find_cuts(column *c, float *cuts_out) {
    int32_t count = 0;
    for (int32_t start = 0; start < c->group_count;) {
        int32_t end = start + 1;
        while (end < c->group_count && !c->groups[end].follows_cut) end++;
        int32_t candidate = accepted_candidate(c, start, end);
        if (candidate != NO_CUT) {
            c->groups[between_values(c, start, candidate)].follows_cut = true;
            continue;
        }
        if (end < c->group_count) {
            cuts_out[count++] = midpoint(c->groups[end - 1].high, c->groups[end].low);
        }
        start = end;
    }
    return count;
}

static int32_t groups_below(const column *c, float value) {
    int32_t low = 0, high = c->group_count;
    while (low < high) {
        int32_t middle = low + (high - low) / 2;
        if (c->groups[middle].low < value) low = middle + 1;
        else high = middle;
    }
    return low;
}

static float entropy_before(column *c, const float *cuts, int32_t cut) {
    tally_interval(c, cut ? groups_below(c, cuts[cut - 1]) : 0, groups_below(c, cuts[cut]));
    return entropy(c, c->right);
}

/* While there are too many, drops the first cut whose left interval has the highest entropy. */
static void prune_cuts(column *c, float *cuts, int32_t *count, int32_t max_cuts, float *entropies) {
    for (int32_t cut = 0; cut < *count; cut++) entropies[cut] = entropy_before(c, cuts, cut);
    while (*count > max_cuts) {
        int32_t worst = 0;
        for (int32_t cut = 1; cut < *count; cut++) {
            if (entropies[cut] > entropies[worst]) worst = cut;
        }
        size_t following = (size_t)(--*count - worst);
        memmove(cuts + worst, cuts + worst + 1, following * sizeof(float));
        memmove(entropies + worst, entropies + worst + 1, following * sizeof(float));
        if (following) entropies[worst] = entropy_before(c, cuts, worst);
    }
}

/* Makes room in the tallies for any class that find_groups has newly met. */
static void widen_tallies(column *c, int32_t classes_before, pp_arena *arena) {
    if (c->classes == classes_before) return;
    c->left.counts = PP_NEW(arena, c->classes, int32_t);
    c->right.counts = PP_NEW(arena, c->classes, int32_t);
}

pp_status pp_mdlp_cuts(const int64_t *sorted_keys, int32_t columns, int32_t rows, int32_t max_cuts,
                       float *cuts_out, int64_t *bounds_out) {
    pp_arena arena = {.failed = false};
    column c = {.groups = PP_NEW(&arena, rows, group), .n_log_n = PP_NEW(&arena, rows + 1, double)};
    float *entropies = PP_NEW(&arena, rows, float);
    if (!arena.failed) memset(c.n_log_n, 0, ((size_t)rows + 1) * sizeof(double));
    bounds_out[0] = 0;
    for (int32_t at = 0; at < columns && !arena.failed; at++, sorted_keys += rows) {
        int32_t present = rows, classes_before = c.classes;
        while (present && sorted_keys[present - 1] == MISSING) present--;
        find_groups(&c, sorted_keys, present);
        widen_tallies(&c, classes_before, &arena);
        if (arena.failed) break;
        float *cuts = cuts_out + bounds_out[at];
        int32_t count = find_cuts(&c, cuts);
        if (count > max_cuts) prune_cuts(&c, cuts, &count, max_cuts, entropies);
        bounds_out[at + 1] = bounds_out[at] + count;
    }
    pp_arena_free(&arena);
    return arena.failed ? PP_NO_MEMORY : PP_OK;
}

static void assign_column(const float *values, int32_t rows, const float *thresholds, int32_t count,
                          int32_t *bins_out) {
    for (int32_t first = 0; first < rows; first += BIN_BLOCK) {
        int32_t size = PP_MIN(rows - first, BIN_BLOCK);
        const float *block = values + first;
        int32_t *bins = bins_out + first;
        memset(bins, 0, (size_t)size * sizeof(int32_t));
        /* A bisection of the whole block in step, so that no load waits for the one before. */
        for (int32_t choices = count + 1; choices > 1; choices -= choices / 2) {
            int32_t half = choices / 2;
            for (int32_t i = 0; i < size; i++) {
                bins[i] += half & -(block[i] >= thresholds[bins[i] + half - 1]);
            }
        }
        for (int32_t i = 0; i < size; i++) bins[i] = isnan(block[i]) ? count + 1 : bins[i];
    }
}

void pp_assign_bins(const float *values, int32_t columns, int32_t rows, const float *thresholds,
                    const int64_t *bounds, int32_t *bins_out) {
    for (int32_t at = 0; at < columns; at++, values += rows, bins_out += rows) {
        int32_t count = (int32_t)(bounds[at + 1] - bounds[at]);
        assign_column(values, rows, thresholds + bounds[at], count, bins_out);
    }
}
