#include "draws.h"

/* Reading one feature alone costs about as much as this many side by side. */
enum { ALONE_COST = 12 };
/* Among many wide features, searching for one's order costs about as much as marking this many. */
enum { MANY_WIDE = 64, SEARCH_COST = 16 };

typedef struct {
    uint32_t lowest, highest, lowest_after_zero;
    uint32_t example; /* the code of one random row */
} node_codes;

/* ---- Features side by side ---- */

static int64_t width_of(const pp_dealer *self, int64_t strip) {
    return PP_MIN(self->strip_cells - strip * PP_STRIP, PP_STRIP);
}

/* Strip after strip. Made once for a data set, by the first booster that needs it. */
static void lay_out_rows(const pp_dealer *self) {
    pp_dataset *data = (pp_dataset *)self->data;
    if (data->side_by_side) return;
    int64_t capacity = pp_row_capacity(data), size = capacity * self->strip_cells + PP_STRIP;
    uint8_t *codes = PP_NEW(&data->arena, size, uint8_t), *none = NULL;
    if (!codes) return;
    memset(codes, 0, (size_t)size);
    for (int64_t first = 0; first < capacity; first += PP_WORD)
        for (int32_t feature = 0; feature < data->source.features; feature++) {
            if (self->cell_of[feature] < 0) continue;
            const uint8_t *column = data->features[feature].column + first;
            int64_t strip = self->cell_of[feature] / PP_STRIP, stride = width_of(self, strip);
            uint8_t *cell = codes + strip * capacity * PP_STRIP + first * stride +
                            self->cell_of[feature] % PP_STRIP;
            for (int row = 0; row < PP_WORD; row++) cell[row * stride] = column[row];
        }
    atomic_compare_exchange_strong(&data->side_by_side, &none, codes);
}

static pp_strip strip_of(const pp_dealer *self, int64_t index) {
    return (pp_strip){self->data->side_by_side + index * pp_row_capacity(self->data) * PP_STRIP,
                      width_of(self, index)};
}

static void bound_strip(void *job, int64_t strip, int worker) {
    (void)worker;
    const pp_dealer *self = job;
    self->kernels->bound_strip(strip_of(self, strip), self->rows, self->group->rows.rows,
                               &self->bounds[strip]);
}

static void weigh_strip(void *job, int64_t strip, int worker) {
    (void)worker;
    const pp_dealer *self = job;
    const uint32_t *rows = self->rows;
    for (int32_t i = 0; i < self->group->class_count; rows += self->group->parts[i++].rows.rows) {
        self->kernels->weigh_strip(strip_of(self, strip), &self->strip_tests[strip], rows,
                                   self->weights, self->group->parts[i].rows.rows,
                                   self->sums + i * self->cells + strip * PP_STRIP);
    }
}

static node_codes read_cell(const pp_dealer *self, uint32_t cell) {
    const pp_strip_bounds *bounds = &self->bounds[cell / PP_STRIP];
    uint32_t lane = cell % PP_STRIP;
    return (node_codes){bounds->lowest[lane], bounds->highest[lane],
                        bounds->lowest_less_one[lane] + 1u, bounds->example[lane]};
}

/* ---- One feature alone ---- */

static node_codes read_alone(pp_dealer *self, int32_t feature, int64_t example) {
    const uint8_t *column = self->data->features[feature].column;
    for (int64_t i = 0; i < self->group->rows.rows; i++) self->codes[i] = column[self->rows[i]];
    uint32_t lowest = UINT32_MAX, highest = 0, lowest_less_one = UINT32_MAX;
    for (int64_t i = 0; i < self->group->rows.rows; i++) {
        lowest = PP_MIN(lowest, self->codes[i]);
        highest = PP_MAX(highest, self->codes[i]);
        lowest_less_one = PP_MIN(lowest_less_one, self->codes[i] - 1);
    }
    return (node_codes){lowest, highest, lowest_less_one + 1, self->codes[example]};
}

static bool passes(const pp_drawn *test, uint32_t code) {
    return code - test->low <= test->high - test->low;
}

static void weigh_alone(pp_dealer *self, const pp_drawn *test) {
    for (int64_t i = 0, row = 0; i < self->group->class_count; i++) {
        double total = 0;
        for (int64_t end = row + self->group->parts[i].rows.rows; row < end;) {
            double sum = 0;
            for (int64_t pause = PP_MIN(row + PP_STRETCH, end); row < pause; row++)
                sum += self->weights[self->rows[row]] * passes(test, self->codes[row]);
            total += sum;
        }
        self->sums[i * self->cells + test->cell] = total;
    }
}

/* ---- A wide feature ---- */

static node_codes read_order(const pp_dealer *self, const pp_order *order, int64_t example) {
    const pp_feature *feature = &self->data->features[order->feature];
    const pp_ranked *ranked = order->ranked;
    int64_t known = pp_rank_of(feature, ranked, order->count, feature->codes);
    uint32_t lowest = known ? ranked->code : UINT32_MAX,
             highest = known ? ranked[known - 1].code : 0;
    if (order->count < self->group->rows.rows)
        lowest = PP_MIN(lowest, feature->commonest), highest = PP_MAX(highest, feature->commonest);
    node_codes codes = {known < order->count ? 0 : lowest, highest, lowest, feature->commonest};
    for (int64_t i = 0; feature->kind == PP_CATEGORY && i < order->count; i++)
        if (ranked[i].row == self->rows[example]) codes.example = ranked[i].code;
    return codes;
}

/* ---- Dealing ---- */

static uint32_t below(uint64_t count, uint32_t bits) { return (uint32_t)(count * bits >> 32); }

static pp_drawn draw_test(pp_kind kind, node_codes codes, uint32_t bits) {
    pp_drawn test = {.low = codes.example, .high = codes.example, .highest = codes.highest};
    if (kind == PP_CATEGORY) return test;
    /* With NaN in the node, one more threshold splits it off alone. */
    test.saw_missing = kind == PP_NUMBER_OR_MISSING && codes.lowest == 0;
    uint32_t lowest = test.saw_missing ? codes.lowest_after_zero : codes.lowest;
    test.high = lowest + below(codes.highest - lowest + test.saw_missing, bits);
    test.low = test.saw_missing && (bits & 1 || test.high == codes.highest);
    return test;
}

/* False, with nothing marked, if so few draws will miss that searching the orders is quicker. */
static bool mark_listed(pp_dealer *self, bool mark) {
    if (self->data->wide_count < MANY_WIDE) return false;
    const pp_orders *orders = pp_orders_of(self->orderer, self->group);
    if (orders->count * orders->count > SEARCH_COST * self->wanted * self->data->wide_count)
        return false;
    for (int64_t i = 0; i < orders->count; i++) self->may_vary[orders->items[i].feature] = mark;
    return true;
}

void pp_deal(pp_dealer *self, const pp_group *group) {
    self->group = group;
    self->count = 0;
    self->kernels->list(group->rows.words, group->rows.word_count, self->rows);
    if (group->rows.rows >= PP_STRETCH && pp_team_interrupted(self->team)) return;
    int64_t work = self->strips * group->rows.rows;
    bool at_root = group->depth == 0;
    self->bounds = self->all_bounds + at_root * self->strips;
    if (!at_root || !self->knows_root)
        pp_team_run(self->team, bound_strip, self, self->strips, work, PP_MAX_THREADS);
    self->knows_root = true;

    /* Fisher and Yates's shuffle, as far as it is needed. Constant features do not count. */
    int64_t features = self->data->source.features, turn = 0, count = 0;
    int64_t alone = self->strip_cells, wide = self->cells; /* the next cell of each kind */
    int64_t example =
        below((uint64_t)group->rows.rows, (uint32_t)pp_draw(group->key, PP_DRAW_EXAMPLE));
    for (int64_t index = 0; index < self->strips; index++) {
        pp_strip strip = strip_of(self, index);
        memcpy(self->bounds[index].example, strip.codes + self->rows[example] * strip.width,
               PP_STRIP);
    }
    bool marked = mark_listed(self, true);
    for (; turn < features && count < self->wanted && !self->team->interrupted; turn++) {
        uint64_t bits = pp_draw(group->key, (uint64_t)(PP_DRAW_FEATURES + turn));
        int64_t place = turn + below((uint64_t)(features - turn), (uint32_t)(bits >> 32));
        int32_t index = self->deck[place];
        self->deck[place] = self->deck[turn];
        self->dealt[turn] = (int32_t)place;
        if (marked && !self->may_vary[index]) continue;
        int32_t cell = self->cell_of[index];
        const pp_feature *feature = &self->data->features[index];
        const pp_order *order = feature->ranked ? pp_find_order(self->orderer, group, index) : NULL;
        if (!order && !pp_is_narrow(feature)) continue;
        node_codes codes = order      ? read_order(self, order, example)
                           : cell < 0 ? read_alone(self, index, example)
                                      : read_cell(self, (uint32_t)cell);
        pp_drawn *test = &self->tests[count];
        *test = draw_test(feature->kind, codes, (uint32_t)bits);
        test->feature = index;
        test->cell = cell;
        test->order = order;
        bool varies = codes.lowest < codes.highest;
        count += varies;
        if (cell >= 0) {
            pp_strip_tests *strip = &self->strip_tests[cell / PP_STRIP];
            strip->low[cell % PP_STRIP] = (uint8_t)test->low;
            strip->span[cell % PP_STRIP] = (uint8_t)(test->high - test->low);
        } else {
            if (group->rows.rows >= PP_STRETCH) pp_team_interrupted(self->team);
            if (!varies || !self->weighs) continue;
            test->cell = (int32_t)(order ? wide++ : alone++);
            if (!order) weigh_alone(self, test);
        }
    }
    if (marked) mark_listed(self, false);
    self->count = count;
    self->used_cells = pp_round_up(alone, PP_LANES);
    while (turn-- > 0) self->deck[self->dealt[turn]] = self->dealt[turn];
    if (self->weighs)
        pp_team_run(self->team, weigh_strip, self, self->strips, 5 * work, PP_MAX_THREADS);
}

pp_code_range pp_range_of(pp_dealer *self, const pp_drawn *test) {
    if (test->order)
        return pp_mark_codes(self->orderer, self->group, test->order, test->low, test->high);
    const uint8_t *column = self->data->features[test->feature].column;
    return (pp_code_range){column, (uint8_t)test->low, (uint8_t)test->high};
}

void pp_dealer_init(pp_dealer *self, pp_tally *tally, pp_orderer *orderer, const double *weights,
                    const pp_settings *settings, pp_arena *arena) {
    const pp_dataset *data = tally->data;
    int64_t features = data->source.features, beside = 0;
    *self = (pp_dealer){
        .data = data,
        .kernels = tally->kernels,
        .team = tally->team,
        .rows = PP_NEW(arena, data->rows + PP_WORD, uint32_t),
        .orderer = orderer,
        .weights = weights,
        .wanted = pp_tried_features(data, settings),
        .weighs = settings->random_tests,
        .deck = PP_NEW(arena, features, int32_t),
        .dealt = PP_NEW(arena, features, int32_t),
        .may_vary = PP_NEW(arena, features, bool),
        .cell_of = PP_NEW(arena, features, int32_t),
    };
    if (arena->failed) return;
    bool tries_many = ALONE_COST * self->wanted >= features;
    int64_t alone = 0;
    for (int32_t index = 0; index < features; index++) {
        const pp_feature *feature = &data->features[index];
        bool in_strip = tries_many && pp_is_narrow(feature);
        self->deck[index] = index;
        self->may_vary[index] = pp_is_narrow(feature);
        self->cell_of[index] = in_strip ? (int32_t)beside++ : -1;
        alone += !in_strip && pp_is_narrow(feature);
    }
    self->strip_cells = pp_round_up(beside, PP_LANES);
    self->strips = pp_pieces(beside, PP_STRIP);
    self->cells = self->strip_cells + pp_round_up(PP_MIN(alone, self->wanted), PP_LANES);
    self->tests = PP_NEW(arena, self->wanted, pp_drawn);
    self->all_bounds = PP_NEW(arena, 2 * self->strips, pp_strip_bounds);
    self->strip_tests = PP_NEW(arena, self->strips, pp_strip_tests);
    self->sums = PP_NEW(arena, self->weighs * data->classes * self->cells, double);
    self->codes = PP_NEW(arena, alone ? data->rows : 0, uint32_t);
    if (arena->failed) return;
    /* Cells that no test uses are computed too, and ignored. */
    memset(self->strip_tests, 0, (size_t)self->strips * sizeof *self->strip_tests);
    memset(self->sums, 0, (size_t)(self->weighs * data->classes * self->cells) * sizeof(double));
    if (beside) lay_out_rows(self);
    if (beside && !data->side_by_side) arena->failed = true;
}
