#include "orders.h"

/* Indexing the rows for peeling costs about as much as this many divisions of the root. */
enum { INDEXING_COST = 8 };

const pp_order *pp_find_order(const pp_orderer *self, const pp_group *group, int32_t feature) {
    const pp_orders *orders = pp_orders_of(self, group);
    pp_order *first = orders->items, *end = first + orders->count;
    for (int64_t count = orders->count; count > 0; count /= 2)
        first += first[count / 2].feature < feature ? count - count / 2 : 0;
    if (first == end || first->feature != feature) return NULL;
    if (orders->stale) pp_drop_stale(&self->peeler, orders, first);
    return first->count ? first : NULL;
}

pp_code_range pp_mark_codes(pp_orderer *self, const pp_group *group, const pp_order *order,
                            int64_t low, int64_t high) {
    int64_t commonest = self->data->features[order->feature].commonest;
    for (int64_t i = 0; i < group->rows.word_count; i++)
        memset(self->passes + (size_t)group->rows.words[i].index * PP_WORD,
               low <= commonest && commonest <= high, PP_WORD);
    for (const pp_ranked *own = order->ranked; own < order->ranked + order->count; own++)
        self->passes[own->row] = (low <= own->code) & (own->code <= high);
    return (pp_code_range){self->passes, 1, 1};
}

/* Keeps the order of both parts, and returns the length of the first. `out` may be `ranked`. */
static uint32_t move_passing_first(const pp_ranked *ranked, uint32_t count, pp_code_range test,
                                   pp_ranked *out, pp_ranked *failing) {
    size_t passing = 0;
    for (size_t i = 0; i < count; i++) {
        pp_ranked own = ranked[i];
        out[passing] = failing[i - passing] = own;
        passing += (uint8_t)(test.column[own.row] - test.low) <= test.high - test.low;
    }
    memcpy(out + passing, failing, (count - passing) * sizeof *out);
    return (uint32_t)passing;
}

typedef struct {
    const pp_orderer *orderer;
    const pp_orders *whole;
    pp_code_range test;
    pp_order *left, *right;
    int64_t per_task;
} division;

static void divide_some(void *job, int64_t task, int worker) {
    const division *self = job;
    int64_t end = PP_MIN((task + 1) * self->per_task, self->whole->count);
    for (int64_t i = task * self->per_task; i < end; i++) {
        pp_order whole = self->whole->items[i];
        if (self->whole->stale) pp_drop_stale(&self->orderer->peeler, self->whole, &whole);
        assert(whole.room && (i == 0 || whole.feature > self->whole->items[i - 1].feature));
        uint32_t count = move_passing_first(whole.ranked, whole.count, self->test, whole.room,
                                            self->orderer->right_rows[worker]);
        pp_ranked *rest = whole.room + count;
        self->left[i] = (pp_order){whole.room, whole.room, count, whole.feature};
        self->right[i] = (pp_order){rest, rest, whole.count - count, whole.feature};
    }
}

static void keep_those_with_rows(pp_orders *orders, int64_t count) {
    pp_orders kept = {.items = orders->items};
    for (int64_t i = 0; i < count; i++) {
        pp_order order = kept.items[kept.count] = kept.items[i];
        kept.count += order.count > 0;
        kept.listed += order.count;
    }
    *orders = kept;
}

void pp_divide_orders(pp_orderer *self, const pp_group *group, pp_code_range test, pp_group *left,
                      pp_group *right) {
    pp_group *few = left->rows.rows < right->rows.rows ? left : right;
    if (self->may_peel && pp_peel(self, group, few, few == left ? right : left)) return;
    const pp_orders *whole = pp_orders_of(self, group);
    division job = {
        self, whole, test, left->orders.items, right->orders.items, pp_orders_per_task(whole)};
    pp_team_run(self->team, divide_some, &job, pp_pieces(whole->count, job.per_task),
                3 * whole->listed + 20 * whole->count, self->workers);
    if (self->team->interrupted) return;
    keep_those_with_rows(&left->orders, whole->count);
    keep_those_with_rows(&right->orders, whole->count);
    left->orders.peels = right->orders.peels = whole->peels;
    assert(left->orders.listed + right->orders.listed == whole->listed - whole->stale);
}

/* The data set's orders serve as they are, unless the booster leaves some rows out. */
static void leave_out_other_rows(pp_orderer *self, const pp_group *root, pp_arena *arena) {
    for (int64_t i = 0; i < root->rows.word_count; i++)
        for (pp_word word = root->rows.words[i]; word.bits; word.bits &= word.bits - 1)
            self->passes[pp_first_row(word)] = 1;
    pp_ranked *kept = PP_NEW(arena, self->root.listed, pp_ranked);
    if (!kept) return;
    for (pp_order *order = self->root.items; order < self->root.items + self->root.count; order++) {
        uint32_t count = 0;
        for (const pp_ranked *own = order->ranked; own < order->ranked + order->count; own++)
            kept[count] = *own, count += self->passes[own->row];
        *order = (pp_order){kept, NULL, count, order->feature};
        kept += count;
    }
    keep_those_with_rows(&self->root, self->root.count);
}

void pp_orderer_init(pp_orderer *self, const pp_dataset *data, const pp_group *root,
                     int64_t max_depth, pp_team *team, pp_arena *arena) {
    *self = (pp_orderer){
        .data = data,
        .team = team,
        .arena = arena,
        .workers = (int)PP_MIN(pp_thread_limit(team->control), data->wide_count),
    };
    if (data->wide_count == 0) return;
    pp_orders *orders = &self->root;
    orders->items = PP_NEW(arena, data->wide_count, pp_order);
    self->passes = PP_NEW(arena, pp_row_capacity(data), uint8_t);
    self->right_rows = PP_NEW(arena, self->workers, pp_ranked *);
    if (arena->failed) return;
    memset(self->passes, 0, (size_t)pp_row_capacity(data));
    uint32_t longest = 0;
    for (int32_t index = 0; index < data->source.features; index++) {
        const pp_feature *feature = &data->features[index];
        if (!feature->ranked) continue;
        orders->items[orders->count++] =
            (pp_order){feature->ranked, NULL, feature->ranked_count, index};
        orders->listed += feature->ranked_count;
        longest = PP_MAX(longest, feature->ranked_count);
    }
    if (root->rows.rows < data->rows) leave_out_other_rows(self, root, arena);
    if (max_depth == 1) return;
    self->peeler.debt = INDEXING_COST * orders->listed;

    for (int worker = 0; worker < self->workers; worker++)
        self->right_rows[worker] = PP_NEW(arena, longest, pp_ranked);
    pp_ranked *room = PP_NEW(arena, orders->listed, pp_ranked);
    for (int64_t i = 0; room && i < orders->count; room += orders->items[i++].count)
        orders->items[i].room = room;
}
