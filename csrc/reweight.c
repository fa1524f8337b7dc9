#include "reweight.h"

#include "elementary.h"

enum { TASK_ROWS = 1 << 16 };

static const double MOST_SCALE = 1e100;
/* Far below a node's limit, which leaves the nodes room to subtract. */
static const double MOST_ROOT_MAGNITUDES = 256;

/* ---- The first round ---- */

static void select_rows(const pp_dataset *data, const uint8_t *included, pp_word *words) {
    for (int64_t label = 0, word = 0; label < data->classes; label++)
        for (int64_t rows = data->class_rows[label]; rows > 0; rows -= PP_WORD, word++) {
            uint64_t all = rows >= PP_WORD ? UINT64_MAX : (UINT64_C(1) << rows) - 1;
            words[word] = (pp_word){included ? 0 : all, (uint32_t)word, (int32_t)label};
        }
    for (int64_t i = 0; included && i < data->source.rows; i++) {
        uint32_t row = data->row_of[i];
        if (included[i] && row < pp_row_capacity(data))
            words[row / PP_WORD].bits |= UINT64_C(1) << row % PP_WORD;
    }
}

static void form_parts(pp_reweighter *self, pp_arena *arena) {
    const pp_dataset *data = self->tally->data;
    pp_group *root = &self->root;
    pp_class_part *part = NULL;
    for (int64_t index = 0; index < data->word_count; index++) {
        pp_word word = root->rows.words[index], *kept = root->rows.words + root->rows.word_count;
        if (!word.bits) continue;
        if (!part || part->label != word.label) {
            part = &root->parts[root->class_count++];
            *part = (pp_class_part){
                .rows.words = kept,
                .label = word.label,
                .borrowed = true,
                .stale = true,
            };
        }
        *kept = word;
        part->rows.word_count++;
        root->rows.word_count++;
    }
    /* In one piece, which a system that overcommits memory still refuses if it is too large. */
    int64_t cells = self->tally->counts * data->slots * PP_LANES;
    double *histograms = PP_NEW(arena, root->class_count * cells, double);
    for (part = root->parts; histograms && part < root->parts + root->class_count; part++) {
        part->histogram = histograms + (part - root->parts) * cells;
        part->rows.rows = self->tally->kernels->count_rows(part->rows.words, part->rows.word_count);
        root->rows.rows += part->rows.rows;
    }
}

/* Applies the scale and the two factors to every row of a class, and enforces the floor. */
static void rewrite_class(pp_reweighter *self, int32_t index, const uint64_t *right,
                          double right_factor, double wrong_factor) {
    pp_class_part *part = &self->root.parts[index];
    double *weights = self->weighting.weights, lightest = 1;
    double scale = self->weighting.scales[part->label], factors[] = {right_factor, wrong_factor};
    for (int64_t i = 0; i < part->rows.word_count; i++)
        for (pp_word word = part->rows.words[i]; word.bits; word.bits &= word.bits - 1) {
            int64_t row = pp_first_row(word);
            bool is_wrong = right && !(right[word.index] >> row % PP_WORD & 1);
            double weight = weights[row] * scale * factors[is_wrong];
            weights[row] = weight = PP_MAX(weight, PP_WEIGHT_FLOOR);
            lightest = PP_MIN(lightest, weight);
        }
    self->weighting.scales[part->label] = 1;
    self->classes[index].lightest = lightest;
    part->stale = true;
}

static void copy_weights(void *job, int64_t task, int worker) {
    (void)worker;
    pp_reweighter *self = job;
    const pp_dataset *data = self->tally->data;
    int64_t end = PP_MIN((task + 1) * TASK_ROWS, pp_row_capacity(data));
    for (int64_t row = task * TASK_ROWS; row < end; row++)
        self->weighting.weights[row] = data->weights ? data->weights[row] : 1;
}

void pp_set_first_weights(pp_reweighter *self) {
    const pp_dataset *data = self->tally->data;
    const pp_group *root = &self->root;
    double *weights = self->weighting.weights, total = (double)root->rows.rows, lightest = 1;
    int64_t capacity = pp_row_capacity(data);
    pp_team_run(self->tally->team, copy_weights, self, pp_pieces(capacity, TASK_ROWS), capacity,
                PP_MAX_THREADS);
    if (self->tally->team->interrupted) return;
    if (data->weights) {
        total = pp_weigh(&root->rows, weights);
        for (int64_t row = 0; row < capacity; row++)
            lightest = weights[row] > 0 ? PP_MIN(lightest, weights[row]) : lightest;
    }
    for (int32_t i = 0; i < root->class_count; i++) {
        self->weighting.scales[root->parts[i].label] = 1 / total;
        self->classes[i].lightest = lightest;
        if (lightest < PP_WEIGHT_FLOOR * PP_MAX(total, 1) || 1 / total > MOST_SCALE)
            rewrite_class(self, i, NULL, 1, 1);
    }
}

void pp_reweighter_init(pp_reweighter *self, pp_tally *tally, const uint8_t *included,
                        pp_arena *arena) {
    const pp_dataset *data = tally->data;
    *self = (pp_reweighter){
        .root.rows.words = PP_NEW(arena, data->word_count + 1, pp_word),
        .root.parts = PP_NEW(arena, data->classes, pp_class_part),
        .weighting.weights = PP_NEW(arena, pp_row_capacity(data), double),
        .weighting.scales = PP_NEW(arena, data->classes, double),
        .tally = tally,
        .classes = PP_NEW(arena, data->classes, pp_class_state),
        .fewer_words = PP_NEW(arena, data->word_count + 1, pp_word),
        .multipliers = PP_NEW(arena, data->classes, double),
        .right = PP_NEW(arena, data->word_count, uint64_t),
        .right_rows = PP_NEW(arena, data->classes, int64_t),
    };
    if (arena->failed) return;
    select_rows(data, included, self->root.rows.words);
    form_parts(self, arena);
}

/* ---- Every round ---- */

void pp_refresh_root(pp_reweighter *self) {
    pp_class_part *parts = self->root.parts, *end = parts + self->root.class_count;
    pp_tally *tally = self->tally;
    pp_tally_clear(tally);
    for (pp_class_part *part = parts; part < end; part++) {
        part->stale = part->stale || part->magnitudes > MOST_ROOT_MAGNITUDES * part->weight;
        if (part->stale) pp_tally_add(tally, &part->rows)->destination.counted = part->histogram;
    }
    if (tally->request_count == 0) return;
    pp_tally_gather(tally, self->weighting.weights);
    pp_tally_count(tally);
    const pp_request *request = tally->requests;
    for (pp_class_part *part = parts; part < end; part++)
        if (part->stale) pp_set_summed_weight(part, request++->weight), part->stale = false;
}

static void record_leaf(void *context, const pp_group *group, const pp_class_part *heaviest,
                        pp_node *leaf) {
    (void)group, (void)leaf;
    pp_reweighter *self = context;
    uint64_t *right = self->right;
    self->right_rows[heaviest->label] += heaviest->rows.rows;
    for (const pp_word *word = heaviest->rows.words, *end = word + heaviest->rows.word_count;
         word < end; word++)
        right[word->index] |= word->bits;
}

pp_leaf_visitor pp_record_mistakes(pp_reweighter *self) {
    const pp_dataset *data = self->tally->data;
    memset(self->right, 0, (size_t)data->word_count * sizeof *self->right);
    memset(self->right_rows, 0, (size_t)data->classes * sizeof *self->right_rows);
    return (pp_leaf_visitor){record_leaf, self};
}

/* The part's wrong rows, or its right ones, written to `words`. */
static pp_rows pick(const pp_reweighter *self, const pp_class_part *part, bool wrong,
                    pp_word *words) {
    int64_t right_rows = self->right_rows[part->label], count = 0;
    uint64_t flip = wrong ? UINT64_MAX : 0;
    for (int64_t i = 0; i < part->rows.word_count; i++) {
        pp_word word = part->rows.words[i];
        word.bits &= self->right[word.index] ^ flip;
        words[count] = word;
        count += word.bits != 0;
    }
    return (pp_rows){words, count, wrong ? part->rows.rows - right_rows : right_rows};
}

static pp_word *room_of(const pp_reweighter *self, const pp_class_part *part) {
    return self->fewer_words + (part->rows.words - self->root.rows.words);
}

double pp_measure_error(pp_reweighter *self) {
    const pp_group *root = &self->root;
    pp_tally_clear(self->tally);
    for (int32_t i = 0; i < root->class_count; i++) {
        const pp_class_part *part = &root->parts[i];
        pp_class_state *state = &self->classes[i];
        int64_t wrong_rows = part->rows.rows - self->right_rows[part->label];
        state->mostly_wrong = 2 * wrong_rows > part->rows.rows;
        state->fewer = NULL;
        if (wrong_rows == 0 || wrong_rows == part->rows.rows) continue;
        pp_rows fewer = pick(self, part, !state->mostly_wrong, room_of(self, part));
        state->fewer = pp_tally_add(self->tally, &fewer);
    }
    pp_tally_gather(self->tally, self->weighting.weights);

    self->measured_at = self->tally->batch;
    self->wrong_weight = self->right_weight = 0;
    for (int32_t i = 0; i < root->class_count; i++) {
        const pp_class_part *part = &root->parts[i];
        const pp_class_state *state = &self->classes[i];
        double fewer = state->fewer ? state->fewer->weight : 0, more = part->weight - fewer;
        if (more < part->weight / 64) { /* the subtraction has cancelled too many digits */
            pp_rows rows = pick(self, part, state->mostly_wrong, room_of(self, part));
            more = pp_weigh(&rows, self->weighting.weights);
        }
        double scale = self->weighting.scales[part->label];
        self->wrong_weight += (state->mostly_wrong ? more : fewer) * scale;
        self->right_weight += (state->mostly_wrong ? fewer : more) * scale;
    }
    return self->wrong_weight / (self->wrong_weight + self->right_weight);
}

void pp_reweight(pp_reweighter *self, double alpha) {
    assert(self->measured_at == self->tally->batch);
    /* exp(-alpha) itself may underflow where the factor of the right rows does not. */
    double half = pp_exp(-alpha / 2);
    double wrong_factor = 1 / (self->wrong_weight + self->right_weight * half * half);
    double right_factor = half * wrong_factor * half;

    pp_tally *tally = self->tally;
    for (int32_t i = 0; i < self->root.class_count; i++) {
        pp_class_part *part = &self->root.parts[i];
        pp_class_state *state = &self->classes[i];
        double *scale = &self->weighting.scales[part->label];
        double new_scale = *scale * (state->mostly_wrong ? wrong_factor : right_factor);
        double multiplier = !state->fewer         ? 1
                            : state->mostly_wrong ? half * half
                                                  : 1 / (half * half);
        double lightest = state->lightest * PP_MIN(multiplier, 1);
        bool in_range = lightest * PP_MIN(new_scale, 1) >= PP_WEIGHT_FLOOR &&
                        new_scale <= MOST_SCALE && new_scale >= 1 / MOST_SCALE &&
                        multiplier <= MOST_SCALE;
        if (state->fewer)
            self->multipliers[state->fewer - tally->requests] = in_range ? multiplier : 1;
        state->rewrite = !in_range;
        if (!in_range) continue;
        *scale = new_scale;
        state->lightest = lightest;
        if (!state->fewer) continue;
        part->magnitudes += part->weight;
        part->weight += (multiplier - 1) * state->fewer->weight;
        part->magnitudes += PP_MAX(multiplier - 1, 0) * state->fewer->weight;
        state->fewer->destination = (pp_destination){
            .updated = part->histogram, .base = part->histogram, .factor = multiplier - 1};
    }
    pp_tally_multiply(tally, self->multipliers, self->weighting.weights);
    pp_tally_count(tally);
    for (int32_t i = 0; i < self->root.class_count; i++)
        if (self->classes[i].rewrite)
            rewrite_class(self, i, self->right, right_factor, wrong_factor);
}
