/* The platform's folds come from std::shuffle over std::mt19937. The standard fixes the generator
 * but not the shuffle, so this follows libstdc++, on which the platform is built. */
#include "platform_plugins.h"

enum { WORDS = PP_TWISTER_SIZE - 1, TWIST_OFFSET = 397, MOST_ITEMS_DRAWN_IN_PAIRS = 65535 };

void pp_seed_twister(uint32_t *twister_out, uint32_t seed) {
    for (uint32_t i = 0; i < WORDS; i++) {
        twister_out[i] = seed;
        seed = 1812433253u * (seed ^ (seed >> 30)) + i + 1;
    }
    twister_out[WORDS] = 0;
}

/* Twists one word per output, which gives the same stream as twisting all of them at once. */
static uint32_t next_output(uint32_t *twister) {
    uint32_t here = twister[WORDS], next = (here + 1) % WORDS;
    twister[WORDS] = next;
    uint32_t joined = (twister[here] & 0x80000000u) | (twister[next] & 0x7fffffffu);
    uint32_t output = twister[(here + TWIST_OFFSET) % WORDS] ^ (joined >> 1);
    output ^= (joined & 1) * 0x9908b0dfu;
    twister[here] = output;
    output ^= output >> 11;
    output ^= (output << 7) & 0x9d2c5680u;
    output ^= (output << 15) & 0xefc60000u;
    return output ^ (output >> 18);
}

/* Lemire's unbiased draw: multiply, and reject the low words that would favour some results. */
static uint32_t draw_below(uint32_t *twister, uint32_t bound) {
    uint32_t rejected = (0u - bound) % bound;
    uint64_t product;
    do {
        product = (uint64_t)next_output(twister) * bound;
    } while ((uint32_t)product < rejected);
    return (uint32_t)(product >> 32);
}

static void swap(int32_t *items, uint32_t a, uint32_t b) {
    int32_t held = items[a];
    items[a] = items[b];
    items[b] = held;
}

void pp_shuffle(uint32_t *twister, int32_t *items, int32_t count) {
    uint32_t size = (uint32_t)count, i = 1;
    /* While two positions fit into one output, only an odd item out gets a draw to itself. */
    uint32_t singles_end = size > MOST_ITEMS_DRAWN_IN_PAIRS ? size : 2 - size % 2;
    for (; i < singles_end && i < size; i++) swap(items, i, draw_below(twister, i + 1));
    for (; i < size; i += 2) {
        uint32_t pair = draw_below(twister, (i + 1) * (i + 2));
        swap(items, i, pair / (i + 2));
        swap(items, i + 1, pair % (i + 2));
    }
}
