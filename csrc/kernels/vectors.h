/* The vector type and the primitives that an instruction set's file provides.
 * That file defines WIDTH (doubles per vector), TARGET and KERNELS first. */
#include "kernels.h"

#define KERNEL static TARGET
#define INLINE static inline __attribute__((always_inline)) TARGET
#define UNROLLED _Pragma("GCC unroll 16")

/* The entries of a table with one for each value of a byte. */
#define EACH_OF_4(entry, i) entry(i), entry(i + 1), entry(i + 2), entry(i + 3)
#define EACH_OF_16(entry, i)                                                                       \
    EACH_OF_4(entry, i), EACH_OF_4(entry, i + 4), EACH_OF_4(entry, i + 8), EACH_OF_4(entry, i + 12)
#define EACH_OF_64(entry, i)                                                                       \
    EACH_OF_16(entry, i), EACH_OF_16(entry, i + 16), EACH_OF_16(entry, i + 32),                    \
        EACH_OF_16(entry, i + 48)
#define EACH_BYTE(entry)                                                                           \
    EACH_OF_64(entry, 0), EACH_OF_64(entry, 64), EACH_OF_64(entry, 128), EACH_OF_64(entry, 192)

/* Vectors per slot. */
#define PARTS (PP_LANES / WIDTH)

typedef double vector __attribute__((vector_size(8 * WIDTH), may_alias));
typedef int64_t vector_mask __attribute__((vector_size(8 * WIDTH)));

INLINE vector splat(double value) { return value - (vector){0}; }

INLINE vector choose(vector_mask mask, vector yes, vector no) {
    return (vector)((mask & (vector_mask)yes) | (~mask & (vector_mask)no));
}

INLINE vector larger(vector a, vector b);
INLINE vector smaller(vector a, vector b);
/* A bit for each lane that is set. */
INLINE unsigned lanes_of(vector_mask mask);
/* sum + addend in the lanes where a <= b, or a == b, or whose bit is set, from the first. */
INLINE vector add_if_at_most(vector sum, vector addend, vector a, vector b);
INLINE vector add_if_equal(vector sum, vector addend, vector a, vector b);
INLINE vector add_if_set(vector sum, vector addend, uint8_t bits, int first_bit);
/* A bit for each of a word's rows whose code lies between the two ends. */
INLINE uint64_t codes_between(const uint8_t *codes, uint8_t low, uint8_t high);
/* A bit for each of a strip's codes that lies between its own low and low + span. */
INLINE uint32_t strip_within(const uint8_t *codes, const uint8_t *low, const uint8_t *span);
