/* The threads of one call, and its watch for an interruption. Threads start when a job is first
 * large enough to share, and are joined before the call returns, so forking stays safe. */
#ifndef PP_TEAM_H
#define PP_TEAM_H

#include <pthread.h>
#include <stdatomic.h>

#include "memory.h"

#define PP_MAX_THREADS 64
/* Cycles below which handing work to another thread costs more than it saves. */
#define PP_WORK_PER_THREAD 40000

/* `worker` is below the job's number of workers, and picks that thread's scratch space. */
typedef void pp_task(void *job, int64_t task, int worker);

typedef struct pp_team pp_team;

typedef struct {
    pp_team *team;
    pthread_t thread;
    int worker;
} pp_helper;

typedef struct {
    atomic_llong next;
    int64_t end;
    char own_cache_line[112];
} pp_task_range;

struct pp_team {
    const pp_control *control;
    pthread_t caller;
    double next_poll;
    atomic_bool interrupted;

    pp_task *task;
    void *job;
    int workers;
    atomic_ullong epoch; /* odd while a job is open */
    atomic_int busy, asleep;
    atomic_bool closing;

    pthread_mutex_t lock;
    pthread_cond_t wake;
    int helper_count;
    pp_helper helpers[PP_MAX_THREADS];
    pp_task_range ranges[PP_MAX_THREADS];
};

static inline int pp_thread_limit(const pp_control *control) {
    return PP_MAX(1, PP_MIN(control->threads, PP_MAX_THREADS));
}

void pp_team_open(pp_team *team, const pp_control *control);
void pp_team_close(pp_team *team);

void pp_team_run_long(pp_team *team, pp_task *task, void *job, int64_t tasks, int64_t work,
                      int most_workers);

/* Runs every task, or only some once interrupted. `work`, roughly in processor cycles, decides
 * whether sharing is worth it, and at most `most_workers` take part. */
static inline void pp_team_run(pp_team *team, pp_task *task, void *job, int64_t tasks, int64_t work,
                               int most_workers) {
    if (work >= PP_WORK_PER_THREAD) pp_team_run_long(team, task, job, tasks, work, most_workers);
    else
        for (int64_t i = 0; i < tasks; i++) task(job, i, 0);
}

/* For long loops on any of the team's threads. Once true, it stays true. */
bool pp_team_interrupted(pp_team *team);

/* The same, for a loop over rows that cannot afford to ask at each. */
static inline bool pp_interrupted_at(pp_team *team, int64_t row) {
    return __builtin_expect(row % 65536 == 65535, 0) && pp_team_interrupted(team);
}

static inline pp_status pp_status_of(const pp_team *team, const pp_arena *arena) {
    return team->interrupted ? PP_INTERRUPTED : arena->failed ? PP_NO_MEMORY : PP_OK;
}

#endif
