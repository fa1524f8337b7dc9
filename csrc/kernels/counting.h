/* Building one panel's part of a histogram. */

enum { PREFETCH_ROWS = 32 };

typedef struct {
    vector parts[PARTS];
} slot;

/* An assignment would be compiled to narrower moves. */
INLINE void copy_slot(slot *to, const slot *from) {
    UNROLLED
    for (int part = 0; part < PARTS; part++) to->parts[part] = from->parts[part];
}

INLINE void clear_slots(slot *slots, int count) {
    for (int i = 0; i < count; i++) {
        vector zero = {0};
        __asm__("" : "+r"(i)); /* a call to memset costs more than these few stores */
        UNROLLED
        for (int part = 0; part < PARTS; part++) slots[i].parts[part] = zero;
    }
}

INLINE void add_cell(slot *slots, size_t code, int lane, double weight) {
    char *cells = (char *)slots + code * sizeof(slot);
    __asm__("" : "+r"(cells)); /* so that the lane becomes part of the instruction */
    ((double *)cells)[lane] += weight;
}

INLINE void add_row(uint64_t codes, double weight, int lanes, slot *slots) {
    UNROLLED
    for (int lane = 0; lane < lanes; lane++)
        add_cell(slots, codes >> 8 * lane & 0xff, lane, weight);
}

/* The loop that training spends most of its time in: one addition per lane and row. Codes are read
 * two rows ahead, so that each addition's address is known when the processor reaches it. */
INLINE void add_rows(const uint64_t *packed, const uint32_t *rows, const double *weights,
                     int64_t count, int lanes, slot *slots) {
    /* A long list's rows may be in no cache, and take longer to come. */
    int64_t i = 0, ahead = count > PP_STRETCH / 8 ? 3 * PREFETCH_ROWS : PREFETCH_ROWS;
    if (count > PREFETCH_ROWS)
        for (uint64_t codes = packed[rows[0]], next = packed[rows[1]]; i + ahead < count; i++) {
            __builtin_prefetch(packed + rows[i + ahead]);
            uint64_t after_next = packed[rows[i + 2]];
            add_row(codes, weights[i], lanes, slots);
            codes = next, next = after_next;
        }
    for (; i < count; i++) add_row(packed[rows[i]], weights[i], lanes, slots);
}

/* For so few rows that clearing and folding a table of packed codes would cost more. */
INLINE void add_rows_unpacked(const pp_panel *panel, const uint32_t *rows, const double *weights,
                              int64_t count, int lanes, slot *bins) {
    for (int layer = 0; layer < panel->layer_count; bins += panel->layers[layer++].height) {
        const uint8_t *digits = panel->layers[layer].digits;
        for (int64_t i = 0; i < count; i++) {
            const uint8_t *codes = (const uint8_t *)(panel->rows + rows[i]);
            double weight = weights[i];
            UNROLLED
            for (int lane = 0; lane < lanes; lane++)
                add_cell(bins, digits[codes[lane]], lane, weight);
        }
    }
}

INLINE void add_slot(slot *sum, const slot *addend) {
    UNROLLED
    for (int part = 0; part < PARTS; part++) sum->parts[part] += addend->parts[part];
}

/* Adds `count` slots, `step` apart, to the sum. Two chains of additions run side by side. */
INLINE void add_slots(slot *sum_inout, const slot *first, int count, int step) {
    slot even, odd = {0};
    copy_slot(&even, sum_inout);
    for (; count > 1; count -= 2, first += 2 * step)
        add_slot(&even, first), add_slot(&odd, first + step);
    if (count) add_slot(&even, first);
    add_slot(&even, &odd);
    copy_slot(sum_inout, &even);
}

/* Adds each layer's margin of the table to its bins, summing out the leading digit in turn. */
INLINE void fold(const pp_panel *panel, slot *table, slot *bins) {
    for (int layer = 0, rest = panel->codes; layer < panel->layer_count; layer++) {
        int height = panel->layers[layer].height;
        rest /= height;
        for (int digit = 0; digit < height; digit++)
            add_slots(bins++, table + digit * rest, rest, 1);
        for (int i = 0; rest > 1 && i < rest; i++)
            add_slots(table + i, table + rest + i, height - 1, rest);
    }
}

INLINE void deliver(pp_destination to, int64_t index, const slot *value) {
    if (to.counted) copy_slot((slot *)to.counted + index, value);
    if (!to.updated) return;
    UNROLLED
    for (int part = 0; part < PARTS; part++)
        ((slot *)to.updated)[index].parts[part] =
            ((const slot *)to.base)[index].parts[part] + to.factor * value->parts[part];
}

/* Turns the weight in each code into the weight that each test sends left. */
INLINE void deliver_layer(const pp_layer *layer, const slot *bins, pp_destination to) {
    int64_t first = layer->first_slot;
    int height = layer->height;
    if (layer->kind == PP_CATEGORY) {
        for (int code = 0; code < height; code++) deliver(to, first + code, &bins[code]);
        return;
    }
    slot below = {0};
    if (layer->kind == PP_NUMBER_OR_MISSING) {
        deliver(to, first, &below);
        for (int code = 1; code < height; code++) {
            add_slot(&below, &bins[code]);
            deliver(to, first + code, &below);
        }
        below = (slot){0};
        first += height;
    }
    for (int code = 0; code < height; code++) {
        add_slot(&below, &bins[code]);
        deliver(to, first + code, &below);
    }
}

/* The weight in each code of each of the panel's layers. */
INLINE void fill_bins(const pp_panel *panel, const uint32_t *rows, const double *weights,
                      int64_t count, int lanes, slot *bins) {
    if (panel->layer_count == 1) {
        add_rows(panel->rows, rows, weights, count, lanes, bins);
    } else if (count * (6 * panel->layer_count - 4) < panel->codes) {
        add_rows_unpacked(panel, rows, weights, count, lanes, bins);
    } else {
        slot table[PP_CODES];
        clear_slots(table, panel->codes);
        add_rows(panel->rows, rows, weights, count, lanes, table);
        fold(panel, table, bins);
    }
}

KERNEL void count_panel(const pp_panel *panel, const uint32_t *rows, const double *weights,
                        int64_t count, const pp_destination *destination) {
    assert(count <= PP_STRETCH);
    slot bins[PP_CODES];
    int height = 0;
    for (int layer = 0; layer < panel->layer_count; layer++) height += panel->layers[layer].height;
    clear_slots(bins, height);
    if (panel->width <= 2) fill_bins(panel, rows, weights, count, 2, bins);
    else if (panel->width <= 4) fill_bins(panel, rows, weights, count, 4, bins);
    else fill_bins(panel, rows, weights, count, PP_LANES, bins);

    const slot *layer_bins = bins;
    for (int layer = 0; layer < panel->layer_count; layer_bins += panel->layers[layer++].height)
        deliver_layer(&panel->layers[layer], layer_bins, *destination);
}
