#define _DEFAULT_SOURCE
#include "memory.h"

#include <stdlib.h>
#include <sys/mman.h>

/* Under AddressSanitizer, the padding around an array must be out of bounds too. */
#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)(start), (void)(size))
#endif

enum { ALIGNMENT = 64, HUGE_PAGE = 2 << 20 };

static char *align_up(char *address, size_t alignment) {
    return address + (-(uintptr_t)address & (alignment - 1));
}

/* Touching small pages for the first time would otherwise cost as much as encoding. */
static void prefer_huge_pages(char *block, size_t bytes) {
#ifdef MADV_HUGEPAGE
    char *start = align_up(block, HUGE_PAGE);
    madvise(start, (size_t)(block + bytes - start) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
#else
    (void)block, (void)bytes;
#endif
}

void *pp_allocate(pp_arena *arena, int64_t count, size_t size) {
    assert(count >= 0);
    size_t bytes;
    bool fits = !__builtin_mul_overflow(count, size, &bytes) && bytes < SIZE_MAX / 4;
    char *block = fits ? malloc(bytes + sizeof(void *) + ALIGNMENT) : NULL;
    if (!block) {
        arena->failed = true;
        return NULL;
    }
    if (bytes >= 2 * HUGE_PAGE) prefer_huge_pages(block, bytes);
    *(void **)block = atomic_exchange(&arena->newest, (void *)block);
    char *padding = block + sizeof(void *), *array = align_up(padding, ALIGNMENT);
    ASAN_POISON_MEMORY_REGION(padding, (size_t)(array - padding));
    ASAN_POISON_MEMORY_REGION(array + bytes, (size_t)(padding + ALIGNMENT - array));
    return array;
}

void pp_arena_free(pp_arena *arena) {
    void *block = atomic_exchange(&arena->newest, NULL);
    while (block) {
        void *older = *(void **)block;
        free(block);
        block = older;
    }
}

bool pp_list_reserve(pp_list *list, int64_t capacity, size_t size) {
    /* Positions in a forest are 32-bit, and a voter needs one spare for each tree. */
    capacity = PP_MIN(capacity, INT32_MAX / 2);
    if (capacity <= list->capacity) return true;
    char *items = realloc(list->items, (size_t)capacity * size);
    if (!items) return false;
    if ((size_t)capacity * size >= 2 * HUGE_PAGE) prefer_huge_pages(items, (size_t)capacity * size);
    list->items = items;
    list->capacity = capacity;
    return true;
}
