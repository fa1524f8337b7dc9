#include "shortlist.h"

enum { SAMPLED_ROWS = 4096, TASK_WORDS = 16, TASK_SLOTS = 48 };
/* Fewer brackets are quicker to count and scan, but more of them must be opened. */
enum { BRACKETS = 20, MOST_UNBRACKETED_CODES = 26 };

bool pp_has_brackets(const pp_feature *feature) {
    return feature->kind != PP_CATEGORY && feature->codes > MOST_UNBRACKETED_CODES;
}

int64_t pp_listed_tests(const pp_feature *feature) {
    if (!pp_is_narrow(feature)) return 0;
    if (pp_has_brackets(feature)) return (BRACKETS + 1) * pp_nan_routes(feature->kind);
    /* The last threshold parts nothing, and the second of two categories repeats the first. */
    bool spares_one =
        feature->kind == PP_NUMBER || (feature->kind == PP_CATEGORY && feature->codes == 2);
    return feature->codes * pp_nan_routes(feature->kind) - spares_one;
}

/* ---- Choosing the tests ---- */

/* Brackets hold about equally many rows, and a code that would fill one stands alone. Writes where
 * each ends, and returns how many there are. */
static int cut_brackets(const pp_dataset *data, const pp_feature *feature, int *ends_out) {
    int64_t rows[PP_CODES + 1] = {0}, step = 1 + data->rows / SAMPLED_ROWS, total = 0;
    for (int64_t label = 0, first = 0; label < data->classes; label++) {
        for (int64_t row = 0; row < data->class_rows[label]; row += step)
            rows[feature->column[first + row]]++, total++;
        first += pp_round_up(data->class_rows[label], PP_WORD);
    }
    int64_t enough = total / BRACKETS + 1, held = 0;
    int count = 0, low = feature->kind == PP_NUMBER_OR_MISSING;
    ends_out[count++] = low - 1;
    for (int code = low; code < feature->codes; code++) {
        held += rows[code];
        if (held + rows[code + 1] / 2 < enough && rows[code + 1] < enough &&
            code + 1 - low < PP_BRACKET && code + 1 < feature->codes)
            continue;
        ends_out[count++] = code;
        low = code + 1, held = 0;
    }
    return count;
}

static void list_feature(pp_shortlist *list, int32_t index) {
    const pp_feature *feature = &list->data->features[index];
    const pp_layer *layer = &list->data->layers[feature->place / PP_LANES];
    int routes = pp_nan_routes(feature->kind), ends[PP_CODES + 1];
    int count = (int)pp_listed_tests(feature) / routes;
    if (pp_has_brackets(feature)) count = cut_brackets(list->data, feature, ends);
    else
        for (int code = 0; code < count; code++) ends[code] = code;
    for (int route = 0; route < routes; route++)
        for (int i = 0; i < count; i++) {
            int high = ends[i], low = i > 0 ? ends[i - 1] + 1 : high;
            int64_t slot = layer->first_slot + route * layer->height + high;
            int from = feature->kind == PP_CATEGORY ? high : routes - 1 - route;
            if (high > low) list->unlisted[list->cells - 1] = high - low, list->has_brackets = true;
            list->unlisted[list->cells] = 0;
            list->tests[list->cells++] =
                high < from
                    ? (pp_listed){index, -1, 1, 0, 0}
                    : (pp_listed){index, (int32_t)(slot * PP_LANES + feature->place % PP_LANES),
                                  (uint8_t)from, (uint8_t)low, (uint8_t)high};
        }
}

static void mark_rows(void *job, int64_t task, int worker) {
    (void)worker;
    const pp_shortlist *list = job;
    int64_t first = task * TASK_WORDS * PP_WORD, slots = list->slots;
    int64_t rows = PP_MIN(TASK_WORDS * PP_WORD, pp_row_capacity(list->data) - first);
    for (int64_t slot = 0; slot < slots; slot++) {
        uint8_t bits[TASK_WORDS * PP_WORD] = {0}, *passes = list->passes + first * slots + slot;
        for (int lane = 0; lane < PP_LANES; lane++) {
            pp_listed test = list->tests[slot * PP_LANES + lane];
            if (test.high < test.from) continue;
            const uint8_t *codes = list->data->features[test.feature].column + first;
            uint8_t span = test.high - test.from, bit = (uint8_t)(1 << lane);
            for (int64_t row = 0; row < rows; row++)
                bits[row] |= (uint8_t)(codes[row] - test.from) <= span ? bit : 0;
        }
        for (int64_t row = 0; row < rows; row++) passes[row * slots] = bits[row];
    }
}

void pp_shortlist_make(pp_shortlist *list, const pp_dataset *data, pp_team *team, pp_arena *arena) {
    int64_t features = data->source.features, most_cells = pp_histogram_cells(data);
    *list = (pp_shortlist){
        .data = data,
        .tests = PP_NEW(arena, most_cells, pp_listed),
        .first_cells = PP_NEW(arena, features + 1, int64_t),
        .unlisted = PP_NEW(arena, most_cells, double),
    };
    if (arena->failed) return;
    for (int32_t index = 0; index < features; index++) {
        list->first_cells[index] = list->cells;
        if (pp_is_narrow(&data->features[index])) list_feature(list, index);
    }
    list->first_cells[features] = list->cells;
    list->slots = pp_pieces(list->cells, PP_LANES);
    assert(list->slots * PP_LANES <= most_cells);
    for (int64_t cell = list->cells; cell < list->slots * PP_LANES; cell++)
        list->tests[cell] = (pp_listed){.source = -1, .from = 1}, list->unlisted[cell] = 0;
    int64_t bytes = pp_row_capacity(data) * list->slots;
    list->passes = PP_NEW(arena, bytes, uint8_t);
    if (list->passes)
        pp_team_run(team, mark_rows, list, pp_pieces(data->word_count, TASK_WORDS), 2 * bytes,
                    PP_MAX_THREADS);
}

/* ---- Sums ---- */

typedef struct {
    const pp_shortlist *list;
    const pp_tally *tally;
    const double *weights;
} count_job;

static void count_slots(void *job, int64_t task, int worker) {
    (void)worker;
    const count_job *self = job;
    int64_t first = task * TASK_SLOTS, slots = self->list->slots;
    self->tally->kernels->count_listed(self->list->passes, slots, first,
                                       PP_MIN(first + TASK_SLOTS, slots), self->weights,
                                       self->tally->requests, self->tally->request_count);
}

void pp_shortlist_count(const pp_shortlist *list, pp_tally *tally, const double *weights) {
    count_job job = {list, tally, weights};
    pp_team_run(tally->team, count_slots, &job, pp_pieces(list->slots, TASK_SLOTS),
                list->slots * (tally->requested_rows + 4 * tally->request_count), PP_MAX_THREADS);
}

void pp_shortlist_extract(const pp_shortlist *list, const double *histogram, double *sums) {
    for (int64_t cell = 0; cell < list->slots * PP_LANES; cell++) {
        int32_t source = list->tests[cell].source;
        sums[cell] = histogram[PP_MAX(source, 0)] * (source >= 0);
    }
}
