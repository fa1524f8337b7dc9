#include "wide.h"

/* Keeps squares out of the slow denormal range, and every side's weight positive. */
static const double LEAST_WEIGHT = 1e-30;
/* A side's gain loses digits as it nears the whole node, so the other side takes over here. */
static const double MOST_OF_NODE = 15.0 / 16;

enum { ROWS_BETWEEN_POLLS = 1 << 16 };

#define INLINE static inline __attribute__((always_inline))

/* One side of a test, which a row joins in constant time. With L[c] of its weight L in class c,
 * the gain (see kernels/gains.h) needs the sum over c of (L[c] - p[c] L)^2. */
typedef struct {
    double weight;
    double squares; /* the sum of L[c]^2 */
    double overlap; /* the sum of L[c] p[c]; with two classes, L[0] - p[0] L instead */
    double *class_sums;
} side;

/* Looks for the best gain, or else for the first test whose gain reaches `bar`. */
typedef struct {
    bool wants_first;
    double bar, gain;
    int64_t last_left; /* the found test's last row on the left, or -1 */
} finder;

static side empty_side(const pp_wide *wide, double *class_sums) {
    for (int32_t i = 0; i < wide->group->run_count; i++) class_sums[wide->group->runs[i].label] = 0;
    return (side){.class_sums = class_sums};
}

INLINE void join(const pp_wide *wide, bool two_classes, side *to, uint32_t row) {
    int32_t label = wide->data->word_labels[row / PP_WORD];
    double weight = wide->weighting->weights[row] * wide->classes[label].factor + LEAST_WEIGHT;
    to->weight += weight;
    to->overlap += weight * wide->classes[label].pull;
    if (two_classes) return;
    double before = to->class_sums[label], after = before + weight;
    to->class_sums[label] = after;
    to->squares += weight * (before + after);
}

INLINE double spread_of(const pp_wide *wide, bool two_classes, const side *of) {
    if (two_classes) return 2 * of->overlap * of->overlap;
    return of->squares + of->weight * (of->weight * wide->purity - 2 * of->overlap);
}

INLINE double balance_of(const pp_wide *wide, const side *of) {
    return of->weight * (wide->weight - of->weight);
}

INLINE void offer(const pp_wide *wide, finder *best, double gain, int64_t last_left,
                  int64_t rows_on_a_side, double its_weight) {
    if (PP_MIN(its_weight, wide->weight - its_weight) < wide->least_side * wide->weight ||
        PP_MIN(rows_on_a_side, wide->group->rows.rows - rows_on_a_side) < wide->min_rows ||
        (best->wants_first && best->last_left >= 0 && best->last_left < last_left))
        return;
    best->gain = gain;
    best->last_left = last_left;
    if (!best->wants_first) best->bar = gain;
}

/* Adds rows to a side from `row` towards `end`, trying the threshold past each. Returns `end`, or
 * the row past which the side became too heavy to try. `extra` rows were on the side already. */
INLINE int64_t advance(const pp_wide *shared, bool two_classes, const pp_ranked *order, int64_t row,
                       int64_t end, int step, int64_t extra, side *growing, finder *found) {
    const pp_wide wide = *shared; /* copies, which the compiler can keep in registers */
    double most = wide.weight * MOST_OF_NODE;
    for (;;) {
        side own = *growing;
        finder best = *found;
        int64_t pause = row + step * PP_MIN(step * (end - row), ROWS_BETWEEN_POLLS);
        for (; row != pause; row += step) {
            join(&wide, two_classes, &own, order[row].row);
            if (own.weight > most) break;
            double spread = spread_of(&wide, two_classes, &own), balance = balance_of(&wide, &own);
            if (spread >= best.bar * balance && order[row].code != order[row + step].code)
                offer(&wide, &best, spread / balance, row - (step < 0), extra + step * row,
                      own.weight);
        }
        *growing = own;
        *found = best;
        if (row != pause || row == end || pp_team_interrupted(wide.team)) return row;
    }
}

static int64_t first_from(const pp_ranked *order, int64_t count, int64_t code) {
    int64_t low = 0;
    for (int64_t high = count; low < high;) {
        int64_t middle = (low + high) / 2;
        if (order[middle].code < code) low = middle + 1;
        else high = middle;
    }
    return low;
}

/* Tries every threshold among the first `count` rows; any later ones are NaN that goes left.
 * The sweeps start at the two ends and stop at the commonest value, whose rows are never read. */
INLINE void sweep_thresholds(const pp_wide *wide, bool two_classes, const pp_feature *feature,
                             const pp_ranked *order, int64_t known, int64_t count, double *sums,
                             finder *best) {
    if (known == 0) return;
    int64_t rows = wide->group->rows.rows;
    int64_t common = PP_MIN(first_from(order, known, feature->commonest), known - 1);
    int64_t common_last = PP_MAX(first_from(order, known, feature->commonest + 1) - 1, common);
    side left = empty_side(wide, sums), right = empty_side(wide, sums + wide->data->classes);
    for (int64_t row = count; row < rows; row++) join(wide, two_classes, &left, order[row].row);

    int64_t left_extra = rows - count + 1;
    int64_t left_stop = advance(wide, two_classes, order, 0, common, 1, left_extra, &left, best);
    int64_t right_end = left_stop < common ? left_stop : common_last;
    int64_t right_stop =
        advance(wide, two_classes, order, count - 1, right_end, -1, count, &right, best);
    if (left_stop == common && right_stop > right_end)
        advance(wide, two_classes, order, common, right_stop, 1, left_extra, &left, best);
}

/* A category with most of the weight, of which there is at most one, is judged by the rest. */
static void sweep_categories(const pp_wide *wide, bool two_classes, const pp_ranked *order,
                             double *sums, finder *best) {
    int64_t rows = wide->group->rows.rows;
    side own = empty_side(wide, sums);
    for (int64_t start = 0, end = 0; start < rows; start = end) {
        for (; end < rows && order[end].code == order[start].code; end++) {
            if (pp_interrupted_at(wide->team, end)) return;
            join(wide, two_classes, &own, order[end].row);
        }
        if (own.weight > wide->weight * MOST_OF_NODE) {
            own = empty_side(wide, sums + wide->data->classes);
            for (int64_t row = 0; row < rows; row++)
                if (row < start || row >= end) join(wide, two_classes, &own, order[row].row);
        }
        double spread = spread_of(wide, two_classes, &own), balance = balance_of(wide, &own);
        if (spread >= best->bar * balance && balance > 0)
            offer(wide, best, spread / balance, end - 1, end - start, own.weight);
        for (int64_t row = start; row < end; row++)
            sums[wide->data->word_labels[order[row].row / PP_WORD]] = 0;
        own = (side){.class_sums = sums};
    }
}

/* Among the wide features. */
static int64_t position_of(const pp_wide *wide, const pp_feature *feature) {
    return feature->place - wide->data->layer_count * PP_LANES;
}

static const pp_ranked *order_of(const pp_wide *wide, int64_t position) {
    if (wide->group->depth == 0) return wide->root_orders[position];
    return wide->orders + position * wide->root_rows + wide->group->first_ranked;
}

/* Fills best[0] for the tests that send NaN right and best[1] for those that send it left.
 * Returns how many of the node's rows are not NaN. */
static int64_t sweep(const pp_wide *wide, const pp_feature *feature, int worker, finder best[2]) {
    const pp_ranked *order = order_of(wide, position_of(wide, feature));
    double *sums = wide->workspaces[worker].class_sums;
    bool two_classes = wide->group->run_count == 2;
    int64_t rows = wide->group->rows.rows, known = rows;
    if (feature->kind == PP_CATEGORY) {
        sweep_categories(wide, two_classes, order, sums, best);
        return rows;
    }
    while (feature->kind == PP_NUMBER_OR_MISSING && known > 0 && order[known - 1].code == 0)
        known--;
    for (int missing_left = 0; missing_left <= (known < rows); missing_left++) {
        int64_t count = missing_left ? known : rows;
        finder *own = &best[missing_left];
        if (two_classes) sweep_thresholds(wide, true, feature, order, known, count, sums, own);
        else sweep_thresholds(wide, false, feature, order, known, count, sums, own);
    }
    return known;
}

/* A test that an earlier feature already beats is of no interest, however the threads divide them.
 */
static void find_peak(void *job, int64_t position, int worker) {
    pp_wide *wide = job;
    double *leading = &wide->workspaces[worker].leading;
    finder start = {.bar = *leading - 2 * PP_TIE, .gain = -1, .last_left = -1};
    finder best[2] = {start, start};
    int32_t feature = wide->data->wide[position];
    if (!wide->tried || wide->tried[feature])
        sweep(wide, &wide->data->features[feature], worker, best);
    wide->peaks[position] = PP_MAX(best[0].gain, best[1].gain);
    *leading = PP_MAX(*leading, wide->peaks[position]);
}

static void describe_classes(pp_wide *wide) {
    const pp_run *runs = wide->group->runs, *end = runs + wide->group->run_count;
    const double *scales = wide->weighting->scales;
    /* The node is scaled to about 1 by a factor that keeps sums of equal weights exact. */
    double base = scales[runs->label], power_of_two = ldexp(1, -ilogb(wide->group->weight / base));
    wide->weight = wide->purity = 0;
    for (const pp_run *run = runs; run < end; run++) {
        double factor = wide->classes[run->label].factor = scales[run->label] / base * power_of_two;
        wide->weight += run->weight * factor;
    }
    for (const pp_run *run = runs; run < end; run++) {
        double share = run->weight * wide->classes[run->label].factor / wide->weight;
        wide->classes[run->label].pull = share;
        wide->purity += share * share;
    }
    if (end - runs == 2) {
        double first_share = wide->classes[runs[0].label].pull;
        wide->classes[runs[0].label].pull = wide->classes[runs[1].label].pull;
        wide->classes[runs[1].label].pull = -first_share;
    }
}

double pp_wide_search(pp_wide *wide, const pp_group *group, double leading, double *peaks_out) {
    wide->peaks = peaks_out;
    int64_t count = wide->data->wide_count;
    wide->group = group;
    describe_classes(wide);
    for (int worker = 0; worker < wide->workers; worker++)
        wide->workspaces[worker].leading = leading;
    pp_team_run(wide->team, find_peak, wide, count, 6 * count * group->rows.rows, wide->workers);
    for (int worker = 0; worker < wide->workers; worker++)
        leading = PP_MAX(leading, wide->workspaces[worker].leading);
    return leading;
}

bool pp_wide_choose(pp_wide *wide, int32_t index, double cutoff, pp_split *split) {
    const pp_feature *feature = &wide->data->features[index];
    const pp_ranked *order = order_of(wide, position_of(wide, feature));
    finder start = {.wants_first = true, .bar = cutoff, .last_left = -1}, first[2] = {start, start};
    int64_t rows = wide->group->rows.rows, known = sweep(wide, feature, 0, first);
    bool missing_left = first[1].last_left >= 0 &&
                        (first[0].last_left < 0 || first[1].last_left < first[0].last_left);
    int64_t last = first[missing_left].last_left;
    if (last < 0 || wide->team->interrupted) return false;
    *split = (pp_split){
        .feature = index,
        .gain = first[missing_left].gain,
        .code = order[last].code,
        .next_code = last + 1 < known ? (int64_t)order[last + 1].code : -1,
        .saw_missing = known < rows,
        .missing_left = missing_left,
        .range = {wide->sides, 1, 1},
        .cell = -1,
    };
    int64_t first_left = feature->kind == PP_CATEGORY ? first_from(order, rows, split->code) : 0;
    for (int64_t i = 0; i < rows; i++)
        wide->sides[order[i].row] = i < known ? i >= first_left && i <= last : missing_left;
    return true;
}

void pp_wide_codes(pp_wide *wide, const pp_group *group, int32_t feature, const uint32_t *rows,
                   uint32_t *codes_out) {
    wide->group = group;
    const pp_ranked *order = order_of(wide, position_of(wide, &wide->data->features[feature]));
    for (int64_t i = 0; i < group->rows.rows; i++) wide->code_of_row[order[i].row] = order[i].code;
    for (int64_t i = 0; i < group->rows.rows; i++) codes_out[i] = wide->code_of_row[rows[i]];
}

typedef struct {
    pp_wide *wide;
    pp_code_range test;
} partition_job;

static void partition_feature(void *job, int64_t position, int worker) {
    const partition_job *self = job;
    const pp_wide *wide = self->wide;
    pp_code_range test = self->test;
    const pp_ranked *order = order_of(wide, position);
    pp_ranked *left = wide->orders + position * wide->root_rows + wide->group->first_ranked;
    pp_ranked *right = wide->workspaces[worker].right_rows;
    int64_t rows = wide->group->rows.rows, left_rows = 0;
    for (int64_t i = 0; i < rows; i++) {
        pp_ranked ranked = order[i];
        left[left_rows] = right[i - left_rows] = ranked;
        left_rows += (uint8_t)(test.column[ranked.row] - test.low) <= test.high - test.low;
    }
    memcpy(left + left_rows, right, (size_t)(rows - left_rows) * sizeof *right);
}

void pp_wide_partition(pp_wide *wide, const pp_group *group, pp_code_range test) {
    int64_t count = wide->data->wide_count;
    partition_job job = {wide, test};
    wide->group = group;
    pp_team_run(wide->team, partition_feature, &job, count, 3 * count * group->rows.rows,
                wide->workers);
}

/* The data set's orders serve as they are, unless the booster leaves some rows out. */
static void order_root(pp_wide *wide, const pp_group *root, pp_arena *arena) {
    const pp_dataset *data = wide->data;
    memset(wide->sides, 0, (size_t)pp_row_capacity(data));
    for (int64_t position = 0; position < data->wide_count; position++)
        wide->root_orders[position] = data->features[data->wide[position]].ranked;
    if (wide->root_rows == data->rows) return;

    for (int64_t i = 0; i < root->rows.word_count; i++)
        for (pp_word word = root->rows.words[i]; word.bits; word.bits &= word.bits - 1)
            wide->sides[pp_first_row(word)] = 1;
    pp_ranked *kept = PP_NEW(arena, data->wide_count * wide->root_rows, pp_ranked);
    for (int64_t position = 0; kept && position < data->wide_count; position++) {
        const pp_ranked *all = wide->root_orders[position];
        wide->root_orders[position] = kept;
        for (int64_t i = 0; i < data->rows; i++)
            if (wide->sides[all[i].row]) *kept++ = all[i];
    }
}

void pp_wide_init(pp_wide *wide, const pp_dataset *data, const pp_group *root,
                  const pp_weighting *weighting, const pp_settings *settings, pp_team *team,
                  pp_arena *arena) {
    int64_t count = data->wide_count, rows = root->rows.rows;
    *wide = (pp_wide){
        .data = data,
        .weighting = weighting,
        .team = team,
        .min_rows = settings->min_samples_leaf,
        .root_rows = rows,
        .workers = (int)PP_MIN(pp_thread_limit(team->control), count),
    };
    if (count == 0) return;
    wide->root_orders = PP_NEW(arena, count, const pp_ranked *);
    wide->orders = PP_NEW(arena, settings->max_depth > 1 ? count * rows : 0, pp_ranked);
    wide->sides = PP_NEW(arena, pp_row_capacity(data), uint8_t);
    if (settings->random_tests || settings->max_features)
        wide->code_of_row = PP_NEW(arena, pp_row_capacity(data), uint32_t);
    wide->classes = PP_NEW(arena, data->classes, pp_wide_class);
    wide->workspaces = PP_NEW(arena, wide->workers, pp_wide_workspace);
    for (int worker = 0; wide->workspaces && worker < wide->workers; worker++)
        wide->workspaces[worker] = (pp_wide_workspace){
            .class_sums = PP_NEW(arena, 2 * data->classes, double),
            .right_rows = PP_NEW(arena, settings->max_depth > 1 ? rows : 0, pp_ranked),
        };
    if (!arena->failed) order_root(wide, root, arena);
}
