/* A stable radix sort of 64-bit keys. */
#ifndef PP_SORT_H
#define PP_SORT_H

#include "team.h"

typedef struct {
    uint64_t key;
    uint32_t item;
} pp_keyed;

/* `spare` is as long as `items`. If `team` (which may be NULL) is interrupted, the items are left
 * in no particular order. */
void pp_sort(pp_keyed *items, pp_keyed *spare, int64_t count, pp_team *team);

#define PP_SIGN_BIT (UINT64_C(1) << 63)
#define PP_NAN_KEY UINT64_MAX

/* Keys order as the numbers do, with the two zeros equal and NaN last. */
static inline uint64_t pp_key_of(double value) {
    uint64_t bits;
    value += 0.0;
    memcpy(&bits, &value, sizeof bits);
    return isnan(value) ? PP_NAN_KEY : bits ^ (-(bits >> 63) | PP_SIGN_BIT);
}

static inline double pp_value_of(uint64_t key) {
    uint64_t bits = key & PP_SIGN_BIT ? key ^ PP_SIGN_BIT : ~key;
    double value;
    memcpy(&value, &bits, sizeof value);
    return key == PP_NAN_KEY ? NAN : value;
}

#endif
