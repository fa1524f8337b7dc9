/* Summing the weight that each test of a shortlist sends left. */

/* This many vectors of sums stay in registers. */
#define HELD_SLOTS (12 / PARTS)

INLINE void count_slots(const uint8_t *passes, int64_t stride, int64_t first_slot, int slots,
                        const double *weights, pp_request *request, const pp_request *end) {
    for (; request < end; request++) {
        vector sums[HELD_SLOTS * PARTS];
        UNROLLED
        for (int i = 0; i < slots * PARTS; i++) sums[i] = splat(0);
        walk at = {request->rows.words, request->rows.words->bits};
        double total = 0;
        for (int64_t left = request->rows.rows; left > 0; left--) {
            int64_t row = take_row(&at);
            const uint8_t *bits = passes + row * stride;
            __asm__("" : "+r"(bits)); /* or the compiler would keep an offset for each slot */
            vector weight = splat(weights[row]);
            total += weight[0];
            UNROLLED
            for (int i = 0; i < slots * PARTS; i++)
                sums[i] = add_if_set(sums[i], weight, bits[i / PARTS], i % PARTS * WIDTH);
        }
        if (first_slot == 0) request->weight = total;

        const pp_destination to = request->destination;
        if (to.counted) {
            vector *counted = (vector *)to.counted + first_slot * PARTS;
            __asm__("" : "+r"(counted));
            UNROLLED
            for (int i = 0; i < slots * PARTS; i++) counted[i] = sums[i];
        }
        if (to.updated) {
            assert(to.factor == -1);
            const vector *base = (const vector *)to.base + first_slot * PARTS;
            vector *updated = (vector *)to.updated + first_slot * PARTS;
            __asm__("" : "+r"(base), "+r"(updated));
            UNROLLED
            for (int i = 0; i < slots * PARTS; i++) updated[i] = base[i] - sums[i];
        }
    }
}

KERNEL void count_listed(const uint8_t *passes, int64_t stride, int64_t first, int64_t end_slot,
                         const double *weights, pp_request *requests, int64_t request_count) {
    const pp_request *end = requests + request_count;
    for (; first + HELD_SLOTS <= end_slot; first += HELD_SLOTS)
        count_slots(passes + first, stride, first, HELD_SLOTS, weights, requests, end);
    UNROLLED
    for (int rest = 1; rest < HELD_SLOTS; rest++)
        if (first + rest == end_slot)
            count_slots(passes + first, stride, first, rest, weights, requests, end);
}
