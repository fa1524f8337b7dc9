#include "sort.h"

enum { FEW = 12, MOST_BITS = 11, LONG_SORT = 1 << 16 };

static void insertion_sort(pp_keyed *items, int64_t count) {
    for (int64_t i = 1; i < count; i++) {
        pp_keyed moving = items[i];
        int64_t place = i;
        for (; place > 0 && items[place - 1].key > moving.key; place--)
            items[place] = items[place - 1];
        assert(i - place < FEW);
        items[place] = moving;
    }
}

static int bit_length(uint64_t value) { return 64 - __builtin_clzll(value); }

/* Leaves every item fewer than FEW places from its own. Buckets divide the range that the keys
 * really span, which adapts to floats' uneven bits. A level uses up at least five bits of that
 * range, which bounds the recursion. */
static void sort_roughly(pp_keyed *items, pp_keyed *spare, int64_t count, pp_team *team) {
    uint64_t lowest = UINT64_MAX, highest = 0;
    for (int64_t i = 0; i < count; i++) {
        lowest = PP_MIN(lowest, items[i].key);
        highest = PP_MAX(highest, items[i].key);
    }
    if (lowest == highest) return;

    int bits = PP_MIN(bit_length((uint64_t)count) + 1, MOST_BITS);
    int shift = PP_MAX(bit_length(highest - lowest) - bits, 0);
    int buckets = (int)((highest - lowest) >> shift) + 1;
    assert(buckets <= 1 << MOST_BITS && count <= UINT32_MAX);
    uint32_t next[1 << MOST_BITS];
    memset(next, 0, (size_t)buckets * sizeof *next);
    for (int64_t i = 0; i < count; i++) next[(items[i].key - lowest) >> shift]++;
    uint32_t start = 0;
    for (int bucket = 0; bucket < buckets; bucket++) {
        uint32_t size = next[bucket];
        next[bucket] = start;
        start += size;
    }
    for (int64_t i = 0; i < count; i++) {
        if (team && pp_interrupted_at(team, i)) return;
        spare[next[(items[i].key - lowest) >> shift]++] = items[i];
    }
    memcpy(items, spare, (size_t)count * sizeof *items);

    start = 0;
    for (int bucket = 0; bucket < buckets && shift > 0; start = next[bucket++]) {
        if (next[bucket] - start <= FEW) continue;
        if (count > LONG_SORT && team && pp_team_interrupted(team)) return;
        sort_roughly(items + start, spare, next[bucket] - start, team);
    }
}

void pp_sort(pp_keyed *items, pp_keyed *spare, int64_t count, pp_team *team) {
    if (count > FEW) sort_roughly(items, spare, count, team);
    if (!(team && team->interrupted)) insertion_sort(items, count);
}
