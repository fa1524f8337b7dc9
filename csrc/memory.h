/* Allocation. An arena frees everything at once and remembers a failure, so a stage can ask for
 * all its arrays and check once. */
#ifndef PP_MEMORY_H
#define PP_MEMORY_H

#include <stdatomic.h>

#include "common.h"

typedef struct {
    void *_Atomic newest;
    atomic_bool failed;
} pp_arena;

/* Uninitialised, aligned for any vector; NULL on failure. Threads may share an arena. */
void *pp_allocate(pp_arena *arena, int64_t count, size_t size);
void pp_arena_free(pp_arena *arena);

#define PP_NEW(arena, count, type) ((type *)pp_allocate(arena, count, sizeof(type)))

/* Blocks of one size, reused instead of freed. */
typedef struct {
    pp_arena *arena;
    size_t size;
    void *spare;
} pp_pool;

static inline void *pp_pool_take(pp_pool *pool) {
    void *block = pool->spare;
    if (!block) return pp_allocate(pool->arena, 1, PP_MAX(pool->size, sizeof(void *)));
    memcpy(&pool->spare, block, sizeof(void *));
    return block;
}

static inline void pp_pool_return(pp_pool *pool, void *block) {
    assert(block && block != pool->spare);
    memcpy(block, &pool->spare, sizeof(void *));
    pool->spare = block;
}

/* An array that grows at its end. Its owner calls free() on `items`. */
typedef struct {
    void *items;
    int64_t count, capacity;
} pp_list;

/* False if there is no memory for so many. Items may move. */
bool pp_list_reserve(pp_list *list, int64_t capacity, size_t size);

/* The first of `count` new items, or NULL on failure. Older items may move. */
static inline void *pp_list_extend(pp_list *list, int64_t count, size_t size) {
    int64_t needed = list->count + count;
    if (needed > list->capacity) pp_list_reserve(list, PP_MAX(2 * needed, 256), size);
    if (needed > list->capacity) return NULL;
    list->count = needed;
    return (char *)list->items + (size_t)(needed - count) * size;
}

#endif
