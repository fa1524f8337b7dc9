/* Bounding the gain of the thresholds inside a bracket, and searching those that could win.
 *
 * A side's impurity I, its weight times its Gini index, is concave and grows with every row. Let A
 * be what lies below the bracket, B what lies above, and D[c] the weight of class c within, D in
 * all. A threshold inside then leaves at least I(A) + I(B). Further, a unit of class c adds at
 * least (2 |A| - I(A) - 2 A[c]) / (|A| + D) if it joins A, and likewise for B. (Give the class the
 * part D[c] / D of A: the impurities of the parts sum to no more than that of the whole.) Each unit
 * costs at least the lesser of the two. */

typedef double unaligned __attribute__((vector_size(8 * WIDTH), may_alias, aligned(8)));

INLINE vector cells_at(const double *cells, int64_t cell) {
    return *(const unaligned *)(cells + cell);
}

INLINE vector least_added(const pp_mixture *node, const pp_ends *ends, int64_t cell) {
    vector below = cells_at(ends->left, cell), through = cells_at(ends->left, cell + 1);
    vector per_left = 2 / larger(through, splat(LEAST_BALANCE));
    vector per_right = 2 / larger(1 - below, splat(LEAST_BALANCE));
    vector left = below - 0.5 * cells_at(ends->left_impurity, cell);
    vector right = 1 - through - 0.5 * cells_at(ends->right_impurity, cell + 1);
    vector added = {0};
    for (int32_t c = 0; c < node->classes; c++) {
        vector start = cells_at(node->histograms[c], cell) * node->factors[c];
        vector end = cells_at(node->histograms[c], cell + 1) * node->factors[c];
        added += (end - start) *
                 smaller((left - start) * per_left, (right - node->shares[c] + end) * per_right);
    }
    return added;
}

/* A second bound, which is the closer one when gains are small and classes many. A class's
 * deviation (see gains.h) is highest if it alone has crossed, and lowest if all the others have,
 * and the denominator is least at one of the ends. PP_TIE covers the rounding errors. */
INLINE vector deviation_bound(const pp_mixture *node, const pp_ends *ends, int64_t cell) {
    vector below = cells_at(ends->left, cell), through = cells_at(ends->left, cell + 1);
    vector spread = {0};
    for (int32_t c = 0; c < node->classes; c++) {
        vector start = cells_at(node->histograms[c], cell) * node->factors[c];
        vector end = cells_at(node->histograms[c], cell + 1) * node->factors[c], own = end - start;
        vector deviation = PP_TIE + larger(end - (below + own) * node->shares[c],
                                           (through - own) * node->shares[c] - start);
        spread += deviation * deviation;
    }
    vector balance = smaller(below * (1 - below), through * (1 - through)) - PP_TIE;
    return spread / larger(balance, splat(LEAST_LEFT));
}

INLINE vector rough_bound(const pp_mixture *node, const pp_ends *ends, int64_t cell) {
    return node->impurity - cells_at(ends->left_impurity, cell) -
           cells_at(ends->right_impurity, cell + 1);
}

KERNEL int64_t bound_brackets(const pp_mixture *shared_node, int64_t first, int64_t end,
                              const pp_ends *shared_ends, const double *unlisted, double bar,
                              pp_bounded *brackets) {
    assert(end - first <= PP_MOST_BOUNDED);
    const pp_mixture node = *shared_node;
    const pp_ends ends = *shared_ends;
    struct {
        int32_t cell;
        unsigned lanes;
    } doubtful[PP_MOST_BOUNDED / WIDTH];
    double bounds[PP_MOST_BOUNDED];
    int64_t rough = 0, close = 0, count = 0;
    for (int64_t cell = first; cell < end; cell += WIDTH) {
        unsigned lanes =
            lanes_of((cells_at(unlisted, cell) > 0) & (rough_bound(&node, &ends, cell) >= bar));
        doubtful[rough].cell = (int32_t)cell;
        doubtful[rough].lanes = lanes;
        rough += lanes != 0;
    }
    for (int64_t i = 0; i < rough; i++) {
        int32_t cell = doubtful[i].cell;
        vector bound = rough_bound(&node, &ends, cell) - least_added(&node, &ends, cell);
        if (node.classes >= MANY_CLASSES)
            bound = smaller(bound, deviation_bound(&node, &ends, cell));
        unsigned lanes = doubtful[i].lanes & lanes_of(bound >= bar);
        *(unaligned *)(bounds + cell - first) = bound;
        doubtful[close].cell = cell;
        doubtful[close].lanes = lanes;
        close += lanes != 0;
    }
    for (int64_t i = 0; i < close; i++)
        for (unsigned lanes = doubtful[i].lanes; lanes; lanes &= lanes - 1) {
            int32_t cell = doubtful[i].cell + __builtin_ctz(lanes);
            brackets[count++] = (pp_bounded){bounds[cell - first], cell + 1};
        }
    return count;
}

/* Lists the words that hold each lane's rows, with the lane as the lowest digit of their labels.
 * Returns how many rows there are. */
INLINE int64_t find_rows(const pp_rows *rows, const pp_opened *opened) {
    pp_word *found = opened->found;
    const pp_word *end = rows->words + rows->word_count;
    int64_t count = 0;
    for (int lane = 0; lane < opened->count; lane++) {
        const pp_code_range codes = opened->codes[lane];
        for (const pp_word *word = rows->words; word < end; word++) {
            uint64_t bits = passing_rows(codes, word);
            *found = (pp_word){bits, word->index, word->label * PP_LANES + lane};
            found += bits != 0;
            count += __builtin_popcountll(bits);
        }
    }
    return count;
}

KERNEL int64_t open_brackets(const pp_mixture *node, const pp_rows *rows, const pp_opened *opened) {
    int height = 0, lanes = opened->count, table_count = node->classes + !!node->row_counts;
    int64_t below[PP_LANES];
    for (int lane = 0; lane < PP_LANES; lane++) {
        int used = lane < lanes ? lane : 0;
        height = PP_MAX(height, opened->codes[used].high - opened->codes[used].low + 1);
        below[lane] = opened->cells[used] - 1;
    }
    for (int i = 0; i < table_count; i++) {
        const double *sums = i < node->classes ? node->histograms[i] : node->row_counts;
        clear_slots((slot *)opened->tables[i], height);
        UNROLLED
        for (int lane = 0; lane < PP_LANES; lane++) opened->tables[i][lane] = sums[below[lane]];
    }

    double *row_counts = node->row_counts ? opened->tables[node->classes] : NULL;
    int64_t count = find_rows(rows, opened);
    walk at = {opened->found, opened->found->bits};
    for (int64_t i = 0; i < count; i++) {
        uint32_t label = (uint32_t)at.word->label / PP_LANES,
                 lane = (uint32_t)at.word->label % PP_LANES;
        const pp_code_range *codes = &opened->codes[lane];
        double *table = opened->table_of[label];
        int64_t row = take_row(&at);
        int64_t cell = (codes->column[row] - codes->low) * PP_LANES + lane;
        table[cell] += opened->weights[row];
        if (row_counts) row_counts[cell]++;
    }

    for (int i = 0; i < table_count; i++) {
        slot *table = (slot *)opened->tables[i], sum;
        copy_slot(&sum, table);
        for (int code = 1; code < height; code++)
            add_slot(&sum, &table[code]), copy_slot(&table[code], &sum);
    }
    pp_mixture inside = *node;
    inside.histograms = (const double **)opened->tables;
    inside.row_counts = row_counts;
    scan_cells(&inside, 0, height * PP_LANES, opened->gains);
    find_peaks(opened->gains, height, opened->peaks);
    return count;
}
