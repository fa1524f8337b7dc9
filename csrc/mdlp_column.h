/* A column sorted by value and label, indexed so that MDLP need not read an interval to cut it. */
#ifndef PP_MDLP_COLUMN_H
#define PP_MDLP_COLUMN_H

#include "memory.h"

/* Neighbouring rows of one label, between which no cut can fall. */
typedef struct {
    float low, high;
    int32_t label, first_row;
} pp_streak;

/* The blocks first..end-1. Halving all of the blocks again and again makes a tree of spans. */
typedef struct {
    int32_t first, end;
} pp_span;

/* How far a class's running count strays, within a span, from the line between the span's ends. */
typedef struct {
    double below, above;
} pp_drift;

typedef struct {
    pp_streak *streaks; /* one more marks the end */
    int32_t streak_count, classes;
    int32_t block_streaks, block_count;
    int32_t *counts_before; /* by block and class, and one more block for the end */
    pp_drift *drifts;       /* by span and class */
    int32_t *seen;          /* scratch, by class */
} pp_column;

/* Has room for any one column of the keys, unless the arena fails. */
pp_column pp_column_new(const int64_t *keys, int32_t columns, int32_t rows, pp_arena *arena);
void pp_column_fill(pp_column *column, const int64_t *sorted_keys, int32_t rows);

/* The rows of each class before a streak. */
void pp_count_before(const pp_column *column, int32_t streak, int32_t *counts_out);

static inline float pp_midpoint(float low, float high) { return (low + high) / 2; }

static inline int32_t pp_streak_rows(const pp_streak *streak) {
    return streak[1].first_row - streak->first_row;
}

static inline void pp_add_streaks(const pp_column *column, int32_t first, int32_t end,
                                  int32_t *counts) {
    for (const pp_streak *s = column->streaks + first; s < column->streaks + end; s++) {
        counts[s->label] += pp_streak_rows(s);
    }
}

static inline int32_t pp_first_streak(const pp_column *column, int32_t block) {
    return (int32_t)PP_MIN((int64_t)block * column->block_streaks, column->streak_count);
}

static inline int32_t pp_first_row_of(const pp_column *column, int32_t block) {
    return column->streaks[pp_first_streak(column, block)].first_row;
}

static inline const int32_t *pp_counts_before(const pp_column *column, int32_t block) {
    return column->counts_before + (int64_t)block * column->classes;
}

static inline bool pp_is_one_block(pp_span span) { return span.end - span.first == 1; }

static inline pp_span pp_half(pp_span span, int side) {
    int32_t middle = (span.first + span.end) / 2;
    return side ? (pp_span){middle, span.end} : (pp_span){span.first, middle};
}

/* Below twice the number of blocks. Single blocks are even, and the spans between them odd. */
static inline int64_t pp_span_number(pp_span span) {
    return pp_is_one_block(span) ? 2 * span.first : 2 * pp_half(span, 0).end - 1;
}

static inline pp_drift *pp_drifts(const pp_column *column, pp_span span) {
    return column->drifts + pp_span_number(span) * column->classes;
}

#endif
