/* Constants and one-liners that every stage uses. */
#ifndef PP_COMMON_H
#define PP_COMMON_H

/* The tests' builds define PP_CHECKED. Python's own flags may or may not define NDEBUG. */
#undef NDEBUG
#ifndef PP_CHECKED
#define NDEBUG
#endif

#include <assert.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#include "platform_plugins.h"

/* Gains, shares and errors closer than this are equal, so that rounding never breaks a tie. */
#define PP_TIE 1e-9
/* No row's share of the weight falls below this, so none is ever lost to underflow. */
#define PP_WEIGHT_FLOOR 1e-300

/* Histograms hold this many features side by side, whatever the processor's vector width. */
#define PP_LANES 8
/* Rows per word of a bit set. */
#define PP_WORD 64
/* Values of a one-byte code. */
#define PP_CODES 256

#define PP_MIN(a, b) ((a) < (b) ? (a) : (b))
#define PP_MAX(a, b) ((a) > (b) ? (a) : (b))

static inline int64_t pp_pieces(int64_t count, int64_t size) { return (count + size - 1) / size; }

static inline int64_t pp_round_up(int64_t count, int64_t size) {
    return pp_pieces(count, size) * size;
}

/* Whether a feature's values lie closer together than a row's. */
static inline bool pp_is_by_feature(const pp_matrix *X) {
    return __builtin_llabs(X->row_stride) <= __builtin_llabs(X->feature_stride);
}

static inline pp_matrix pp_matrix_rows(const pp_matrix *X, int64_t first, int64_t count) {
    assert(first >= 0 && first + count <= X->rows);
    pp_matrix part = *X;
    part.data += first * X->row_stride;
    part.first_number += first;
    part.rows = count;
    return part;
}

/* The rows index * PP_WORD + i for each set bit i. A set of rows is a list of its non-empty words,
 * so one comparison divides 64 rows near the root, and a small node costs only its own rows. */
typedef struct {
    uint64_t bits;
    uint32_t index;
    int32_t label; /* of all its rows */
} pp_word;

static inline int64_t pp_first_row(pp_word word) {
    return (int64_t)word.index * PP_WORD + __builtin_ctzll(word.bits);
}

#endif
