/* Any processor: the compiler maps 16-byte vectors to SSE2, NEON or plain arithmetic. */
#define WIDTH 2
#define TARGET
#define KERNELS pp_portable_kernels
#include "vectors.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "bytes are read as words, low first");

INLINE vector larger(vector a, vector b) { return choose(a > b, a, b); }

INLINE vector add_if_at_most(vector sum, vector addend, vector a, vector b) {
    return sum + (vector)((a <= b) & (vector_mask)addend);
}

INLINE vector add_if_equal(vector sum, vector addend, vector a, vector b) {
    return sum + (vector)((a == b) & (vector_mask)addend);
}

INLINE vector add_if_set(vector sum, vector addend, uint8_t bits, int first_bit) {
    static const vector_mask masks[] = {{0, 0}, {-1, 0}, {0, -1}, {-1, -1}};
    return sum + (vector)(masks[bits >> first_bit & 3] & (vector_mask)addend);
}

INLINE uint64_t codes_between(const uint8_t *codes, uint8_t low, uint8_t high) {
    typedef uint8_t bytes __attribute__((vector_size(16), may_alias));
    uint64_t bits = 0;
    UNROLLED
    for (int i = 0; i < PP_WORD; i += 16) {
        vector_mask inside =
            (vector_mask)(*(const bytes *)(codes + i) - low <= (uint8_t)(high - low));
        /* The product gathers one bit of each byte into the top byte. */
        UNROLLED
        for (int half = 0; half < 2; half++)
            bits |= ((uint64_t)inside[half] & 0x8040201008040201) * 0x0101010101010101 >>
                    56 << (i + 8 * half);
    }
    return bits;
}

#include "all.h"
