#include "kernels.h"

#ifdef __x86_64__
#include <immintrin.h>

#define WIDTH 4
#define TARGET __attribute__((target("avx2,bmi,bmi2,popcnt")))
#define KERNELS pp_avx2_kernels
#include "vectors.h"

INLINE vector larger(vector a, vector b) { return _mm256_max_pd(a, b); }

INLINE vector add_if_at_most(vector sum, vector addend, vector a, vector b) {
    return sum + _mm256_and_pd(_mm256_cmp_pd(a, b, _CMP_LE_OQ), addend);
}

INLINE vector add_if_equal(vector sum, vector addend, vector a, vector b) {
    return sum + _mm256_and_pd(_mm256_cmp_pd(a, b, _CMP_EQ_OQ), addend);
}

INLINE vector add_if_set(vector sum, vector addend, unsigned bits) {
    __m256i signs = _mm256_sllv_epi64(_mm256_set1_epi64x(bits), _mm256_setr_epi64x(63, 62, 61, 60));
    return _mm256_blendv_pd(sum, sum + addend, _mm256_castsi256_pd(signs));
}

INLINE uint64_t codes_between(const uint8_t *codes, uint8_t low, uint8_t high) {
    uint64_t bits = 0;
    UNROLLED
    for (int i = 0; i < PP_WORD; i += 32) {
        __m256i above = _mm256_sub_epi8(*(const __m256i *)(codes + i), _mm256_set1_epi8((char)low));
        __m256i capped = _mm256_min_epu8(above, _mm256_set1_epi8((char)(high - low)));
        bits |= (uint64_t)(uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(above, capped)) << i;
    }
    return bits;
}

INLINE void compare_values(const double *values, relation to, vector bound, uint64_t *bits_out) {
    uint64_t bits = 0;
    UNROLLED
    for (int i = 0; i < PP_WORD; i += WIDTH)
        bits |=
            (uint64_t)_mm256_movemask_pd((vector)relate(*(const vector *)(values + i), to, bound))
            << i;
    *bits_out = bits;
}

#include "all.h"
#endif
