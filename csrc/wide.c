#include "wide_sides.h"

/* A side's gain loses digits as it nears the whole node, so the other side takes over here. */
static const double MOST_OF_NODE = 15.0 / 16;

enum { ROWS_BETWEEN_POLLS = 1 << 16 };

/* ---- Finding a test ---- */

/* Looks for the best gain, or else for the first test whose gain reaches `bar`. */
typedef struct {
    bool wants_first;
    double bar, gain;
    int64_t code; /* the found test's highest on the left, or -1 */
} finder;

INLINE bool reaches(const pp_wide *wide, bool two_classes, const side *own, const finder *best) {
    return spread_of(wide, two_classes, own) >= best->bar * balance_of(wide, own);
}

/* `own` and `rows` may describe either side of the test. */
INLINE void offer(const pp_wide *wide, bool two_classes, const side *own, int64_t rows,
                  int64_t code, finder *best) {
    if (code < 0 || PP_MIN(rows, wide->group->rows.rows - rows) < wide->min_rows ||
        own->weight < wide->least_side * wide->weight ||
        wide->weight - own->weight < wide->least_side * wide->weight ||
        (best->wants_first && best->code >= 0 && best->code < code))
        return;
    best->gain = spread_of(wide, two_classes, own) / balance_of(wide, own);
    best->code = code;
    if (!best->wants_first) best->bar = best->gain;
}

/* The numbers below the commonest code, or those above it, counted from the outer end inwards.
 * Threshold t has the first t of them on its outer side. */
typedef struct {
    const pp_ranked *ranked; /* the lowest */
    int64_t count;
    const pp_ranked *missing; /* NaN, if it goes to the outer side */
    int64_t missing_count;
    int64_t code_inside; /* for those above: the highest code below them, or -1 */
} flank;

INLINE pp_ranked nth(const flank *of, bool above, int64_t n) {
    return of->ranked[above ? of->count - 1 - n : n];
}

/* The highest code on the left of a threshold, or -1 if there is none, or it lies within a code. */
INLINE int64_t code_at(const flank *of, bool above, int64_t t) {
    if (t > 0 && t < of->count && nth(of, above, t - 1).code == nth(of, above, t).code) return -1;
    if (above) return t < of->count ? nth(of, above, t).code : of->code_inside;
    return t > 0 ? (int64_t)nth(of, above, t - 1).code : -1;
}

/* Tries the thresholds after `t` up to `last`, as the side grows inwards (step 1) or outwards (-1).
 * Returns the first at which the side was too heavy to try, or else the one past `last`. */
INLINE int64_t advance(const pp_wide *shared, bool two_classes, flank rows, bool above, int64_t t,
                       int64_t last, int step, side *growing, finder *found) {
    const pp_wide wide = *shared; /* copies, which the compiler can keep in registers */
    double most = wide.weight * MOST_OF_NODE;
    for (;;) {
        side own = *growing;
        finder best = *found;
        int64_t pause = t + step * PP_MIN(step * (last - t), ROWS_BETWEEN_POLLS);
        while (t != pause) {
            join(&wide, two_classes, &own, nth(&rows, above, step > 0 ? t : t - 1).row);
            t += step;
            if (own.weight > most) break;
            if (reaches(&wide, two_classes, &own, &best))
                offer(&wide, two_classes, &own, rows.missing_count + t, code_at(&rows, above, t),
                      &best);
        }
        *growing = own;
        *found = best;
        if (own.weight > most) return t;
        if (t == last || pp_team_interrupted(wide.team)) return last + step;
    }
}

INLINE void try_threshold(const pp_wide *wide, bool two_classes, flank rows, bool above, int64_t t,
                          const side *own, finder *best) {
    if (reaches(wide, two_classes, own, best))
        offer(wide, two_classes, own, rows.missing_count + t, code_at(&rows, above, t), best);
}

INLINE void sweep_flank(const pp_wide *wide, bool two_classes, const pp_order *order, flank rows,
                        bool above, double *sums, finder *best) {
    if (rows.count == 0 && !(above && rows.missing_count)) return;
    side outer = {.class_sums = sums};
    for (int64_t i = 0; i < rows.missing_count; i++)
        join(wide, two_classes, &outer, rows.missing[i].row);
    int64_t heavy = 0;
    if (outer.weight <= wide->weight * MOST_OF_NODE) {
        if (rows.missing_count) try_threshold(wide, two_classes, rows, above, 0, &outer, best);
        heavy = advance(wide, two_classes, rows, above, 0, rows.count, 1, &outer, best);
    }
    if (heavy <= rows.count) {
        for (int64_t n = heavy; n < rows.count && !pp_interrupted_at(wide->team, n); n++)
            join(wide, two_classes, &outer, nth(&rows, above, n).row);
        side inner = opposite(wide, two_classes, outer, sums + 2 * wide->data->classes);
        try_threshold(wide, two_classes, rows, above, rows.count, &inner, best);
        advance(wide, two_classes, rows, above, rows.count, heavy, -1, &inner, best);
    }
    if (!two_classes) clear(wide, order, sums);
}

/* Fills best[0] for the tests that send NaN right and best[1] for those that send it left. */
INLINE void sweep_thresholds(const pp_wide *wide, bool two_classes, const pp_order *order,
                             double *sums, finder best[2]) {
    const pp_feature *feature = &wide->data->features[order->feature];
    const pp_ranked *ranked = order->ranked;
    int64_t known = pp_rank_of(feature, ranked, order->count, feature->codes);
    int64_t below = pp_rank_of(feature, ranked, known, feature->commonest);
    int64_t inside = order->count < wide->group->rows.rows ? (int64_t)feature->commonest
                     : below > 0                           ? (int64_t)ranked[below - 1].code
                                                           : -1;
    for (int missing_left = 0; missing_left <= (known < order->count); missing_left++) {
        flank low = {ranked, below, ranked + known, 0, -1};
        flank high = {ranked + below, known - below, ranked + known, 0, inside};
        *(missing_left ? &low.missing_count : &high.missing_count) = order->count - known;
        sweep_flank(wide, two_classes, order, low, false, sums, &best[missing_left]);
        sweep_flank(wide, two_classes, order, high, true, sums, &best[missing_left]);
    }
}

INLINE void try_side(const pp_wide *wide, bool two_classes, side own, int64_t rows, int64_t code,
                     double *sums, finder *best) {
    if (own.weight > wide->weight * MOST_OF_NODE)
        own = opposite(wide, two_classes, own, sums + 2 * wide->data->classes);
    if (reaches(wide, two_classes, &own, best)) offer(wide, two_classes, &own, rows, code, best);
}

/* The commonest category is judged by all the others. */
INLINE void sweep_categories(const pp_wide *wide, bool two_classes, const pp_order *order,
                             double *sums, finder *best) {
    const pp_ranked *ranked = order->ranked;
    side others = {.class_sums = sums + wide->data->classes};
    for (int64_t start = 0, end = 0; start < order->count; start = end) {
        side own = {.class_sums = sums};
        for (; end < order->count && ranked[end].code == ranked[start].code; end++) {
            if (pp_interrupted_at(wide->team, end)) return;
            join(wide, two_classes, &own, ranked[end].row);
        }
        try_side(wide, two_classes, own, end - start, ranked[start].code, sums, best);
        if (two_classes) others.weight += own.weight, others.overlap += own.overlap;
        for (int64_t i = start; !two_classes && i < end; i++) {
            int32_t label = label_of(wide, ranked[i].row);
            add_weight(wide, false, &others, label, sums[label]);
            sums[label] = 0;
        }
    }
    int64_t commonest = wide->data->features[order->feature].commonest;
    try_side(wide, two_classes, others, order->count, commonest, sums, best);
    if (!two_classes) clear(wide, order, others.class_sums);
}

static void sweep(const pp_wide *wide, const pp_order *order, int worker, finder best[2]) {
    double *sums = wide->workspaces[worker].class_sums;
    assert(order->count > 0 && order->count <= wide->group->rows.rows);
    assert(sums[label_of(wide, order->ranked->row)] == 0);
    bool two_classes = wide->group->class_count == 2;
    bool categorical = wide->data->features[order->feature].kind == PP_CATEGORY;
    if (categorical && two_classes) sweep_categories(wide, true, order, sums, best);
    else if (categorical) sweep_categories(wide, false, order, sums, best);
    else if (two_classes) sweep_thresholds(wide, true, order, sums, best);
    else sweep_thresholds(wide, false, order, sums, best);
}

/* ---- A node ---- */

/* A test that another feature already beats is of no interest, however the threads divide them. */
static void find_peaks(void *job, int64_t task, int worker) {
    const pp_wide *wide = job;
    double leading = wide->workspaces[worker].leading;
    int64_t per_task = pp_orders_per_task(wide->orders);
    for (int64_t i = task * per_task; i < PP_MIN((task + 1) * per_task, wide->orders->count); i++) {
        finder start = {.bar = leading - 2 * PP_TIE, .gain = -1, .code = -1};
        finder best[2] = {start, start};
        sweep(wide, &wide->orders->items[i], worker, best);
        wide->peaks[i] = PP_MAX(best[0].gain, best[1].gain);
        leading = PP_MAX(leading, wide->peaks[i]);
    }
    wide->workspaces[worker].leading = leading;
}

void pp_wide_enter(pp_wide *wide, const pp_group *group) {
    wide->group = group;
    const pp_class_part *parts = wide->group->parts, *end = parts + wide->group->class_count;
    const double *scales = wide->weighting->scales;
    /* The node is scaled to about 1 by a factor that keeps sums of equal weights exact. */
    double base = scales[parts->label], power_of_two = ldexp(1, -ilogb(wide->group->weight / base));
    wide->weight = wide->purity = 0;
    for (const pp_class_part *part = parts; part < end; part++) {
        double factor = wide->classes[part->label].factor =
            scales[part->label] / base * power_of_two;
        wide->weight += part->weight * factor;
    }
    for (const pp_class_part *part = parts; part < end; part++) {
        double share = part->weight * wide->classes[part->label].factor / wide->weight;
        wide->classes[part->label].pull = share;
        wide->purity += share * share;
    }
    if (end - parts == 2) {
        double first_share = wide->classes[parts[0].label].pull;
        wide->classes[parts[0].label].pull = wide->classes[parts[1].label].pull;
        wide->classes[parts[1].label].pull = -first_share;
    }
}

double pp_wide_gain(pp_wide *wide, const pp_order *order, int64_t low, int64_t high) {
    int64_t commonest = wide->data->features[order->feature].commonest, rows = 0;
    bool two_classes = wide->group->class_count == 2;
    bool unlisted_go_left = low <= commonest && commonest <= high;
    double *sums = wide->workspaces->class_sums;
    side listed = {.class_sums = sums};
    for (const pp_ranked *own = order->ranked; own < order->ranked + order->count; own++)
        if ((low <= own->code && own->code <= high) != unlisted_go_left)
            join(wide, two_classes, &listed, own->row), rows++;
    finder found = {.bar = -1, .gain = -1};
    try_side(wide, two_classes, listed, rows, high, sums, &found);
    clear(wide, order, sums);
    return found.gain;
}

double pp_wide_search(pp_wide *wide, const pp_group *group, const pp_orders *orders,
                      double leading) {
    int workers = wide->orderer.workers;
    wide->orders = orders;
    pp_wide_enter(wide, group);
    for (int worker = 0; worker < workers; worker++) wide->workspaces[worker].leading = leading;
    pp_team_run(wide->team, find_peaks, wide,
                pp_pieces(wide->orders->count, pp_orders_per_task(wide->orders)),
                6 * wide->orders->listed + 60 * wide->orders->count, workers);
    for (int worker = 0; worker < workers; worker++)
        leading = PP_MAX(leading, wide->workspaces[worker].leading);
    return leading;
}

static bool choose_in(pp_wide *wide, const pp_order *order, double cutoff, pp_split *split) {
    finder start = {.wants_first = true, .bar = cutoff, .code = -1}, first[2] = {start, start};
    sweep(wide, order, 0, first);
    bool missing_left = first[1].code >= 0 && (first[0].code < 0 || first[1].code < first[0].code);
    int64_t code = first[missing_left].code;
    if (code < 0 || wide->team->interrupted) return false;

    const pp_feature *feature = &wide->data->features[order->feature];
    int64_t known = pp_rank_of(feature, order->ranked, order->count, feature->codes);
    int64_t next = pp_rank_of(feature, order->ranked, known, code + 1);
    int64_t next_code = next < known ? (int64_t)order->ranked[next].code : -1;
    if (order->count < wide->group->rows.rows && code < feature->commonest &&
        (next_code < 0 || next_code > feature->commonest))
        next_code = feature->commonest;
    bool saw_missing = known < order->count;
    int64_t low = feature->kind == PP_CATEGORY ? code : saw_missing && !missing_left;
    *split = (pp_split){
        .feature = order->feature,
        .gain = first[missing_left].gain,
        .code = code,
        .next_code = next_code,
        .saw_missing = saw_missing,
        .missing_left = missing_left,
        .range = pp_mark_codes(&wide->orderer, wide->group, order, low, code),
        .cell = -1,
    };
    return true;
}

bool pp_wide_choose(pp_wide *wide, int64_t before, double cutoff, pp_split *split) {
    const pp_order *orders = wide->orders->items;
    int64_t first = before;
    for (int64_t i = 0; i < wide->orders->count; i++)
        if (wide->peaks[i] >= cutoff && orders[i].feature < first &&
            choose_in(wide, &orders[i], cutoff, split))
            first = orders[i].feature;
    return first < before;
}

void pp_wide_init(pp_wide *wide, const pp_dataset *data, const pp_group *root,
                  const pp_weighting *weighting, const pp_settings *settings, pp_team *team,
                  pp_arena *arena) {
    *wide = (pp_wide){
        .data = data,
        .weighting = weighting,
        .team = team,
        .min_rows = settings->min_samples_leaf,
    };
    pp_orderer_init(&wide->orderer, data, root, settings->max_depth, team, arena);
    if (data->wide_count == 0) return;
    wide->peaks = PP_NEW(arena, data->wide_count, double);
    wide->classes = PP_NEW(arena, data->classes, pp_wide_class);
    wide->workspaces = PP_NEW(arena, wide->orderer.workers, pp_wide_workspace);
    for (int worker = 0; wide->workspaces && worker < wide->orderer.workers; worker++) {
        double *sums = wide->workspaces[worker].class_sums =
            PP_NEW(arena, 3 * data->classes, double);
        if (sums) memset(sums, 0, 2 * (size_t)data->classes * sizeof *sums);
    }
}
