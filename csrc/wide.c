#include "wide.h"

/* Keeps squares out of the slow denormal range, and every side's weight positive. */
static const double LEAST_WEIGHT = 1e-30;

struct pp_sweep {
    double *weights; /* of the node's rows, in one feature's order */
    int32_t *labels;
    double *gains[2]; /* of the test after each row, with NaN on the right and on the left */
    double *class_sums;
};

/* One side of a test. Its purity is squares / weight, and a row joins it in constant time. */
typedef struct {
    double weight, squares, *class_sums;
} side;

static side empty_side(const pp_wide *wide, const pp_sweep *sweep) {
    for (int32_t i = 0; i < wide->group->run_count; i++)
        sweep->class_sums[wide->group->runs[i].label] = 0;
    return (side){0, 0, sweep->class_sums};
}

static inline void join(side *to, int32_t label, double weight) {
    double before = to->class_sums[label], after = before + weight;
    to->class_sums[label] = after;
    to->squares += weight * (before + after);
    to->weight += weight;
}

static const pp_ranked *order_of(const pp_wide *wide, int64_t place) {
    if (wide->group->depth == 0) return wide->root_orders[place];
    return wide->orders + place * wide->root_rows + wide->group->first_ranked;
}

static int64_t count_known(const pp_feature *feature, const pp_ranked *order, int64_t rows) {
    while (feature->kind == PP_NUMBER_OR_MISSING && rows > 0 && order[rows - 1].code == 0) rows--;
    return rows;
}

/* Tries every threshold among the first `count` rows. Any later rows are NaN that goes left. */
static double sweep_thresholds(const pp_wide *wide, const pp_sweep *sweep, const pp_ranked *order,
                               int64_t count, double *gains) {
    int64_t rows = wide->group->rows.rows;
    int64_t first = wide->min_rows - 1 - (rows - count), last = count - 1 - wide->min_rows;
    const double *weights = sweep->weights;
    const int32_t *labels = sweep->labels;
    /* Each side is summed from its own end, so that neither suffers cancellation. */
    side right = empty_side(wide, sweep);
    for (int64_t i = count - 1; i > 0; i--) {
        join(&right, labels[i], weights[i]);
        gains[i - 1] = right.squares / right.weight;
    }
    side left = empty_side(wide, sweep);
    for (int64_t i = count; i < rows; i++) join(&left, labels[i], weights[i]);
    double peak = -1, per_weight = 1 / wide->weight, purity = wide->purity;
    for (int64_t i = 0; i < count - 1; i++) {
        join(&left, labels[i], weights[i]);
        double gain = (left.squares / left.weight + gains[i]) * per_weight - purity;
        static const double caps[] = {-1, 1}; /* a table, since ties defeat branch prediction */
        double cap = caps[(order[i].code != order[i + 1].code) & (i >= first) & (i <= last)];
        gains[i] = gain = PP_MIN(gain, cap);
        peak = PP_MAX(peak, gain);
    }
    if (count > 0) gains[count - 1] = -1;
    return peak;
}

/* Only a category with most of the weight needs a sum over all classes to stay accurate. */
static double right_squares(const pp_wide *wide, const side *left, double overlap) {
    if (left->weight <= wide->weight / 2)
        return wide->purity * wide->weight * wide->weight - 2 * overlap + left->squares;
    double squares = 0;
    for (int32_t i = 0; i < wide->group->run_count; i++) {
        int32_t label = wide->group->runs[i].label;
        double rest = wide->class_weights[label] - left->class_sums[label];
        squares += rest * rest;
    }
    return squares;
}

static double sweep_categories(const pp_wide *wide, const pp_sweep *sweep, const pp_ranked *order) {
    int64_t rows = wide->group->rows.rows;
    double peak = -1, *gains = sweep->gains[0];
    side left = empty_side(wide, sweep);
    for (int64_t start = 0, end = 0; start < rows; start = end) {
        double overlap = 0;
        for (; end < rows && order[end].code == order[start].code; end++) {
            join(&left, sweep->labels[end], sweep->weights[end]);
            overlap += sweep->weights[end] * wide->class_weights[sweep->labels[end]];
            gains[end] = -1;
        }
        if (PP_MIN(end - start, rows - (end - start)) >= wide->min_rows) {
            double right_weight = PP_MAX(wide->weight - left.weight, 1e-12);
            double right = PP_MIN(right_squares(wide, &left, overlap) / right_weight, right_weight);
            gains[end - 1] = (left.squares / left.weight + right) / wide->weight - wide->purity;
            peak = PP_MAX(peak, gains[end - 1]);
        }
        for (int64_t i = start; i < end; i++) left.class_sums[sweep->labels[i]] = 0;
        left.weight = left.squares = 0;
    }
    return peak;
}

static void sweep_feature(void *job, int64_t place, int worker) {
    pp_wide *wide = job;
    const pp_sweep *sweep = &wide->sweeps[worker];
    const pp_feature *feature = &wide->data->features[wide->data->wide[place]];
    const pp_ranked *order = order_of(wide, place);
    const double *weights = wide->weighting->weights, *factors = wide->factors;
    int64_t rows = wide->group->rows.rows, known = count_known(feature, order, rows);
    for (int64_t i = 0; i < rows; i++) {
        int32_t label = sweep->labels[i] = wide->data->word_labels[order[i].row / PP_WORD];
        sweep->weights[i] = weights[order[i].row] * factors[label] + LEAST_WEIGHT;
    }
    double peak = feature->kind == PP_CATEGORY
                      ? sweep_categories(wide, sweep, order)
                      : sweep_thresholds(wide, sweep, order, rows, sweep->gains[0]);
    if (known < rows) {
        double with_missing = sweep_thresholds(wide, sweep, order, known, sweep->gains[1]);
        peak = PP_MAX(peak, with_missing);
    }
    wide->peaks[place] = peak;
}

void pp_wide_search(pp_wide *wide, const pp_group *group) {
    const double *scales = wide->weighting->scales;
    /* The node is scaled to about 1 by a factor that keeps sums of equal weights exact. */
    double base = scales[group->runs[0].label], squares = 0;
    double power_of_two = ldexp(1, -ilogb(group->weight / base));
    wide->group = group;
    wide->weight = 0;
    for (int32_t i = 0; i < group->run_count; i++) {
        int32_t label = group->runs[i].label;
        wide->factors[label] = scales[label] / base * power_of_two;
        double weight = wide->class_weights[label] = group->runs[i].weight * wide->factors[label];
        wide->weight += weight;
        squares += weight * weight;
    }
    wide->purity = squares / (wide->weight * wide->weight);
    int64_t count = wide->data->wide_count;
    pp_team_run(wide->team, sweep_feature, wide, count, 12 * count * group->rows.rows,
                wide->workers);
}

bool pp_wide_choose(pp_wide *wide, int32_t index, double cutoff, pp_split *split) {
    const pp_feature *feature = &wide->data->features[index];
    const pp_ranked *order = order_of(wide, feature->place);
    double *const *gains = wide->sweeps[0].gains;
    int64_t rows = wide->group->rows.rows, known = count_known(feature, order, rows);
    sweep_feature(wide, feature->place, 0);

    int64_t last = 0;
    while (last < known && gains[0][last] < cutoff && (known == rows || gains[1][last] < cutoff))
        last++;
    if (last == known) return false;
    *split = (pp_split){
        .feature = index,
        .code = order[last].code,
        .next_code = last + 1 < known ? (int64_t)order[last + 1].code : -1,
        .saw_missing = known < rows,
        .missing_left = gains[0][last] < cutoff,
        .range = {wide->sides, 1, 1},
        .cell = -1,
    };
    split->gain = gains[split->missing_left][last];
    for (int64_t i = 0; i < rows; i++)
        wide->sides[order[i].row] = feature->kind == PP_CATEGORY ? order[i].code == split->code
                                    : i < known                  ? i <= last
                                                                 : split->missing_left;
    return true;
}

typedef struct {
    pp_wide *wide;
    pp_code_range test;
} partition_job;

static void partition_feature(void *job, int64_t place, int worker) {
    const partition_job *self = job;
    const pp_wide *wide = self->wide;
    pp_code_range test = self->test;
    const pp_ranked *order = order_of(wide, place);
    pp_ranked *left = wide->orders + place * wide->root_rows + wide->group->first_ranked;
    pp_ranked *right = (pp_ranked *)wide->sweeps[worker].weights;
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
    for (int64_t place = 0; place < data->wide_count; place++)
        wide->root_orders[place] = data->features[data->wide[place]].ranked;
    if (wide->root_rows == data->rows) return;

    for (int64_t i = 0; i < root->rows.word_count; i++)
        for (pp_word word = root->rows.words[i]; word.bits; word.bits &= word.bits - 1)
            wide->sides[pp_first_row(word)] = 1;
    pp_ranked *kept = PP_NEW(arena, pp_ranked, data->wide_count * wide->root_rows);
    for (int64_t place = 0; kept && place < data->wide_count; place++) {
        const pp_ranked *all = wide->root_orders[place];
        wide->root_orders[place] = kept;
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
    wide->root_orders = PP_NEW(arena, const pp_ranked *, count);
    wide->orders = PP_NEW(arena, pp_ranked, settings->max_depth > 1 ? count * rows : 0);
    wide->sides = PP_NEW(arena, uint8_t, pp_row_capacity(data));
    wide->peaks = PP_NEW(arena, double, count);
    wide->factors = PP_NEW(arena, double, data->classes);
    wide->class_weights = PP_NEW(arena, double, data->classes);
    wide->sweeps = PP_NEW(arena, pp_sweep, wide->workers);
    for (int worker = 0; wide->sweeps && worker < wide->workers; worker++)
        wide->sweeps[worker] = (pp_sweep){
            .weights = PP_NEW(arena, double, rows),
            .labels = PP_NEW(arena, int32_t, rows),
            .gains = {PP_NEW(arena, double, rows), PP_NEW(arena, double, rows)},
            .class_sums = PP_NEW(arena, double, data->classes),
        };
    if (!arena->failed) order_root(wide, root, arena);
}
