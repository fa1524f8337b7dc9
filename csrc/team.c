#define _POSIX_C_SOURCE 200809L
#include "team.h"

#include <sched.h>
#include <time.h>

enum { STACK_BYTES = 1 << 20 };

static const double POLL_SECONDS = 0.05;
/* Jobs come microseconds apart, much sooner than a sleeping thread would wake. */
static const double SPIN_SECONDS = 0.001;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

bool pp_team_interrupted(pp_team *team) {
    const pp_control *control = team->control;
    if (control->interrupted && pthread_equal(pthread_self(), team->caller) && !team->interrupted &&
        now() >= team->next_poll) {
        team->interrupted = control->interrupted(control->context) != 0;
        team->next_poll = now() + POLL_SECONDS;
    }
    return team->interrupted;
}

/* A worker starts on its own range, whose memory it probably touched last time, and then helps. */
static void take_tasks(pp_team *team, int worker) {
    assert(worker < team->workers);
    for (int i = 0; i < team->workers; i++) {
        pp_task_range *range = &team->ranges[(worker + i) % team->workers];
        for (int64_t task; (task = range->next++) < range->end;) {
            if (pp_team_interrupted(team)) return;
            team->task(team->job, task, worker);
        }
    }
}

static void wait_past(pp_team *team, unsigned long long epoch) {
    for (double give_up = now() + SPIN_SECONDS; now() < give_up; sched_yield())
        if (team->epoch != epoch) return;
    pthread_mutex_lock(&team->lock);
    team->asleep++;
    while (team->epoch == epoch) pthread_cond_wait(&team->wake, &team->lock);
    team->asleep--;
    pthread_mutex_unlock(&team->lock);
}

static void *help(void *argument) {
    const pp_helper *helper = argument;
    pp_team *team = helper->team;
    for (;;) {
        /* Being busy first keeps the caller from replacing a job that this thread saw open. */
        team->busy++;
        unsigned long long epoch = team->epoch;
        if (epoch % 2 == 1 && helper->worker < team->workers) take_tasks(team, helper->worker);
        team->busy--;
        if (team->closing) return NULL;
        wait_past(team, epoch);
    }
}

/* A thread that cannot be started is no failure: the others do its share. */
static void start_helpers(pp_team *team, int helpers) {
    pthread_attr_t attributes;
    if (team->helper_count >= helpers || pthread_attr_init(&attributes) != 0) return;
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    while (team->helper_count < helpers) {
        pp_helper *helper = &team->helpers[team->helper_count];
        *helper = (pp_helper){.team = team, .worker = team->helper_count + 1};
        if (pthread_create(&helper->thread, &attributes, help, helper) != 0) break;
        team->helper_count++;
    }
    pthread_attr_destroy(&attributes);
}

static void advance_epoch(pp_team *team, unsigned steps) {
    team->epoch += steps;
    if (team->asleep == 0) return;
    pthread_mutex_lock(&team->lock);
    pthread_cond_broadcast(&team->wake);
    pthread_mutex_unlock(&team->lock);
}

void pp_team_run_long(pp_team *team, pp_task *task, void *job, int64_t tasks, int64_t work,
                      int most_workers) {
    assert(pthread_equal(pthread_self(), team->caller) && team->epoch % 2 == 0 && !team->closing);
    int64_t worthwhile = PP_MIN(tasks, work / PP_WORK_PER_THREAD);
    int workers = (int)PP_MIN(worthwhile, PP_MIN(most_workers, pp_thread_limit(team->control)));
    if (workers <= 1) {
        for (int64_t i = 0, unpolled = 0, each = work / PP_MAX(tasks, 1); i < tasks; i++) {
            if ((unpolled += each) >= PP_WORK_PER_THREAD) {
                if (pp_team_interrupted(team)) return;
                unpolled = 0;
            }
            task(job, i, 0);
        }
        return;
    }
    team->task = task;
    team->job = job;

    team->workers = workers;
    for (int worker = 0; worker < workers; worker++) {
        team->ranges[worker].next = tasks * worker / workers;
        team->ranges[worker].end = tasks * (worker + 1) / workers;
    }
    advance_epoch(team, 1);
    start_helpers(team, workers - 1);
    take_tasks(team, 0);
    team->epoch++;
    while (team->busy > 0) {
        pp_team_interrupted(team);
        sched_yield();
    }
}

void pp_team_open(pp_team *team, const pp_control *control) {
    memset(team, 0, offsetof(pp_team, helpers));
    team->control = control;
    team->caller = pthread_self();
    team->next_poll = now() + POLL_SECONDS;
    team->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    team->wake = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
}

void pp_team_close(pp_team *team) {
    assert(team->epoch % 2 == 0);
    team->closing = true;
    advance_epoch(team, 2);
    for (int i = 0; i < team->helper_count; i++) pthread_join(team->helpers[i].thread, NULL);
    pthread_cond_destroy(&team->wake);
    pthread_mutex_destroy(&team->lock);
}
