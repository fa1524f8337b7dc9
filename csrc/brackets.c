#include "brackets.h"

enum { TASK_CELLS = PP_MOST_BOUNDED };

/* A test within PP_TIE of the best contends, and a bound's rounding error is far below PP_TIE. */
static double bar_of(const pp_brackets *self) { return PP_MAX(self->best, 0) - 2 * PP_TIE; }

static int64_t end_of(const pp_brackets *self, int64_t task) {
    return PP_MIN((task + 1) * TASK_CELLS, self->list->slots * PP_LANES);
}

static void scan_cells(void *job, int64_t task, int worker) {
    (void)worker;
    const pp_brackets *self = job;
    int64_t first = task * TASK_CELLS, end = end_of(self, task);
    self->findings[task].best =
        self->list->has_brackets
            ? self->kernels->scan_ends(self->node, first, end, self->gains, &self->ends)
            : self->kernels->scan_cells(self->node, first, end, self->gains);
}

static void bound_cells(void *job, int64_t task, int worker) {
    (void)worker;
    const pp_brackets *self = job;
    int64_t first = task * TASK_CELLS;
    self->findings[task].contenders =
        self->kernels->bound_brackets(self->node, first, end_of(self, task), &self->ends,
                                      self->list->unlisted, bar_of(self), self->contenders + first);
}

static int64_t task_count(const pp_shortlist *list) {
    return pp_pieces(list->slots * PP_LANES, TASK_CELLS);
}

/* False if it was interrupted. */
static inline bool for_all_cells(pp_brackets *self, pp_task *task) {
    pp_team_run(self->team, task, self, task_count(self->list),
                pp_scanning_work(self->list->slots, self->group), PP_MAX_THREADS);
    return !self->team->interrupted;
}

static void add_lane(pp_brackets *self, int32_t cell, double bound) {
    const pp_listed *test = &self->list->tests[cell];
    pp_opened *opened = &self->opened;
    assert(opened->count < PP_LANES && test->low < test->high);
    self->lane_bounds[opened->count] = bound;
    opened->cells[opened->count] = cell;
    opened->codes[opened->count++] =
        (pp_code_range){self->list->data->features[test->feature].column, test->low, test->high};
}

static void open_lanes(pp_brackets *self) {
    pp_opened *opened = &self->opened;
    self->opened_rows += self->kernels->open_brackets(self->node, &self->group->rows, opened);
    for (int lane = 0; lane < opened->count; lane++) {
        assert(opened->peaks[lane] <= self->lane_bounds[lane] + PP_TIE / 8);
        self->gains[opened->cells[lane]] = opened->peaks[lane];
        self->best = PP_MAX(self->best, opened->peaks[lane]);
    }
}

static bool is_tried(const pp_brackets *self, int64_t cell) {
    return !self->tried || self->tried[self->list->tests[cell].feature];
}

static void open_contenders(pp_brackets *self) {
    pp_opened *opened = &self->opened;
    for (int32_t i = 0; i < self->group->class_count; i++)
        opened->table_of[self->group->parts[i].label] = opened->tables[i];
    int64_t brackets = self->opened_rows = opened->count = 0;
    for (int64_t task = 0; task < task_count(self->list); task++) {
        if (task > 0 && pp_team_interrupted(self->team)) return;
        const pp_bounded *next = self->contenders + task * TASK_CELLS;
        for (const pp_bounded *end = next + self->findings[task].contenders; next < end; next++) {
            if (next->bound < bar_of(self) || !is_tried(self, next->cell)) continue;
            if (opened->count == PP_LANES) open_lanes(self), opened->count = 0;
            add_lane(self, next->cell, next->bound);
            brackets++;
        }
    }
    if (opened->count) open_lanes(self);
    pp_note_opened(self->planner, self->group, brackets, self->opened_rows);
}

double pp_search_brackets(pp_brackets *self, const pp_group *group) {
    const pp_shortlist *list = self->list;
    self->group = group;
    self->best = -1;
    if (!for_all_cells(self, scan_cells)) return -1;
    if (self->tried) {
        for (int64_t cell = 0; cell < list->cells; cell++)
            self->gains[cell] = is_tried(self, cell) ? self->gains[cell] : -1;
        self->best = self->kernels->highest(self->gains, list->slots);
    } else {
        for (int64_t task = 0; task < task_count(list); task++)
            self->best = PP_MAX(self->best, self->findings[task].best);
    }
    if (list->has_brackets && for_all_cells(self, bound_cells)) open_contenders(self);
    return self->best;
}

int64_t pp_reaching_cells(pp_brackets *self, double cutoff) {
    int64_t count =
        self->kernels->list_reaching(self->gains, self->list->slots, cutoff, self->reaching);
    while (count > 0 && self->reaching[count - 1] >= self->list->cells) count--;
    return count;
}

static int lane_of(pp_brackets *self, int32_t cell) {
    for (int lane = 0; lane < self->opened.count; lane++)
        if (self->opened.cells[lane] == cell) return lane;
    self->opened.count = 0;
    add_lane(self, cell, self->gains[cell]);
    open_lanes(self);
    return 0;
}

/* The first of these cells' tests, from `code` up, that reaches the cutoff; or a code past all. */
static int next_among(pp_brackets *self, int64_t cell, int64_t end, int code, double cutoff,
                      pp_split *split) {
    for (; cell < end; cell++) {
        const pp_listed *test = &self->list->tests[cell];
        if (self->gains[cell] < cutoff || test->high < PP_MAX(code, test->from)) continue;
        if (test->low == test->high) {
            split->gain = self->gains[cell];
            split->sums = self->node->histograms;
            split->cell = cell;
            return test->high;
        }
        int lane = lane_of(self, (int32_t)cell);
        split->sums = (const double *const *)self->opened.tables;
        for (code = PP_MAX(code, test->low); code <= test->high; code++) {
            split->cell = (code - test->low) * PP_LANES + lane;
            split->gain = self->opened.gains[split->cell];
            if (split->gain >= cutoff) return code;
        }
    }
    return PP_CODES;
}

bool pp_next_listed(pp_brackets *self, int32_t feature, int code, double cutoff, pp_split *split) {
    int64_t first = self->list->first_cells[feature], end = self->list->first_cells[feature + 1];
    if (self->list->data->features[feature].kind != PP_NUMBER_OR_MISSING) {
        split->code = next_among(self, PP_MAX(first, self->reaching[0]), end, code, cutoff, split);
        return split->code < PP_CODES;
    }
    int64_t middle = (first + end) / 2;
    int left = next_among(self, middle, end, code, cutoff, split);
    int right = next_among(self, first, middle, code, cutoff, split);
    split->missing_left = left < right;
    /* The second search may have closed the first one's bracket. */
    split->code = left < right ? next_among(self, middle, end, code, cutoff, split) : right;
    return split->code < PP_CODES;
}

void pp_brackets_init(pp_brackets *self, const pp_shortlist *list, const pp_tally *tally,
                      const pp_mixture *node, const double *weights, pp_arena *arena) {
    int64_t cells = list->slots * PP_LANES, classes = tally->data->classes;
    *self = (pp_brackets){
        .list = list,
        .kernels = tally->kernels,
        .team = tally->team,
        .node = node,
        .gains = PP_NEW(arena, cells, double),
        .findings = PP_NEW(arena, task_count(list), pp_findings),
        .reaching = PP_NEW(arena, cells, int32_t),
    };
    if (!list->has_brackets) return;
    self->ends = (pp_ends){PP_NEW(arena, cells + 1, double), PP_NEW(arena, cells + 1, double),
                           PP_NEW(arena, cells + 1, double)};
    self->contenders = PP_NEW(arena, cells, pp_bounded);
    pp_opened *opened = &self->opened;
    opened->weights = weights;
    opened->tables = PP_NEW(arena, classes + 1, double *);
    opened->table_of = PP_NEW(arena, classes, double *);
    opened->gains = PP_NEW(arena, PP_BRACKET * PP_LANES, double);
    opened->peaks = PP_NEW(arena, PP_LANES, double);
    opened->found =
        PP_NEW(arena, PP_LANES * PP_MIN(tally->data->word_count, PP_STRETCH) + 1, pp_word);
    double *tables = PP_NEW(arena, (classes + 1) * PP_BRACKET * PP_LANES, double);
    if (arena->failed) return;
    self->ends.left[cells] = self->ends.left_impurity[cells] = self->ends.right_impurity[cells] = 0;
    for (int64_t i = 0; i <= classes; i++) opened->tables[i] = tables + i * PP_BRACKET * PP_LANES;
}
