/* Handing orders down when a node loses only a few rows. See orders.h. */
#include "orders.h"

/* Peeling a listed row off costs about as much as dividing this many. */
enum { PEELING_COST = 32 };

static void index_rows(pp_orderer *orderer) {
    pp_peeler *self = &orderer->peeler;
    const pp_orders *root = &orderer->root;
    int64_t rows = pp_row_capacity(orderer->data);
    self->starts = PP_NEW(orderer->arena, rows + 2, int64_t);
    self->places = PP_NEW(orderer->arena, root->listed, uint64_t);
    self->sorted = PP_NEW(orderer->arena, 2 * (root->listed / PEELING_COST), pp_keyed);
    self->room = PP_NEW(orderer->arena, root->listed / (PEELING_COST - 1), pp_ranked);
    uint8_t *peels = PP_NEW(orderer->arena, rows, uint8_t);
    if (orderer->arena->failed) return;
    memset(peels, 0, (size_t)rows);
    memset(self->starts, 0, (size_t)(rows + 2) * sizeof *self->starts);
    for (int64_t i = 0; i < root->count; i++)
        for (uint32_t rank = 0; rank < root->items[i].count; rank++)
            self->starts[root->items[i].ranked[rank].row + 2]++;
    for (int64_t row = 0; row < rows; row++) self->starts[row + 2] += self->starts[row + 1];
    for (int64_t i = 0, done = 0; i < root->count; i++)
        for (uint32_t rank = 0; rank < root->items[i].count; rank++) {
            if (pp_interrupted_at(orderer->team, done++)) return;
            self->places[self->starts[root->items[i].ranked[rank].row + 1]++] =
                (uint64_t)i << 32 | rank;
        }
    self->peels = peels;
}

static int64_t count_places(const pp_peeler *self, const pp_rows *rows) {
    int64_t count = 0;
    for (int64_t i = 0; i < rows->word_count; i++)
        for (pp_word word = rows->words[i]; word.bits; word.bits &= word.bits - 1)
            count += self->starts[pp_first_row(word) + 1] - self->starts[pp_first_row(word)];
    return count;
}

static void make_orders(pp_orderer *orderer, const pp_rows *rows, pp_orders *orders) {
    pp_peeler *self = &orderer->peeler;
    for (int64_t i = 0; i < rows->word_count; i++)
        for (pp_word word = rows->words[i]; word.bits; word.bits &= word.bits - 1) {
            int64_t row = pp_first_row(word);
            self->peels[row] = orders->peels;
            for (int64_t place = self->starts[row]; place < self->starts[row + 1]; place++)
                self->sorted[orders->listed++] = (pp_keyed){.key = self->places[place]};
        }
    pp_sort(self->sorted, self->sorted + orders->listed, orders->listed, NULL);

    /* Each peel within a peel has a smaller room of its own. */
    pp_ranked *room = self->room;
    for (int64_t peels = 1, size = orderer->root.listed; peels < orders->peels; peels++)
        room += size /= PEELING_COST;
    for (int64_t i = 0; i < orders->listed; i++) {
        uint64_t place = self->sorted[i].key;
        const pp_order *whole = &orderer->root.items[place >> 32];
        if (i == 0 || place >> 32 != self->sorted[i - 1].key >> 32)
            orders->items[orders->count++] = (pp_order){room + i, room + i, 0, whole->feature};
        orders->items[orders->count - 1].count++;
        room[i] = whole->ranked[(uint32_t)place];
    }
}

bool pp_peel(pp_orderer *orderer, const pp_group *group, pp_group *few, pp_group *rest) {
    pp_peeler *self = &orderer->peeler;
    const pp_orders *whole = &group->orders;
    if (group->depth == 0) { /* a new tree, whose root's orders must outlive it */
        if (self->peels) memset(self->peels, 0, (size_t)pp_row_capacity(orderer->data));
        return false;
    }
    if (PEELING_COST * few->rows.rows > group->rows.rows) return false;
    if (!self->peels && (self->debt -= whole->listed) < 0) index_rows(orderer);
    if (!self->peels) return false;
    int64_t places = count_places(self, &few->rows);
    if (PEELING_COST * places > whole->listed || 2 * whole->stale > whole->listed) return false;

    few->orders.peels = whole->peels + 1;
    make_orders(orderer, &few->rows, &few->orders);
    pp_order *items =
        memcpy(rest->orders.items, whole->items, (size_t)whole->count * sizeof *items);
    rest->orders =
        (pp_orders){items, whole->count, whole->listed, whole->stale + places, whole->peels};
    return true;
}

void pp_drop_stale(const pp_peeler *self, const pp_orders *orders, pp_order *order) {
    assert(order->ranked == order->room);
    uint32_t count = 0;
    for (const pp_ranked *own = order->ranked; own < order->ranked + order->count; own++) {
        pp_ranked ranked = order->room[count] = *own;
        count += self->peels[ranked.row] == orders->peels;
    }
    order->count = count;
}
