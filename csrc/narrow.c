#include "narrow.h"

enum { TASK_SLOTS = 512 };

static void list_places(pp_search *search, pp_arena *arena) {
    const pp_dataset *data = search->data;
    search->peaks = PP_NEW(arena, data->layer_count * PP_LANES, double);
    search->features_by_place = PP_NEW(arena, data->layer_count * PP_LANES, double);
    if (arena->failed) return;
    for (int64_t place = 0; place < data->layer_count * PP_LANES; place++)
        search->peaks[place] = search->features_by_place[place] = -1;
    for (int32_t index = 0; index < data->source.features; index++)
        if (pp_is_narrow(&data->features[index]))
            search->features_by_place[data->features[index].place] = index;
}

void pp_narrow_init(pp_search *search, pp_arena *arena) {
    const pp_dataset *data = search->data;
    search->layers_per_task = 1 + TASK_SLOTS * data->layer_count / (data->slots + 1);
    list_places(search, arena);
    pp_planner_init(&search->planner, data, search->settings->max_depth);
}

pp_method pp_choose_method(pp_search *search, const pp_group *child, const pp_group *parent,
                           pp_arena *arena) {
    pp_method method = pp_plan(&search->planner, child, parent);
    if (method == PP_BY_SHORTLIST && !search->shortlist.data) {
        pp_shortlist_make(&search->shortlist, search->data, search->tally->team, arena);
        pp_brackets_init(&search->brackets, &search->shortlist, search->tally, &search->mixture,
                         search->weighting->weights, arena);
        search->brackets.tried = search->tried;
        search->brackets.planner = &search->planner;
    }
    return method;
}

void pp_count_for(pp_search *search, pp_method method, const double *weights) {
    if (method == PP_BY_SHORTLIST) {
        pp_shortlist_count(&search->shortlist, search->tally, weights);
    } else {
        pp_tally_gather(search->tally, weights);
        pp_tally_count(search->tally);
    }
}

/* ---- The best gain ---- */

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
    for (int32_t i = 0, row = 0; i < search->group->class_count; i++)
        small->class_ends[i] = row += (int32_t)search->group->parts[i].rows.rows;
    small->count = (int32_t)rows->rows;
    small->slots = (int32_t)pp_round_up(rows->rows, PP_TILE);
    search->kernels->gather(rows, search->weighting->weights, small->rows, small->weights);
    for (int32_t i = small->count; i < small->slots; i++) small->rows[i] = small->rows[0];
    pp_team_run(search->tally->team, pair_panel, search, search->data->panel_count,
                pp_pairing_work(search->data, search->group), PP_MAX_THREADS);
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
    pp_team_run(tally->team, scan_layers, search,
                pp_pieces(search->data->layer_count, search->layers_per_task),
                pp_scanning_work(search->data->slots, search->group), PP_MAX_THREADS);
}

double pp_best_narrow_gain(pp_search *search) {
    const pp_dataset *data = search->data;
    const pp_group *group = search->group;
    if (search->mixture.row_counts && group->method != PP_BY_PAIRS) {
        pp_tally_clear(search->tally);
        pp_tally_add(search->tally, &group->rows)->destination.counted = search->row_counts;
        pp_count_for(search, group->method, search->ones);
    }
    if (group->method == PP_BY_SHORTLIST) return pp_search_brackets(&search->brackets, group);
    if (group->method == PP_BY_PAIRS) search_by_pairs(search);
    else search_by_histograms(search);
    for (int64_t place = 0; search->tried && place < data->layer_count * PP_LANES; place++) {
        int32_t feature = (int32_t)search->features_by_place[place];
        if (feature < 0 || !search->tried[feature]) search->peaks[place] = -1;
    }
    return search->kernels->highest(search->peaks, data->layer_count);
}

/* ---- The first test that reaches it ---- */

/* A narrow feature's gains: cells[route][slot * PP_LANES]. */
typedef struct {
    const double *cells[2];
    int64_t slots;
} feature_gains;

static feature_gains gains_of(const pp_search *search, const pp_feature *feature) {
    const pp_layer *layer = &search->data->layers[feature->place / PP_LANES];
    bool paired = search->group->method == PP_BY_PAIRS;
    int64_t slots = paired ? search->small.slots : layer->height;
    int64_t first = paired ? layer->first_route * slots : layer->first_slot;
    const double *cells = search->gains + first * PP_LANES + feature->place % PP_LANES;
    return (feature_gains){{cells, cells + (pp_nan_routes(layer->kind) - 1) * slots * PP_LANES},
                           slots};
}

/* The slot of the lowest code, from *code up, whose gain reaches the cutoff; or -1. */
static int64_t next_slot(const pp_search *search, const pp_feature *feature, feature_gains gains,
                         double cutoff, int *code) {
    const double *right = gains.cells[0], *left = gains.cells[1];
    if (search->group->method == PP_BY_HISTOGRAMS) {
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

static bool next_contender(pp_search *search, int32_t index, int code, double cutoff,
                           pp_split *split) {
    pp_method method = search->group->method;
    if (method == PP_BY_SHORTLIST)
        return pp_next_listed(&search->brackets, index, code, cutoff, split);
    const pp_feature *feature = &search->data->features[index];
    feature_gains gains = gains_of(search, feature);
    int64_t slot = next_slot(search, feature, gains, cutoff, &code);
    if (slot < 0) return false;
    split->code = code;
    split->missing_left = gains.cells[0][slot * PP_LANES] < cutoff;
    const double *gain = gains.cells[split->missing_left] + slot * PP_LANES;
    split->gain = *gain;
    split->sums = method == PP_BY_HISTOGRAMS ? search->mixture.histograms : NULL;
    split->cell = gain - search->gains;
    return true;
}

/* Subtraction leaves residue in empty cells, so the rows themselves say which tests are real. */
static bool choose_narrow(pp_search *search, int32_t index, double cutoff, pp_split *split) {
    const pp_feature *feature = &search->data->features[index];
    const pp_rows *rows = &search->group->rows;
    const uint8_t *column = feature->column;
    int (*lowest_code)(const uint8_t *, const pp_rows *, int) = search->kernels->lowest_code;
    int first_value = feature->kind == PP_NUMBER_OR_MISSING;

    /* Residue alone cannot give a category such a gain. */
    bool surely_real = feature->kind == PP_CATEGORY && cutoff > 1000 * PP_TIE;

    *split = (pp_split){.feature = index, .next_code = -1};
    int code = first_value;
    do {
        if (!next_contender(search, index, code, cutoff, split)) return false;
        code = (int)split->code;
        if (search->group->method != PP_BY_PAIRS && !surely_real)
            code = lowest_code(column, rows, code);
    } while (code != split->code);

    int low = code;
    if (feature->kind == PP_CATEGORY) {
        if (!surely_real && lowest_code(column, rows, 0) == code &&
            lowest_code(column, rows, code + 1) == PP_CODES)
            return false;
    } else {
        int next = lowest_code(column, rows, code + 1);
        if (next < PP_CODES) split->next_code = next;
        split->saw_missing = first_value && lowest_code(column, rows, 0) == 0;
        if (next == PP_CODES && (!split->saw_missing || split->missing_left)) return false;
        low = split->missing_left ? 0 : first_value;
    }
    split->range = (pp_code_range){column, (uint8_t)low, (uint8_t)code};
    return true;
}

static bool choose_first_listed(pp_search *search, double cutoff, pp_split *split) {
    int64_t count = pp_reaching_cells(&search->brackets, cutoff);
    for (int32_t i = 0, last = -1; i < count; i++) {
        int32_t index = search->shortlist.tests[search->brackets.reaching[i]].feature;
        if (index != last && choose_narrow(search, last = index, cutoff, split)) return true;
    }
    return false;
}

bool pp_choose_first_narrow(pp_search *search, double cutoff, pp_split *split) {
    const pp_dataset *data = search->data;
    if (search->group->method == PP_BY_SHORTLIST) return choose_first_listed(search, cutoff, split);
    for (int32_t index = 0; index < data->source.features; index++) {
        double first = index;
        if (cutoff > 0) /* otherwise every feature contends, and most calls would be wasted */
            first = search->kernels->first_reaching(search->peaks, search->features_by_place,
                                                    data->layer_count, cutoff, first);
        if (isinf(first)) break;
        const pp_feature *feature = &data->features[index = (int32_t)first];
        if (pp_is_narrow(feature) && search->peaks[feature->place] >= cutoff &&
            choose_narrow(search, index, cutoff, split))
            return true;
    }
    return false;
}
