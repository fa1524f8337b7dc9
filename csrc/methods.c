#include "methods.h"

#include "shortlist.h"

/* The most memory that a shortlist may take, unless it is small anyway. */
enum { MOST_BYTES_PER_VALUE = 4, FEW_BYTES = 1 << 22 };

/* Larger histograms outgrow a core's own cache. */
enum { CACHED_SLOTS = 1 << 14 };

static const int64_t NEVER = INT64_MAX;

void pp_planner_init(pp_planner *planner, const pp_dataset *data, int64_t max_depth) {
    *planner = (pp_planner){.data = data, .max_depth = max_depth};
    int64_t cells = 0, narrow = 0;
    for (int64_t index = 0; index < data->source.features; index++) {
        const pp_feature *feature = &data->features[index];
        if (!pp_is_narrow(feature)) continue;
        narrow++;
        cells += pp_listed_tests(feature);
        planner->has_brackets |= pp_has_brackets(feature);
    }
    for (int64_t i = 0; i < data->panel_count; i++)
        if (data->panels[i].layer_count > 1) planner->table_slots += data->panels[i].codes;
    int64_t slots = planner->listed_slots = pp_pieces(cells, PP_LANES);
    int64_t bytes = slots * pp_row_capacity(data);
    bool fits = (bytes <= FEW_BYTES || slots <= MOST_BYTES_PER_VALUE * narrow) &&
                pp_histogram_cells(data) <= INT32_MAX;
    planner->shortlist_debt = fits && narrow ? 24 * bytes + 600 * cells + 5000 : NEVER;
}

int64_t pp_pairing_work(const pp_dataset *data, const pp_group *group) {
    int64_t slots = pp_round_up(group->rows.rows, PP_TILE);
    return data->routes * slots * (2 * group->rows.rows + 8 * group->class_count + 30) + 100;
}

int64_t pp_scanning_work(int64_t slots, const pp_group *group) {
    return slots * (4 * group->class_count + 12);
}

static int64_t counting_work(const pp_planner *planner, const pp_group *group, int64_t rows) {
    const pp_dataset *data = planner->data;
    int64_t classes = group->class_count;
    int64_t folded = rows * 9 * data->panel_count + 2 * classes * planner->table_slots;
    int64_t per_slot = classes * data->slots > CACHED_SLOTS ? 10 : 4;
    return 4 * rows + PP_MIN(folded, rows * 12 * data->layer_count) +
           classes * (per_slot * data->slots + 25 * data->panel_count + 30);
}

/* The nodes below share the cost of changing from one kind of sums to the other. */
static int64_t shared_below(const pp_planner *planner, const pp_group *group, int64_t work) {
    return work >> PP_MIN(planner->max_depth - group->depth - 1, 3);
}

static int64_t histogram_work(const pp_planner *planner, const pp_group *group, int64_t rows,
                              pp_method parents) {
    int64_t work =
        pp_scanning_work(planner->data->slots, group) + counting_work(planner, group, rows);
    if (parents == PP_BY_HISTOGRAMS) return work;
    return work + shared_below(planner, group, 2 * counting_work(planner, group, group->rows.rows));
}

static int size_class(const pp_group *group) {
    return 63 - __builtin_clzll((uint64_t)group->rows.rows);
}

static int64_t shortlist_work(const pp_planner *planner, const pp_group *group, int64_t rows,
                              pp_method parents) {
    int64_t slots = planner->listed_slots, classes = group->class_count;
    int64_t work = pp_scanning_work(slots, group) + slots * (2 * rows + 3 * classes);
    if (planner->has_brackets)
        work += slots * (2 * classes + 12) + planner->opening_work[size_class(group)];
    return parents == PP_BY_SHORTLIST ? work
                                      : work + shared_below(planner, group, 12 * slots * classes);
}

void pp_note_opened(pp_planner *planner, const pp_group *group, int64_t brackets, int64_t rows) {
    int64_t work =
        brackets * (5 * group->rows.word_count + 16 * group->class_count + 50) + 10 * rows;
    int64_t *mean = &planner->opening_work[size_class(group)];
    *mean += (work - *mean) / 4;
}

pp_method pp_plan(pp_planner *planner, const pp_group *group, const pp_group *parent) {
    pp_method parents = parent->method;
    if (parents >= PP_BY_PAIRS) return parents;
    int64_t rows = group->rows.rows;
    /* Siblings share one count, of about half the smaller's rows each. A node that has just lost
     * few rows tends to do so again. */
    int64_t counted = PP_MIN(rows / 4, rows / 8 + (parent->rows.rows - rows) / 4);
    int64_t pairs = rows <= PP_MOST_PAIRED ? pp_pairing_work(planner->data, group) : NEVER;
    int64_t whole = histogram_work(planner, group, counted, parents);
    int64_t listed = rows <= PP_STRETCH ? shortlist_work(planner, group, counted, parents) : NEVER;
    int64_t saving = PP_MIN(pairs, whole) - listed;
    if (saving > 0) {
        /* A first tree may be the only one, but a second is seldom the last. */
        if (planner->shortlist_debt > 0)
            planner->shortlist_debt -= saving * (planner->trees > 1 ? 8 : 1);
        if (planner->shortlist_debt <= 0) return PP_BY_SHORTLIST;
    }
    /* A bad memory fades, or one node could bar all others of its size for good. */
    planner->opening_work[size_class(group)] -= planner->opening_work[size_class(group)] / 64;
    return pairs < whole ? PP_BY_PAIRS : PP_BY_HISTOGRAMS;
}
