#include "children.h"

enum { TASK_WORDS = 512 };

/* Past this sum of magnitudes, relative to a node's weight, rounding error could near PP_TIE, and
 * the class is summed again from its rows. */
static const double MOST_MAGNITUDES = 8192;

/* ---- Rows ---- */

static pp_group *new_child(pp_divider *self, const pp_group *parent, uint64_t side) {
    pp_group *child = pp_pool_take(&self->groups);
    if (!child) return NULL;
    pp_class_part *parts = (pp_class_part *)(child + 1);
    pp_order *orders = (pp_order *)(parts + self->data->classes);
    child->rows.words = (pp_word *)(orders + self->data->wide_count);
    child->orders = (pp_orders){.items = orders};
    child->parts = parts;
    child->depth = parent->depth + 1;
    child->key = pp_draw(parent->key, side);
    return child;
}

void pp_release(pp_divider *self, pp_group *group) {
    if (group->depth == 0) return;
    for (const pp_class_part *part = group->parts; part < group->parts + group->class_count; part++)
        if (part->histogram && !part->borrowed) pp_pool_return(&self->histograms, part->histogram);
    pp_pool_return(&self->groups, group);
}

/* Duplicate rows with different labels are common in discretized data, and no test parts them. */
static bool all_rows_alike(const pp_dataset *data, const pp_rows *rows) {
    if (data->wide_count) return false;
    int64_t first = pp_first_row(rows->words[0]);
    for (int64_t i = rows->word_count - 1; i >= 0; i--)
        for (pp_word word = rows->words[i]; word.bits; word.bits &= word.bits - 1)
            for (const pp_panel *panel = data->panels; panel < data->panels + data->panel_count;
                 panel++)
                if (panel->rows[pp_first_row(word)] != panel->rows[first]) return false;
    return true;
}

static bool is_impure(const pp_group *group, const pp_weighting *weighting) {
    double purity = 0, per_weight = 1 / group->weight;
    for (int32_t i = 0; i < group->class_count; i++) {
        double share = pp_scaled_weight(&group->parts[i], weighting) * per_weight;
        purity += share * share;
    }
    return 1 - purity > PP_TIE;
}

/* The heaviest class's share is at least the purity. */
static bool may_split(const pp_divider *self, const pp_group *group) {
    const pp_settings *settings = self->settings;
    return group->depth < settings->max_depth && group->class_count > 1 &&
           group->rows.rows >= settings->min_samples_split &&
           group->rows.rows / 2 >= settings->min_samples_leaf &&
           (group->heaviest < (1 - 2 * PP_TIE) * group->weight ||
            is_impure(group, self->weighting)) &&
           !all_rows_alike(self->data, &group->rows);
}

/* Makes a new child's weights trustworthy, and decides how it will be searched. */
static void settle(pp_divider *self, pp_group *child, const pp_group *parent) {
    const pp_weighting *weighting = self->weighting;
    for (pp_weigh_classes(child, weighting); child->magnitudes > MOST_MAGNITUDES * child->weight;
         pp_weigh_classes(child, weighting))
        for (pp_class_part *part = child->parts; part < child->parts + child->class_count; part++) {
            if (part->magnitudes * weighting->scales[part->label] <=
                MOST_MAGNITUDES * child->weight)
                continue;
            pp_set_summed_weight(part, pp_weigh(&part->rows, weighting->weights));
            part->stale = true;
        }
    child->open = may_split(self, child);
    if (child->open) child->method = pp_choose_method(self->search, child, parent, self->arena);
}

typedef struct {
    const pp_divider *divider;
    const pp_rows *rows;
    pp_code_range test;
} match_job;

static void match_words(void *job, int64_t task, int worker) {
    (void)worker;
    const match_job *self = job;
    int64_t first = task * TASK_WORDS;
    self->divider->tally->kernels->match(self->test, self->rows->words + first,
                                         PP_MIN(TASK_WORDS, self->rows->word_count - first),
                                         self->divider->matches + first);
}

/* Field by field: a compiler builds a compound literal on the stack, and stalls in copying it. */
static void set_part(pp_class_part *part, const pp_class_part *whole, pp_rows rows, double weight) {
    part->rows.words = rows.words;
    part->rows.word_count = rows.word_count;
    part->rows.rows = rows.rows;
    part->weight = fabs(weight);
    part->magnitudes = whole->magnitudes;
    part->histogram = NULL;
    part->label = whole->label;
    part->borrowed = part->stale = false;
}

static void divide_rows(pp_divider *self, const pp_group *parent, const pp_split *split,
                        pp_group *left, pp_group *right) {
    const double *weights = self->weighting->weights;
    pp_team *team = self->tally->team;
    int64_t words = parent->rows.word_count;
    bool shared = words > 4 * TASK_WORDS;
    if (shared) {
        match_job job = {self, &parent->rows, split->range};
        pp_team_run(team, match_words, &job, pp_pieces(words, TASK_WORDS), 20 * words,
                    PP_MAX_THREADS);
        if (team->interrupted) return;
    }
    self->tally->kernels->partition(&parent->rows, &split->range, shared ? self->matches : NULL,
                                    left->rows.words, right->rows.words, self->marks);
    pp_class_part *next_left = left->parts, *next_right = right->parts;
    pp_mark start = {left->rows.words, right->rows.words, 0};
    for (int32_t i = 0; i < parent->class_count; i++) {
        const pp_class_part *part = &parent->parts[i];
        pp_mark end = self->marks[part->label];
        pp_rows passing = {start.left_end, end.left_end - start.left_end,
                           end.left_rows - start.left_rows};
        pp_rows failing = {start.right_end, end.right_end - start.right_end,
                           part->rows.rows - passing.rows};
        double weight = split->sums                    ? split->sums[i][split->cell]
                        : passing.rows <= failing.rows ? pp_weigh(&passing, weights)
                                                       : part->weight - pp_weigh(&failing, weights);
        /* An empty part is overwritten by the next. */
        set_part(next_left, part, passing, weight);
        set_part(next_right, part, failing, part->weight - weight);
        next_left += passing.rows > 0;
        next_right += failing.rows > 0;
        start = end;
    }
    left->class_count = (int32_t)(next_left - left->parts);
    right->class_count = (int32_t)(next_right - right->parts);
    left->rows.word_count = start.left_end - left->rows.words;
    right->rows.word_count = start.right_end - right->rows.words;
    left->rows.rows = start.left_rows;
    right->rows.rows = parent->rows.rows - start.left_rows;
    assert(left->rows.rows > 0 && right->rows.rows > 0);
    assert(left->rows.rows + right->rows.rows == parent->rows.rows);
    settle(self, left, parent);
    settle(self, right, parent);
}

/* ---- Histograms ---- */

/* Asks for the part's own histogram if `wanted`. */
static inline pp_destination *request_count(pp_divider *self, pp_class_part *part, bool wanted) {
    self->recounted[self->tally->request_count] = wanted ? part : NULL;
    pp_destination *to = &pp_tally_add(self->tally, &part->rows)->destination;
    if (wanted) to->counted = part->histogram = pp_pool_take(&self->histograms);
    return to;
}

/* New sums, for the shortlist's tests alone. */
static double *shorten(pp_divider *self, const double *histogram) {
    double *sums = pp_pool_take(&self->histograms);
    if (sums) pp_shortlist_extract(&self->search->shortlist, histogram, sums);
    return sums;
}

/* Of each class, only the side with fewer rows is counted; the other is what remains.
 * `change` is 1 from histograms to the shortlist, and -1 on the way back, when all is counted. */
static void inherit(pp_divider *self, pp_class_part *whole, int change, pp_class_part *fewer,
                    bool fewer_wanted, pp_class_part *more, bool more_wanted) {
    bool shortens = change > 0;
    if (!more_wanted || more->stale || change < 0) {
        if (more_wanted) request_count(self, more, true);
        if (fewer_wanted) request_count(self, fewer, true);
        return;
    }
    /* A histogram has one owner: it moves to the child, unless it is the root's. */
    assert(whole->histogram && !more->histogram);
    double *base = more->histogram = shortens ? shorten(self, whole->histogram) : whole->histogram;
    bool borrowed = whole->borrowed && !shortens;
    if (!whole->borrowed && !shortens) whole->histogram = NULL;
    if (!fewer) {
        more->borrowed = borrowed;
        return;
    }
    if (borrowed) more->histogram = pp_pool_take(&self->histograms);
    more->magnitudes += whole->weight;
    pp_destination *to = request_count(self, fewer, fewer_wanted);
    to->updated = more->histogram, to->base = base, to->factor = -1;
}

static void pass_histograms(pp_divider *self, pp_group *parent, pp_group *children[2]) {
    bool wanted[2];
    pp_method method = PP_BY_PAIRS; /* that of the child which needs the most */
    for (int side = 0; side < 2; side++) {
        wanted[side] = children[side]->open && children[side]->method < PP_BY_PAIRS;
        if (wanted[side]) method = PP_MIN(method, children[side]->method);
    }
    if (method == PP_BY_PAIRS) return;

    pp_tally *tally = self->tally;
    pp_tally_clear(tally);
    pp_class_part *next[2] = {children[0]->parts, children[1]->parts};
    const pp_mark *start = &(pp_mark){0};
    for (pp_class_part *whole = parent->parts; whole < parent->parts + parent->class_count;
         whole++) {
        const pp_mark *end = &self->marks[whole->label];
        int64_t left_rows = end->left_rows - start->left_rows, rows = whole->rows.rows;
        bool more = 2 * left_rows < rows, parted = (left_rows > 0) & (left_rows < rows);
        inherit(self, whole, (int)method - (int)parent->method, parted ? next[!more] : NULL,
                parted & wanted[!more], next[more], wanted[more]);
        next[0] += left_rows > 0;
        next[1] += left_rows < rows;
        start = end;
    }
    if (self->arena->failed) return;
    pp_count_for(self->search, method, self->weighting->weights);
    for (int64_t i = 0; i < tally->request_count; i++) {
        pp_class_part *part = self->recounted[i];
        if (part) pp_set_summed_weight(part, tally->requests[i].weight);
    }
    for (int side = 0; side < 2; side++) {
        if (!wanted[side] || children[side]->method == method) continue;
        for (pp_class_part *part = children[side]->parts, *end = part + children[side]->class_count;
             part < end; part++) {
            double *histogram = part->histogram;
            part->histogram = shorten(self, histogram);
            if (!part->borrowed) pp_pool_return(&self->histograms, histogram);
            part->borrowed = false;
        }
    }
}

/* ---- Dividing ---- */

void pp_divide(pp_divider *self, pp_group *parent, const pp_split *split, pp_group *children[2]) {
    pp_group *left = children[0] = new_child(self, parent, 0);
    pp_group *right = children[1] = new_child(self, parent, 1);
    if (self->arena->failed) return;
    divide_rows(self, parent, split, left, right);
    if (pp_status_of(self->tally->team, self->arena) != PP_OK) return;
    if (parent->method < PP_BY_PAIRS) pass_histograms(self, parent, children);
    if (self->data->wide_count && (left->open || right->open))
        pp_divide_orders(&self->search->wide.orderer, parent, split->range, left, right);
}

void pp_settle_root(pp_divider *self, pp_group *root) {
    for (int32_t i = 0; i < root->class_count; i++)
        assert(root->parts[i].borrowed && !root->parts[i].stale);
    pp_weigh_classes(root, self->weighting);
    self->search->planner.trees++;
    root->open = may_split(self, root);
    root->method = self->settings->random_tests ? PP_BY_DRAWS : PP_BY_HISTOGRAMS;
}

void pp_divider_init(pp_divider *self, pp_search *search, pp_arena *arena) {
    const pp_dataset *data = search->data;
    size_t group_size = sizeof(pp_group) + (size_t)data->classes * sizeof(pp_class_part) +
                        (size_t)data->wide_count * sizeof(pp_order) +
                        (size_t)(data->word_count + 1) * sizeof(pp_word);
    *self = (pp_divider){
        .data = data,
        .weighting = search->weighting,
        .settings = search->settings,
        .arena = arena,
        .tally = search->tally,
        .search = search,
        .groups = {arena, group_size, NULL},
        .histograms = {arena, (size_t)pp_histogram_cells(data) * sizeof(double), NULL},
        .matches = PP_NEW(arena, data->word_count, uint64_t),
        .marks = PP_NEW(arena, data->classes, pp_mark),
        .recounted = PP_NEW(arena, 2 * data->classes, pp_class_part *),
    };
}
