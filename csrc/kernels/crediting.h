/* Shapley values, for a word of rows. shap.c gives the mathematics. */

enum { GROUP_ROWS = 32, GROUP = GROUP_ROWS / WIDTH };

KERNEL uint64_t rows_inside(pp_interval interval, const double *values) {
    _Alignas(64) uint8_t inside[PP_WORD];
    for (int row = 0; row < PP_WORD; row++)
        inside[row] = (values[row] >= interval.low) & (values[row] <= interval.high);
    return codes_between(inside, 1, 1);
}

INLINE vector add_in_rows(vector sum, vector addend, const uint8_t *rows, int i) {
    return add_if_set(sum, addend, rows[i * WIDTH / 8], i * WIDTH % 8);
}

/* The integrals for the rows that meet each condition, and the one for the rows that fail any. */
INLINE void integrate(const pp_condition *path, int64_t length, pp_quadrature rule, int first_row,
                      vector (*meeting)[GROUP], vector *failing) {
    double *factors = (double *)(meeting + length);
    for (int64_t q = 0; q < rule.count; q++) {
        double t = rule.points[q].place, weight = rule.points[q].weight;
        vector product[GROUP];
        UNROLLED
        for (int i = 0; i < GROUP; i++) product[i] = splat(weight);
        for (int64_t j = 0; j < length; j++) {
            const uint8_t *rows = (const uint8_t *)&path[j].rows + first_row / 8;
            vector unknown = splat(path[j].share * (1 - t));
            factors[j] = (1 - path[j].share) / (unknown[0] + t);
            UNROLLED
            for (int i = 0; i < GROUP; i++) product[i] *= add_in_rows(unknown, splat(t), rows, i);
        }
        for (int64_t j = 0; j < length; j++) {
            double factor = factors[j];
            UNROLLED
            for (int i = 0; i < GROUP; i++)
                meeting[j][i] = (q ? meeting[j][i] : splat(0)) + product[i] * factor;
        }
        UNROLLED
        for (int i = 0; i < GROUP; i++)
            failing[i] = (q ? failing[i] : splat(0)) + product[i] * (-1 / (1 - t));
    }
}

KERNEL void credit_leaf(const pp_condition *path, int64_t length, pp_quadrature rule,
                        const pp_ballot *payoffs, int64_t payoff_count, const pp_ledger *ledger) {
    vector(*meeting)[GROUP] = (void *)ledger->scratch, failing[GROUP] = {{0}};
    for (int first = 0; first < ledger->rows; first += GROUP_ROWS) {
        integrate(path, length, rule, first, meeting, failing);
        for (int64_t j = 0; j < length; j++) {
            uint64_t met = path[j].rows >> first, failed = ~met;
            UNROLLED
            for (int i = 0; i < GROUP; i++)
                meeting[j][i] =
                    add_in_rows(add_in_rows(splat(0), failing[i], (uint8_t *)&failed, i),
                                meeting[j][i], (uint8_t *)&met, i);
            const double *restrict credit = (double *)meeting[j];
            for (const pp_ballot *payoff = payoffs; payoff < payoffs + payoff_count; payoff++) {
                int64_t account = (int64_t)path[j].column * ledger->classes + payoff->label;
                double *restrict sums = ledger->sums + account * ledger->rows + first;
                double amount = payoff->amount;
                if (ledger->rows - first >= GROUP_ROWS) /* so that this loop is unrolled */
                    for (int row = 0; row < GROUP_ROWS; row++) sums[row] += amount * credit[row];
                else
                    for (int row = 0; row < ledger->rows - first; row++)
                        sums[row] += amount * credit[row];
            }
        }
    }
}
