#include "kernels.h"

#ifdef __x86_64__
#include <immintrin.h>

#define WIDTH 8
#define TARGET __attribute__((target("avx512f,avx512bw,avx512dq,avx512vl,bmi,bmi2,popcnt")))
#define KERNELS pp_avx512_kernels
#include "vectors.h"

INLINE vector larger(vector a, vector b) { return _mm512_max_pd(a, b); }

INLINE vector smaller(vector a, vector b) { return _mm512_min_pd(a, b); }

INLINE unsigned lanes_of(vector_mask mask) { return _mm512_movepi64_mask((__m512i)mask); }

INLINE vector add_if_at_most(vector sum, vector addend, vector a, vector b) {
    return _mm512_mask_add_pd(sum, _mm512_cmp_pd_mask(a, b, _CMP_LE_OQ), sum, addend);
}

INLINE vector add_if_equal(vector sum, vector addend, vector a, vector b) {
    return _mm512_mask_add_pd(sum, _mm512_cmp_pd_mask(a, b, _CMP_EQ_OQ), sum, addend);
}

INLINE vector add_if_set(vector sum, vector addend, uint8_t bits, int first_bit) {
    return _mm512_mask_add_pd(sum, (__mmask8)(bits >> first_bit), sum, addend);
}

INLINE uint32_t strip_within(const uint8_t *codes, const uint8_t *low, const uint8_t *span) {
    __m256i above =
        _mm256_sub_epi8(_mm256_loadu_si256((const __m256i *)codes), *(const __m256i *)low);
    return _mm256_cmple_epu8_mask(above, *(const __m256i *)span);
}

INLINE uint64_t codes_between(const uint8_t *codes, uint8_t low, uint8_t high) {
    __m512i above = _mm512_sub_epi8(_mm512_load_si512(codes), _mm512_set1_epi8((char)low));
    return _mm512_cmple_epu8_mask(above, _mm512_set1_epi8((char)(high - low)));
}

#define HAS_LIST_ROWS
INLINE void list_rows(pp_word word, uint32_t *rows_out) {
    __m512i rows =
        _mm512_add_epi32(_mm512_set1_epi32((int)(word.index * PP_WORD)),
                         _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15));
    UNROLLED
    for (int i = 0; i < PP_WORD; i += 16) {
        __mmask16 bits = (__mmask16)(word.bits >> i);
        _mm512_storeu_si512(rows_out, _mm512_mask_compress_epi32(rows, bits, rows));
        rows_out += __builtin_popcount(bits);
        rows = _mm512_add_epi32(rows, _mm512_set1_epi32(16));
    }
}

#include "all.h"
#endif
