/* The gain of every test in a node.
 *
 * With the node's weight scaled to 1, class shares p[c], and L[c] sent left, L in all, the drop in
 * Gini impurity is   sum over c of (L[c] - p[c] L)^2   over   L (1 - L).
 * This form takes one division, and an error in L[c] moves it by no more than that error. */

/* Keeps squares out of the slow denormal range. */
#define LEAST_LEFT 1e-30
/* With the sign of L (1 - L) dropped, this keeps an empty side's residue from becoming a gain. */
#define LEAST_BALANCE 1e-12
/* From here on, the processor cannot foresee the reads of so many histograms, and gains are small.
 */
#define MANY_CLASSES 12

/* `count` vectors of gains. Class c's cells start at cells[c][offset]. */
INLINE void compute_gains(const pp_mixture *node, const double *const *cells,
                          const double *row_counts, int64_t offset, int count, vector *gains,
                          const pp_ends *ends) {
    vector left[PP_TILE], spread[PP_TILE], lean[PP_TILE]; /* the sum of p[c] (L[c] - p[c] L) */
    UNROLLED
    for (int i = 0; i < count; i++) left[i] = splat(LEAST_LEFT), spread[i] = lean[i] = splat(0);
    if (node->classes == 2) { /* the two deviations are opposite */
        const vector *first = (const vector *)(cells[0] + offset);
        const vector *second = (const vector *)(cells[1] + offset);
        UNROLLED
        for (int i = 0; i < count; i++) {
            vector own = first[i] * node->factors[0];
            left[i] += own + second[i] * node->factors[1];
            vector deviation = own - left[i] * node->shares[0];
            spread[i] = (deviation + deviation) * deviation;
            lean[i] = deviation * (node->shares[0] - node->shares[1]);
        }
    } else {
        for (int32_t c = 0; c < node->classes; c++) {
            const vector *own = (const vector *)(cells[c] + offset);
            UNROLLED
            for (int i = 0; i < count; i++) left[i] += own[i] * node->factors[c];
        }
        for (int32_t c = 0; c < node->classes; c++) {
            const vector *own = (const vector *)(cells[c] + offset);
            UNROLLED
            for (int i = 0; i < count; i++) {
                if (node->classes >= MANY_CLASSES && i % PARTS == 0)
                    __builtin_prefetch(own + i + PP_TILE * PARTS);
                vector deviation = own[i] * node->factors[c] - left[i] * node->shares[c];
                spread[i] += deviation * deviation;
                lean[i] += deviation * node->shares[c];
            }
        }
    }
    UNROLLED
    for (int i = 0; i < count; i++) {
        vector balance = (vector)((vector_mask)(left[i] * (1 - left[i])) & INT64_MAX);
        gains[i] = spread[i] / larger(balance, splat(LEAST_BALANCE));
        if (!ends) continue;
        vector impurity = left[i] * node->impurity - 2 * lean[i] - gains[i] * (1 - left[i]);
        ((vector *)(ends->left + offset))[i] = left[i];
        ((vector *)(ends->left_impurity + offset))[i] = impurity;
        ((vector *)(ends->right_impurity + offset))[i] = node->impurity - gains[i] - impurity;
    }
    if (node->least_side > 0) {
        UNROLLED
        for (int i = 0; i < count; i++) {
            vector heavier = larger(left[i], 1 - left[i]);
            gains[i] = choose(1 - heavier >= node->least_side, gains[i], splat(-1));
        }
    }
    if (row_counts) {
        UNROLLED
        for (int i = 0; i < count; i++) {
            vector rows = ((const vector *)(row_counts + offset))[i];
            gains[i] = choose(rows >= node->fewest_rows, gains[i], splat(-1));
            gains[i] = choose(rows <= node->most_rows, gains[i], splat(-1));
        }
    }
}

INLINE void find_peaks(const double *gains, int64_t slots, double *peaks) {
    UNROLLED
    for (int part = 0; part < PARTS; part++) {
        const vector *column = (const vector *)gains + part;
        vector even = column[0], odd = column[(slots - 1) * PARTS];
        for (int64_t i = 1; i + 1 < slots; i += 2) {
            odd = larger(odd, column[i * PARTS]);
            even = larger(even, column[(i + 1) * PARTS]);
        }
        ((vector *)peaks)[part] = larger(even, odd);
    }
}

INLINE double largest_lane(vector lanes) {
    double values[WIDTH];
    memcpy(values, &lanes, sizeof values);
    UNROLLED
    for (int half = WIDTH / 2; half > 0; half /= 2) {
        UNROLLED
        for (int i = 0; i < half; i++) values[i] = PP_MAX(values[i], values[i + half]);
    }
    return values[0];
}

KERNEL double highest(const double *gains, int64_t slots) {
    vector best = splat(-1);
    for (int64_t i = 0; i < slots * PARTS; i++) best = larger(best, ((const vector *)gains)[i]);
    return largest_lane(best);
}

KERNEL double first_reaching(const double *gains, const double *ranks, int64_t slots, double cutoff,
                             double from) {
    vector none = splat(-INFINITY), first = none;
    for (int64_t i = 0; i < slots * PARTS; i++) {
        vector rank = ((const vector *)ranks)[i], negated = choose(rank >= from, -rank, none);
        first = larger(first, choose(((const vector *)gains)[i] >= cutoff, negated, none));
    }
    return -largest_lane(first);
}

KERNEL int64_t list_reaching(const double *gains, int64_t slots, double cutoff, int32_t *cells) {
    int64_t count = 0;
    for (int64_t first = 0, end = slots * PP_LANES; first < end; first += 64) {
        uint64_t reaching = 0;
        for (int64_t cell = PP_MIN(first + 64, end); cell > first; cell -= PP_LANES) {
            UNROLLED
            for (int i = WIDTH; i <= PP_LANES; i += WIDTH)
                reaching =
                    reaching << WIDTH | lanes_of(*(const vector *)(gains + cell - i) >= cutoff);
        }
        for (; reaching; reaching &= reaching - 1)
            cells[count++] = (int32_t)(first + __builtin_ctzll(reaching));
    }
    return count;
}

INLINE void scan_tile(const pp_mixture *node, int64_t cell, int count, double *gains,
                      const pp_ends *ends, vector *best_inout) {
    vector tile[PP_TILE];
    compute_gains(node, node->histograms, node->row_counts, cell, count, tile, ends);
    UNROLLED
    for (int i = 0; i < count; i++) {
        ((vector *)(gains + cell))[i] = tile[i];
        *best_inout = larger(*best_inout, tile[i]);
    }
}

INLINE double scan(const pp_mixture node, int64_t cell, int64_t end, double *gains,
                   const pp_ends *ends) {
    vector best = splat(-1);
    for (; cell + PP_TILE * WIDTH <= end; cell += PP_TILE * WIDTH)
        scan_tile(&node, cell, PP_TILE, gains, ends, &best);
    for (; cell < end; cell += PP_LANES) scan_tile(&node, cell, PARTS, gains, ends, &best);
    return largest_lane(best);
}

KERNEL double scan_cells(const pp_mixture *node, int64_t first, int64_t end, double *gains) {
    return scan(*node, first, end, gains, NULL);
}

KERNEL double scan_ends(const pp_mixture *node, int64_t first, int64_t end, double *gains,
                        const pp_ends *shared_ends) {
    const pp_ends ends = *shared_ends;
    return scan(*node, first, end, gains, &ends);
}

KERNEL void scan_layers(const pp_mixture *node, const pp_layer *layers, int64_t count,
                        double *gains, double *peaks) {
    const pp_layer *last = &layers[count - 1];
    int64_t end = last->first_slot + last->height * pp_nan_routes(last->kind);
    scan_cells(node, layers->first_slot * PP_LANES, end * PP_LANES, gains);
    for (int64_t i = 0; i < count; i++)
        find_peaks(gains + layers[i].first_slot * PP_LANES,
                   layers[i].height * pp_nan_routes(layers[i].kind), peaks + i * PP_LANES);
}

/* The weight of rows [start, end) that each of PP_TILE vectors of tests sends left. */
INLINE void pair_rows(bool categorical, const vector *codes, const double *weights, int start,
                      int end, const vector *tests, vector *left_out) {
    vector left[PP_TILE] = {0};
    for (int row = start; row < end; row++) {
        UNROLLED
        for (int i = 0; i < PP_TILE; i++) {
            vector code = codes[row * PARTS + i % PARTS], weight = splat(weights[row]);
            left[i] = categorical ? add_if_equal(left[i], weight, code, tests[i])
                                  : add_if_at_most(left[i], weight, code, tests[i]);
        }
    }
    UNROLLED
    for (int i = 0; i < PP_TILE; i++) left_out[i] = left[i];
}

INLINE void pair_route(const pp_mixture *node, const pp_small_node *small, bool categorical,
                       const vector *codes, const vector *tests, vector *gains) {
    vector left[PP_MOST_PAIRED][PP_TILE], left_rows[PP_TILE];
    const double *cells[PP_MOST_PAIRED];
    for (int c = 0; c < node->classes; c++) cells[c] = (const double *)left[c];
    for (int first = 0; first < small->slots * PARTS; first += PP_TILE) {
        for (int c = 0; c < node->classes; c++)
            pair_rows(categorical, codes, small->weights, c ? small->class_ends[c - 1] : 0,
                      small->class_ends[c], tests + first, left[c]);
        if (small->ones)
            pair_rows(categorical, codes, small->ones, 0, small->count, tests + first, left_rows);
        compute_gains(node, cells, small->ones ? (const double *)left_rows : NULL, 0, PP_TILE,
                      gains + first, NULL);
    }
}

INLINE void unpack_layer(const pp_panel *panel, const pp_layer *layer, const pp_small_node *small,
                         double *codes) {
    for (int i = 0; i < small->slots; i++) {
        uint64_t packed = panel->rows[small->rows[i]];
        if (panel->layer_count > 1) {
            uint64_t digits = 0;
            UNROLLED
            for (int lane = 0; lane < PP_LANES; lane++)
                digits |= (uint64_t)layer->digits[(uint8_t)(packed >> 8 * lane)] << 8 * lane;
            packed = digits;
        }
        UNROLLED
        for (int part = 0; part < PARTS; part++) {
            vector_mask bytes;
            UNROLLED
            for (int lane = 0; lane < WIDTH; lane++) bytes[lane] = 8 * (part * WIDTH + lane);
            bytes = (((vector_mask){0} + (int64_t)packed) >> bytes) & 0xff;
            /* As the low bits of 2^52, codes are exact doubles in their own order. */
            ((vector *)codes)[i * PARTS + part] = (vector)(bytes | (vector_mask)splat(0x1p52));
        }
    }
}

KERNEL void pair_panel(const pp_mixture *shared_node, const pp_small_node *small,
                       const pp_panel *panel, double *gains, double *peaks) {
    const pp_mixture node = *shared_node;
    vector codes[PP_MOST_PAIRED * PARTS], known[PP_MOST_PAIRED * PARTS];
    for (int i = 0; i < panel->layer_count; i++) {
        const pp_layer *layer = &panel->layers[i];
        double *layer_gains = gains + layer->first_route * small->slots * PP_LANES;
        vector *route = (vector *)layer_gains;
        unpack_layer(panel, layer, small, (double *)codes);
        if (layer->kind == PP_NUMBER_OR_MISSING) {
            for (int j = 0; j < small->slots * PARTS; j++)
                known[j] = choose(codes[j] == 0x1p52, splat(INFINITY), codes[j]);
            pair_route(&node, small, false, known, codes, route);
            route += small->slots * PARTS;
        }
        if (layer->kind == PP_CATEGORY) pair_route(&node, small, true, codes, codes, route);
        else pair_route(&node, small, false, codes, codes, route);
        find_peaks(layer_gains, small->slots * pp_nan_routes(layer->kind), peaks + i * PP_LANES);
    }
}
