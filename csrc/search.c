#include "search.h"

enum { TASK_SLOTS = 512 };

/* A class with less of a node's weight than this cannot change any bit of a gain that matters. */
static const double NEGLIGIBLE_SHARE = 1e-20;

/* Equal gains that were summed in different orders differ by less than this. */
static const double ROUNDING = 1e-14;

static void list_places(pp_search *search, pp_arena *arena) {
    const pp_dataset *data = search->data;
    search->peak_slots = data->layer_count;
    search->peaks = PP_NEW(arena, search->peak_slots * PP_LANES, double);
    search->features_by_place = PP_NEW(arena, search->peak_slots * PP_LANES, double);
    if (arena->failed) return;
    for (int64_t place = 0; place < search->peak_slots * PP_LANES; place++)
        search->peaks[place] = search->features_by_place[place] = -1;
    for (int32_t index = 0; index < data->source.features; index++)
        if (pp_is_narrow(&data->features[index]))
            search->features_by_place[data->features[index].place] = index;
}

void pp_search_init(pp_search *search, pp_tally *tally, const pp_group *root,
                    const pp_weighting *weighting, const pp_settings *settings, pp_arena *arena) {
    const pp_dataset *data = tally->data;
    search->data = data;
    search->kernels = tally->kernels;
    search->weighting = weighting;
    search->settings = settings;
    search->tally = tally;
    search->layers_per_task = 1 + TASK_SLOTS * data->layer_count / (data->slots + 1);
    int64_t paired_slots = data->sides * PP_MIN(pp_round_up(data->rows, PP_TILE), PP_MOST_PAIRED);
    int64_t cells = PP_MAX(data->slots, paired_slots) * PP_LANES;
    if (pp_is_randomised(data, settings)) {
        pp_dealer_init(&search->dealer, tally, &search->wide.orderer, weighting->weights, settings,
                       arena);
        if (settings->random_tests) cells = search->dealer.cells + data->wide_count;
        else search->tried = PP_NEW(arena, data->source.features, bool);
    }
    search->gains = PP_NEW(arena, cells, double);
    list_places(search, arena);
    search->mixture = (pp_mixture){
        .histograms = PP_NEW(arena, data->classes, const double *),
        .factors = PP_NEW(arena, data->classes, double),
        .shares = PP_NEW(arena, data->classes, double),
    };
    if (settings->min_samples_leaf > 1 && !settings->random_tests) {
        search->ones = PP_NEW(arena, pp_row_capacity(data), double);
        search->row_counts = PP_NEW(arena, data->slots * PP_LANES, double);
        for (int64_t row = 0; search->ones && row < pp_row_capacity(data); row++)
            search->ones[row] = 1;
    }

    search->small.ones = search->ones;
    pp_wide_init(&search->wide, data, root, weighting, settings, tally->team, arena);
    search->wide.tried = search->tried;
}

/* Both estimates are in cycles of a processor with AVX-512, and the same on every other. */
static int64_t pairing_work(const pp_dataset *data, const pp_group *group) {
    int64_t slots = pp_round_up(group->rows.rows, PP_TILE);
    return data->sides * slots * (group->rows.rows + 4 * group->run_count + 10);
}

static int64_t scanning_work(const pp_dataset *data, const pp_group *group) {
    return data->slots * (3 * group->run_count + 5);
}

bool pp_prefers_pairs(const pp_dataset *data, const pp_group *group) {
    int64_t counting =
        2 * group->run_count * data->slots + 4 * group->rows.rows * data->layer_count;
    return group->rows.rows <= PP_MOST_PAIRED &&
           pairing_work(data, group) < scanning_work(data, group) + counting;
}

static void describe_classes(pp_search *search) {
    const pp_group *group = search->group;
    pp_mixture *mixture = &search->mixture;
    double per_weight = 1 / pp_group_weight(group, search->weighting);
    int32_t classes = 0, row = 0;
    for (const pp_run *run = group->runs; run < group->runs + group->run_count; run++) {
        double factor = search->weighting->scales[run->label] * per_weight;
        if (group->paired) {
            search->small.class_starts[classes] = row;
            search->small.class_ends[classes] = row += (int32_t)run->rows.rows;
        }
        mixture->histograms[classes] = pp_left_weights(search, group, run);
        assert(group->paired || mixture->histograms[classes]);
        mixture->factors[classes] = factor;
        mixture->shares[classes] = run->weight * factor;
        classes += mixture->shares[classes] > NEGLIGIBLE_SHARE;
    }
    mixture->classes = classes;
    mixture->least_side = search->wide.least_side = search->least_leaf_weight * per_weight - PP_TIE;
    mixture->fewest_rows = (double)search->settings->min_samples_leaf;
    mixture->most_rows = (double)group->rows.rows - mixture->fewest_rows;
}

static void pair_panel(void *job, int64_t task, int worker) {
    (void)worker;
    const pp_search *search = job;
    const pp_panel *panel = &search->data->panels[task];
    search->kernels->pair_panel(&search->mixture, &search->small, panel, search->gains,
                                search->peaks + (panel->layers - search->data->layers) * PP_LANES);
}

static void search_by_pairs(pp_search *search) {
    const pp_rows *rows = &search->group->rows;
    pp_small_node *small = &search->small;
    assert(rows->rows <= PP_MOST_PAIRED);
    small->count = (int32_t)rows->rows;
    small->slots = (int32_t)pp_round_up(rows->rows, PP_TILE);
    search->kernels->gather(rows->words, rows->word_count, search->weighting->weights, small->rows,
                            small->weights);
    for (int32_t i = small->count; i < small->slots; i++) small->rows[i] = small->rows[0];
    pp_team_run(search->tally->team, pair_panel, search, search->data->panel_count,
                pairing_work(search->data, search->group), PP_MAX_THREADS);
}

static void scan_layers(void *job, int64_t task, int worker) {
    (void)worker;
    const pp_search *search = job;
    int64_t first = task * search->layers_per_task;
    search->kernels->scan_layers(&search->mixture, search->data->layers + first,
                                 PP_MIN(search->layers_per_task, search->data->layer_count - first),
                                 search->gains, search->peaks + first * PP_LANES);
}

static void search_by_histograms(pp_search *search) {
    pp_tally *tally = search->tally;
    if (search->mixture.row_counts) {
        pp_tally_clear(tally);
        pp_tally_add(tally, search->group->rows, (pp_destination){.counted = search->row_counts});
        pp_tally_gather(tally, search->ones);
        pp_tally_count(tally);
    }
    pp_team_run(tally->team, scan_layers, search,
                pp_pieces(search->data->layer_count, search->layers_per_task),
                scanning_work(search->data, search->group), PP_MAX_THREADS);
}

/* A narrow feature's gains: cells[side][slot * PP_LANES]. */
typedef struct {
    const double *cells[2];
    int64_t slots;
} feature_gains;

static feature_gains gains_of(const pp_search *search, const pp_feature *feature) {
    const pp_layer *layer = &search->data->layers[feature->place / PP_LANES];
    bool paired = search->group->paired;
    int64_t slots = paired ? search->small.slots : layer->height;
    int64_t first = paired ? layer->first_side * slots : layer->first_slot;
    const double *cells = search->gains + first * PP_LANES + feature->place % PP_LANES;
    return (feature_gains){{cells, cells + (pp_sides(layer->kind) - 1) * slots * PP_LANES}, slots};
}

/* The slot of the lowest code, from *code up, whose gain reaches the cutoff; or -1. */
static int64_t next_contender(const pp_search *search, const pp_feature *feature,
                              feature_gains gains, double cutoff, int *code) {
    const double *right = gains.cells[0], *left = gains.cells[1];
    if (!search->group->paired) {
        for (; *code < gains.slots; ++*code)
            if (PP_MAX(right[*code * PP_LANES], left[*code * PP_LANES]) >= cutoff) return *code;
        return -1;
    }
    /* The least of keys that hold a refusal, the code and the slot needs no branches. */
    int least = INT32_MAX;
    for (int slot = 0; slot < search->small.count; slot++) {
        int own = feature->column[search->small.rows[slot]];
        bool refused =
            (PP_MAX(right[slot * PP_LANES], left[slot * PP_LANES]) < cutoff) | (own < *code);
        least = PP_MIN(least, refused << 16 | own << 8 | slot);
    }
    *code = least >> 8;
    return *code < PP_CODES ? least & 0xff : -1;
}

/* Subtraction leaves residue in empty cells, so the rows themselves say which tests are real. */
static bool choose_narrow(const pp_search *search, int32_t index, double cutoff, pp_split *split) {
    const pp_feature *feature = &search->data->features[index];
    const pp_rows *rows = &search->group->rows;
    const uint8_t *column = feature->column;
    int (*lowest_code)(const uint8_t *, const pp_rows *, int) = search->kernels->lowest_code;
    feature_gains gains = gains_of(search, feature);
    int first_value = feature->kind == PP_NUMBER_OR_MISSING;

    /* Residue alone cannot give a category such a gain. */
    bool surely_real = feature->kind == PP_CATEGORY && cutoff > 1000 * PP_TIE;

    int code = first_value;
    int64_t slot;
    while ((slot = next_contender(search, feature, gains, cutoff, &code)) >= 0) {
        int present = search->group->paired || surely_real ? code : lowest_code(column, rows, code);
        if (present == code) break;
        code = present;
    }
    if (slot < 0) return false;

    *split = (pp_split){.feature = index, .code = code, .next_code = -1};
    int low = code;
    if (feature->kind == PP_CATEGORY) {
        if (!surely_real && lowest_code(column, rows, 0) == code &&
            lowest_code(column, rows, code + 1) == PP_CODES)
            return false;
    } else {
        int next = lowest_code(column, rows, code + 1);
        if (next < PP_CODES) split->next_code = next;
        split->saw_missing = first_value && lowest_code(column, rows, 0) == 0;
        split->missing_left = gains.cells[0][slot * PP_LANES] < cutoff;
        if (next == PP_CODES && (!split->saw_missing || split->missing_left)) return false;
        low = split->missing_left ? 0 : first_value;
    }
    const double *gain = gains.cells[split->missing_left] + slot * PP_LANES;
    split->gain = *gain;
    split->cell = search->group->paired ? -1 : gain - search->gains;
    split->range = (pp_code_range){column, (uint8_t)low, (uint8_t)code};
    return true;
}

/* A test that gains nothing may still open the way for the next one, as in XOR. */
static bool is_worth_it(const pp_search *search, double gain) {
    return gain > PP_TIE || search->group->depth + 1 < search->settings->max_depth;
}

static double cutoff_of(double best) { return best <= PP_TIE ? -PP_TIE : best - PP_TIE; }

static bool choose_first_narrow(const pp_search *search, double cutoff, pp_split *split) {
    const pp_dataset *data = search->data;
    for (int32_t index = 0; index < data->source.features; index++) {
        double first = index;
        if (cutoff > 0) /* otherwise every feature contends, and most calls would be wasted */
            first = search->kernels->first_reaching(search->peaks, search->features_by_place,
                                                    search->peak_slots, cutoff, first);
        if (isinf(first)) break;
        const pp_feature *feature = &data->features[index = (int32_t)first];
        if (pp_is_narrow(feature) && search->peaks[feature->place] >= cutoff &&
            choose_narrow(search, index, cutoff, split))
            return true;
    }
    return false;
}

static bool search_once(pp_search *search, pp_split *split, double *best_out) {
    const pp_dataset *data = search->data;
    const pp_group *group = search->group;
    if (group->paired) search_by_pairs(search);
    else search_by_histograms(search);
    for (int64_t place = 0; search->tried && place < data->layer_count * PP_LANES; place++) {
        int32_t feature = (int32_t)search->features_by_place[place];
        if (feature < 0 || !search->tried[feature]) search->peaks[place] = -1;
    }
    double best = search->kernels->highest(search->peaks, data->layer_count);
    if (data->wide_count) best = pp_wide_search(&search->wide, group, best);
    if (search->tally->team->interrupted) return false;

    *best_out = best;

    if (!is_worth_it(search, best)) return false;
    double cutoff = cutoff_of(best);
    bool found = choose_first_narrow(search, cutoff, split);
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
    for (int64_t i = 0; i < search->dealer.count; i++)
        search->tried[search->dealer.tests[i].feature] = true;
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
        .cell = first->order ? -1 : first->cell,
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
    if (search->ones && !group->paired &&
        group->rows.rows / 8 >= search->settings->min_samples_leaf) {
        search->mixture.row_counts = NULL;
        if (!search_once(search, split, &best)) return false;
        if (split->gain >= best - ROUNDING && leaves_enough_rows(search, split->range)) return true;
    }
    search->mixture.row_counts = search->row_counts;
    return search_once(search, split, &best);
}
