#include "search.h"

#include "narrow.h"

/* A class with less of a node's weight than this cannot change any bit of a gain that matters. */
static const double NEGLIGIBLE_SHARE = 1e-20;

/* Equal gains that were summed in different orders differ by less than this. */
static const double ROUNDING = 1e-14;

/* Peeling pays if a node tries at most one feature in this many. */
enum { PEELS_BELOW = 8 };

void pp_search_init(pp_search *search, pp_tally *tally, const pp_group *root,
                    const pp_weighting *weighting, const pp_settings *settings, pp_arena *arena) {
    const pp_dataset *data = tally->data;
    search->data = data;
    search->kernels = tally->kernels;
    search->weighting = weighting;
    search->settings = settings;
    search->tally = tally;
    int64_t paired_slots = data->routes * PP_MIN(pp_round_up(data->rows, PP_TILE), PP_MOST_PAIRED);
    int64_t cells = PP_MAX(data->slots, paired_slots) * PP_LANES;
    if (pp_is_randomised(data, settings)) {
        pp_dealer_init(&search->dealer, tally, &search->wide.orderer, weighting->weights, settings,
                       arena);
        if (settings->random_tests) cells = search->dealer.cells + data->wide_count;
        else search->tried = PP_NEW(arena, data->source.features, bool);
    }
    search->gains = PP_NEW(arena, cells, double);
    pp_narrow_init(search, arena);
    search->mixture = (pp_mixture){
        .histograms = PP_NEW(arena, data->classes, const double *),
        .factors = PP_NEW(arena, data->classes, double),
        .shares = PP_NEW(arena, data->classes, double),
    };
    if (settings->min_samples_leaf > 1 && !settings->random_tests) {
        search->ones = PP_NEW(arena, pp_row_capacity(data), double);
        search->row_counts = PP_NEW(arena, pp_histogram_cells(data), double);
        for (int64_t row = 0; search->ones && row < pp_row_capacity(data); row++)
            search->ones[row] = 1;
    }

    search->small.ones = search->ones;
    pp_wide_init(&search->wide, data, root, weighting, settings, tally->team, arena);
    if (search->tried)
        search->drawn.items =
            PP_NEW(arena, PP_MIN(search->dealer.wanted, data->wide_count), pp_order);
    search->wide.orderer.may_peel =
        PEELS_BELOW * pp_tried_features(data, settings) <= data->source.features;
}

static void describe_classes(pp_search *search) {
    const pp_group *group = search->group;
    pp_mixture *mixture = &search->mixture;
    const double *scales = search->weighting->scales;
    double per_weight = 1 / group->weight, purity = 0;
    for (int32_t i = 0; i < group->class_count; i++) {
        const pp_class_part *part = &group->parts[i];
        double factor = scales[part->label] * per_weight;
        if (part->weight * factor <= NEGLIGIBLE_SHARE) factor = 0;
        double share = part->weight * factor;
        mixture->histograms[i] = group->method == PP_BY_DRAWS
                                     ? search->dealer.sums + i * search->dealer.cells
                                     : part->histogram;
        assert(group->method == PP_BY_PAIRS || mixture->histograms[i]);
        mixture->factors[i] = factor;
        mixture->shares[i] = share;
        purity += share * share;
    }
    mixture->classes = group->class_count;
    mixture->impurity = 1 - purity;
    mixture->least_side = search->wide.least_side = search->least_leaf_weight * per_weight - PP_TIE;
    mixture->fewest_rows = (double)search->settings->min_samples_leaf;
    mixture->most_rows = (double)group->rows.rows - mixture->fewest_rows;
}

/* A test that gains nothing may still open the way for the next one, as in XOR. */
static bool is_worth_it(const pp_search *search, double gain) {
    return gain > PP_TIE || search->group->depth + 1 < search->settings->max_depth;
}

static double cutoff_of(double best) { return best <= PP_TIE ? -PP_TIE : best - PP_TIE; }

static bool search_once(pp_search *search, pp_split *split, double *best_out) {
    const pp_dataset *data = search->data;
    const pp_group *group = search->group;
    double best = pp_best_narrow_gain(search);
    if (data->wide_count)
        best = pp_wide_search(
            &search->wide, group,
            search->tried ? &search->drawn : pp_orders_of(&search->wide.orderer, group), best);
    if (search->tally->team->interrupted) return false;

    *best_out = best;

    if (!is_worth_it(search, best)) return false;
    double cutoff = cutoff_of(best);
    bool found = pp_choose_first_narrow(search, cutoff, split);
    int64_t before = found ? split->feature : data->source.features;
    return (data->wide_count && pp_wide_choose(&search->wide, before, cutoff, split)) || found;
}

static bool leaves_enough_rows(const pp_search *search, pp_code_range test) {
    const pp_rows *rows = &search->group->rows;
    int64_t least = search->settings->min_samples_leaf, left = 0, right = 0;
    for (int64_t i = 0; i < rows->word_count && PP_MIN(left, right) < least; i++) {
        uint64_t passing;
        search->kernels->match(test, &rows->words[i], 1, &passing);
        left += __builtin_popcountll(passing);
        right += __builtin_popcountll(rows->words[i].bits ^ passing);
    }
    return PP_MIN(left, right) >= least;
}

static void draw_features(pp_search *search) {
    pp_deal(&search->dealer, search->group);
    memset(search->tried, 0, (size_t)search->data->source.features * sizeof *search->tried);
    pp_orders *drawn = &search->drawn;
    drawn->count = drawn->listed = 0;
    for (int64_t i = 0; i < search->dealer.count; i++) {
        const pp_drawn *test = &search->dealer.tests[i];
        search->tried[test->feature] = true;
        if (!test->order) continue;
        drawn->items[drawn->count++] = *test->order;
        drawn->listed += test->order->count;
    }
}

/* Counting every test's rows would cost more than checking those that come into question. */
static bool is_allowed(pp_search *search, const pp_drawn *test) {
    if (search->settings->min_samples_leaf == 1 ||
        leaves_enough_rows(search, pp_range_of(&search->dealer, test)))
        return true;
    search->gains[test->cell] = -1;
    return false;
}

static bool search_random_tests(pp_search *search, pp_split *split) {
    pp_dealer *dealer = &search->dealer;
    pp_deal(dealer, search->group);
    if (search->tally->team->interrupted || dealer->count == 0) return false;
    describe_classes(search);
    double *gains = search->gains;
    search->kernels->scan_cells(&search->mixture, 0, dealer->used_cells, gains);
    const pp_drawn *end = dealer->tests + dealer->count, *best;
    if (search->data->wide_count) {
        pp_wide_enter(&search->wide, search->group);
        for (const pp_drawn *test = dealer->tests; test < end; test++)
            if (test->order)
                gains[test->cell] = pp_wide_gain(&search->wide, test->order, test->low, test->high);
    }

    do {
        double most = -1;
        best = NULL;
        for (const pp_drawn *test = dealer->tests; test < end; test++)
            if (gains[test->cell] > most) most = gains[test->cell], best = test;
        if (!best || !is_worth_it(search, most)) return false;
    } while (!is_allowed(search, best));
    double cutoff = cutoff_of(gains[best->cell]);
    const pp_drawn *first = dealer->tests;
    while (first != best && !(gains[first->cell] >= cutoff && is_allowed(search, first))) first++;

    *split = (pp_split){
        .feature = first->feature,
        .gain = gains[first->cell],
        .code = first->high,
        .next_code = first->high < first->highest ? (int64_t)first->high + 1 : -1,
        .saw_missing = first->saw_missing,
        .missing_left = first->low == 0,
        .range = pp_range_of(dealer, first),
        .sums = first->order ? NULL : search->mixture.histograms,
        .cell = first->cell,
    };
    return true;
}

bool pp_find_split(pp_search *search, const pp_group *group, pp_split *split) {
    search->group = group;
    if (search->settings->random_tests) return search_random_tests(search, split);
    if (search->tried) draw_features(search);
    describe_classes(search);
    double best;
    /* Counting every test's rows costs more than the search, and in a large node the very best
     * test nearly always leaves enough. Then the minimum could not have changed the choice. */
    if (search->ones && group->method != PP_BY_PAIRS &&
        group->rows.rows / 8 >= search->settings->min_samples_leaf) {
        search->mixture.row_counts = NULL;
        if (!search_once(search, split, &best)) return false;
        if (split->gain >= best - ROUNDING && leaves_enough_rows(search, split->range)) return true;
    }
    search->mixture.row_counts = search->row_counts;
    return search_once(search, split, &best);
}
