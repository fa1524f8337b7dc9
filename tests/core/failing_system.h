/* A system that fails on demand. tests/sanitize.sh links the driver with --wrap for every function
 * here that has that prefix. */
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>
#include <time.h>

/* Each counts down, and its event fails on reaching 0. From -1 that never happens. */
static atomic_long allocations_left = -1, polls_left = -1;
static atomic_long live_blocks, ticks, live_threads, threads_started;
static bool threads_refused;

void *__real_realloc(void *block, size_t size);
void __real_free(void *block);
int __real_pthread_create(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);
int __real_pthread_join(pthread_t thread, void **result);

void *__wrap_realloc(void *block, size_t size) {
    if (allocations_left-- == 0) return NULL;
    live_blocks += !block;
    return __real_realloc(block, size);
}

/* Fresh memory is never zero, so that reading it changes the result. */
void *__wrap_malloc(size_t size) {
    void *block = __wrap_realloc(NULL, size);
    return block ? memset(block, 0xff, size) : NULL;
}

void *__wrap_calloc(size_t count, size_t size) {
    void *block = __wrap_realloc(NULL, count * size);
    return block ? memset(block, 0, count * size) : NULL;
}

void __wrap_free(void *block) {
    live_blocks -= block != NULL;
    __real_free(block);
}

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                          void *argument) {
    if (threads_refused) return EAGAIN;
    live_threads++;
    threads_started++;
    return __real_pthread_create(thread, attributes, run, argument);
}

int __wrap_pthread_join(pthread_t thread, void **result) {
    live_threads--;
    return __real_pthread_join(thread, result);
}

/* While an interruption is planned, time races, so that the core polls wherever it might. */
static bool time_races;
int __real_clock_gettime(clockid_t clock, struct timespec *time);

int __wrap_clock_gettime(clockid_t clock, struct timespec *time) {
    if (!time_races) return __real_clock_gettime(clock, time);
    *time = (struct timespec){.tv_sec = ticks++};
    return 0;
}

static int poll_for_interruption(void *context) {
    (void)context;
    return polls_left-- == 0;
}
