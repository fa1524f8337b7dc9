/* Any processor: the compiler maps 16-byte vectors to SSE2, NEON or plain arithmetic. */
#define WIDTH 2
#define TARGET
#define KERNELS pp_portable_kernels
#include "vectors.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "bytes are read as words, low first");

INLINE vector larger(vector a, vector b) { return choose(a > b, a, b); }

INLINE vector smaller(vector a, vector b) { return choose(a < b, a, b); }

INLINE unsigned lanes_of(vector_mask mask) { return (unsigned)((mask[0] & 1) | (mask[1] & 2)); }

INLINE vector add_if_at_most(vector sum, vector addend, vector a, vector b) {
    return sum + (vector)((a <= b) & (vector_mask)addend);
}

INLINE vector add_if_equal(vector sum, vector addend, vector a, vector b) {
    return sum + (vector)((a == b) & (vector_mask)addend);
}

#define BIT(byte, i) -((byte) >> (i) & 1)
#define PAIR(byte, i) {BIT(byte, i), BIT(byte, i + 1)}
#define BITS(byte) {PAIR(byte, 0), PAIR(byte, 2), PAIR(byte, 4), PAIR(byte, 6)}

INLINE vector add_if_set(vector sum, vector addend, uint8_t bits, int first_bit) {
    static const vector_mask masks[][PARTS] = {EACH_BYTE(BITS)};
    return sum + (vector)(masks[bits][first_bit / WIDTH] & (vector_mask)addend);
}

typedef uint8_t sixteen __attribute__((vector_size(16), may_alias, aligned(1)));

INLINE uint32_t within(const uint8_t *codes, sixteen low, sixteen span) {
    vector_mask inside = (vector_mask)(*(const sixteen *)codes - low <= span);
    uint64_t bits = 0;
    /* The product gathers one bit of each byte into the top byte. */
    UNROLLED
    for (int half = 0; half < 2; half++)
        bits |=
            ((uint64_t)inside[half] & 0x8040201008040201) * 0x0101010101010101 >> 56 << 8 * half;
    return (uint32_t)bits;
}

INLINE uint32_t strip_within(const uint8_t *codes, const uint8_t *low, const uint8_t *span) {
    const sixteen *lows = (const sixteen *)low, *spans = (const sixteen *)span;
    return within(codes, lows[0], spans[0]) | within(codes + 16, lows[1], spans[1]) << 16;
}

INLINE uint64_t codes_between(const uint8_t *codes, uint8_t low, uint8_t high) {
    sixteen lows = (sixteen){0} + low, spans = (sixteen){0} + (uint8_t)(high - low);
    uint64_t bits = 0;
    UNROLLED
    for (int i = 0; i < PP_WORD; i += 16) bits |= (uint64_t)within(codes + i, lows, spans) << i;
    return bits;
}

#include "all.h"
