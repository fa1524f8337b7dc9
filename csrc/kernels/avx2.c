#include "kernels.h"

#ifdef __x86_64__
#include <immintrin.h>

#define WIDTH 4
#define TARGET __attribute__((target("avx2,fma,bmi,bmi2,popcnt")))
#define KERNELS pp_avx2_kernels
#include "vectors.h"

INLINE vector larger(vector a, vector b) { return _mm256_max_pd(a, b); }

INLINE vector smaller(vector a, vector b) { return _mm256_min_pd(a, b); }

INLINE unsigned lanes_of(vector_mask mask) { return (unsigned)_mm256_movemask_pd((vector)mask); }

INLINE vector add_if_at_most(vector sum, vector addend, vector a, vector b) {
    return sum + _mm256_and_pd(_mm256_cmp_pd(a, b, _CMP_LE_OQ), addend);
}

INLINE vector add_if_equal(vector sum, vector addend, vector a, vector b) {
    return sum + _mm256_and_pd(_mm256_cmp_pd(a, b, _CMP_EQ_OQ), addend);
}

#define BIT(byte, i) ((byte) >> (i) & 1)
#define LOW_HALF(byte) {BIT(byte, 0), BIT(byte, 1), BIT(byte, 2), BIT(byte, 3)}
#define HIGH_HALF(byte) LOW_HALF((byte) >> WIDTH)

/* Looking a byte's masks up is twice as fast as spreading its bits. A product with 0 or 1 is exact,
 * so fusing it changes nothing. */
INLINE vector add_if_set(vector sum, vector addend, uint8_t bits, int first_bit) {
    static const vector low[] = {EACH_BYTE(LOW_HALF)}, high[] = {EACH_BYTE(HIGH_HALF)};
    return _mm256_fmadd_pd((first_bit ? high : low)[bits], addend, sum);
}

INLINE uint32_t within(const uint8_t *codes, __m256i low, __m256i span) {
    __m256i above = _mm256_sub_epi8(_mm256_loadu_si256((const __m256i *)codes), low);
    return (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(above, _mm256_min_epu8(above, span)));
}

INLINE uint32_t strip_within(const uint8_t *codes, const uint8_t *low, const uint8_t *span) {
    return within(codes, *(const __m256i *)low, *(const __m256i *)span);
}

INLINE uint64_t codes_between(const uint8_t *codes, uint8_t low, uint8_t high) {
    __m256i lows = _mm256_set1_epi8((char)low), spans = _mm256_set1_epi8((char)(high - low));
    return within(codes, lows, spans) | (uint64_t)within(codes + 32, lows, spans) << 32;
}

#include "all.h"
#endif
