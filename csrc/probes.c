#include "probes.h"

typedef enum { FROM_ZERO, FROM_MISSING, ONLY } range_start;

static int32_t probe(pp_prober *self, int digit, range_start start, int end) {
    if (end < 0 && start == FROM_ZERO) return PP_NO_ROW;
    int32_t *mask = &self->latest[digit][start][(uint8_t)end];
    if (*mask <= self->first_probe) {
        int low = start == ONLY ? end : start == FROM_MISSING ? PP_BYTE_MISSING : 0;
        self->circuit->probes[self->circuit->probe_count++] =
            (pp_probe){(uint8_t)digit, (uint8_t)low, (uint8_t)end};
        *mask = (int32_t)self->circuit->probe_count;
    }
    return *mask;
}

static void probe_test(pp_prober *self, const pp_node *node, int32_t rank, int low_bits,
                       pp_fork *fork) {
    range_start start = node->test == PP_EQUALS    ? ONLY
                        : node->test == PP_AT_MOST ? FROM_ZERO
                                                   : FROM_MISSING;
    int high = rank >> low_bits, low = rank & ((1 << low_bits) - 1);
    fork->surely = fork->high = fork->low = PP_NO_ROW;
    if (isnan(node->value)) {
        assert(start == ONLY);
        fork->surely = probe(self, PP_HIGH_DIGIT, ONLY, PP_BYTE_MISSING);
    } else if (low_bits == 0) {
        fork->surely = probe(self, PP_HIGH_DIGIT, start, high);
    } else {
        if (start != ONLY) fork->surely = probe(self, PP_HIGH_DIGIT, start, high - 1);
        fork->high = probe(self, PP_HIGH_DIGIT, start, high);
        fork->low = probe(self, PP_LOW_DIGIT, start == ONLY ? ONLY : FROM_ZERO, low);
    }
}

static bool tests_a_small_category(const pp_node *node) {
    double value = node->value;
    return node->test == PP_EQUALS &&
           (isnan(value) || (value >= 0 && value < PP_BYTE_MISSING && value == floor(value)));
}

/* A cut just below a category gives that value a rank of its own. Each key becomes its rank. */
static int32_t list_cuts(pp_prober *self, pp_keyed *tests, int64_t count, bool categories) {
    int32_t cuts = 0;
    for (int64_t i = 0; i < count && tests[i].key != PP_NAN_KEY; i++) {
        double value = pp_value_of(tests[i].key);
        if (cuts == 0 || value > self->cuts[cuts - 1]) {
            if (categories && value > -INFINITY) self->cuts[cuts++] = nextafter(value, -INFINITY);
            self->cuts[cuts++] = value;
        }
        tests[i].key = (uint64_t)cuts - 1;
    }
    return cuts;
}

static void store_cuts(pp_prober *self, pp_ranking *ranking) {
    int32_t count = ranking->cut_count, levels = 32 - __builtin_clz((unsigned)count + 1);
    if (count <= PP_FEW_CUTS) {
        double *cuts = PP_NEW(self->arena, count, double);
        if (cuts) ranking->cuts = memcpy(cuts, self->cuts, (size_t)count * sizeof *cuts);
        return;
    }
    uint64_t *heap = PP_NEW(self->arena, 1 << levels, uint64_t);
    /* In ascending order, each trailing zero of a key's place lifts it by one level. At least
     * one spare key pads the end, so NaN alone gets the highest rank. */
    for (int32_t place = 1; heap && place < 1 << levels; place++)
        heap[((1 << levels) + place) >> (__builtin_ctz((unsigned)place) + 1)] =
            place <= count ? pp_key_of(self->cuts[place - 1]) : PP_NAN_KEY - 1;
    ranking->heap = heap;
    ranking->levels = levels;
    ranking->low_bits = (levels + 1) / 2;
}

bool pp_probe_tests(pp_prober *self, pp_keyed *tests, int64_t count, pp_ranking *ranking) {
    bool categories = false, small_categories = true;
    for (int64_t i = 0; i < count; i++) {
        const pp_node *node = &self->nodes[tests[i].item];
        categories |= node->test == PP_EQUALS;
        small_categories = small_categories && tests_a_small_category(node);
    }
    *ranking =
        (pp_ranking){.cut_count = small_categories ? 0 : list_cuts(self, tests, count, categories)};
    if (ranking->cut_count >= PP_BYTE_MISSING * PP_CODES) return false;
    if (!small_categories) store_cuts(self, ranking);
    assert(ranking->cut_count >> ranking->low_bits < PP_BYTE_MISSING);

    self->first_probe = self->circuit->probe_count;
    for (int64_t i = 0; i < count; i++) {
        const pp_node *node = &self->nodes[tests[i].item];
        int32_t rank = isnan(node->value) ? 0
                       : small_categories ? (int32_t)node->value
                                          : (int32_t)tests[i].key;
        probe_test(self, node, rank, ranking->low_bits,
                   &self->circuit->forks[self->fork_of[tests[i].item]]);
    }
    ranking->probes = (int32_t)(self->circuit->probe_count - self->first_probe);
    return !self->arena->failed;
}
