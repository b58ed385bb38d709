#include "core/pool.h"

#include "core/clock.h"
#include "core/cpu.h"
#include "core/status.h"

#include <pthread.h>
#include <sched.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A frame is dozens of short loops and waking a thread takes longer than many of them, so a thread
 * with nothing to do spins this long before it sleeps. */
static const double SPIN_SECONDS = 200e-6;

enum {
    CACHE_LINE = 64
};

/* One thread's part of a loop. It is the same run of tasks in every loop of that length, so the
 * rows that a thread writes in one loop are still in its cache for the next. */
typedef struct worker {
    alignas(CACHE_LINE) atomic_int unclaimed; /* may fall below zero */
    int end;
    vw_pool *pool;
    pthread_t thread;
} worker;

struct vw_pool {
    /* The current loop. A thread reads it only while it holds a task, when it cannot change. */
    vw_task_fn *function;
    void *argument;

    int threads;
    worker *workers; /* [threads]; the first is the caller */
    pid_t process;   /* a forked child has none of the others, and may find the lock taken */
    atomic_bool stopping;

    alignas(CACHE_LINE) pthread_mutex_t lock;
    pthread_cond_t work_ready, work_done;

    alignas(CACHE_LINE) atomic_int unfinished;
};

static bool has_work(worker *own)
{
    return atomic_load(&own->unclaimed) > 0 || atomic_load(&own->pool->stopping);
}

static bool is_done(worker *own)
{
    return atomic_load(&own->pool->unfinished) == 0;
}

static void wait_until(worker *own, bool (*condition)(worker *), pthread_cond_t *signal)
{
    const double deadline = vw_seconds() + SPIN_SECONDS;
    while (vw_seconds() < deadline) {
        if (condition(own))
            return;
        sched_yield(); /* the thread that we wait for may need this core */
    }
    pthread_mutex_lock(&own->pool->lock);
    while (!condition(own))
        pthread_cond_wait(signal, &own->pool->lock);
    pthread_mutex_unlock(&own->pool->lock);
}

static void announce(vw_pool *pool, pthread_cond_t *signal)
{
    pthread_mutex_lock(&pool->lock);
    pthread_cond_broadcast(signal);
    pthread_mutex_unlock(&pool->lock);
}

/* Returns how many it ran. */
static int run_tasks_of(const vw_pool *pool, worker *owner)
{
    int done = 0;
    int left;
    while (atomic_load(&owner->unclaimed) > 0 &&
           (left = atomic_fetch_sub(&owner->unclaimed, 1)) > 0) {
        pool->function(pool->argument, owner->end - left);
        done++;
    }
    return done;
}

/* The thread's own, and then any that the others have not started. */
static void run_tasks(worker *own)
{
    vw_pool *pool = own->pool;
    const int first = (int)(own - pool->workers);
    int done = 0;
    for (int i = 0; i < pool->threads; i++)
        done += run_tasks_of(pool, &pool->workers[(first + i) % pool->threads]);
    if (done > 0 && atomic_fetch_sub(&pool->unfinished, done) == done)
        announce(pool, &pool->work_done);
}

static void *work(void *argument)
{
    worker *own = argument;
    for (;;) {
        wait_until(own, has_work, &own->pool->work_ready);
        if (atomic_load(&own->pool->stopping))
            return NULL;
        run_tasks(own);
    }
}

/* Starts workers until there are `threads` in all, or an errno stops it. */
static int start_workers(vw_pool *pool, int threads)
{
    pool->process = getpid();
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->work_ready, NULL);
    pthread_cond_init(&pool->work_done, NULL);
    for (int i = 0; i < threads; i++)
        pool->workers[i] = (worker){.pool = pool};
    for (pool->threads = 1; pool->threads < threads; pool->threads++) {
        worker *next = &pool->workers[pool->threads];
        const int error = pthread_create(&next->thread, NULL, work, next);
        if (error)
            return error;
    }
    return 0;
}

void vw_pool_run(vw_pool *pool, int count, vw_task_fn *function, void *argument)
{
    if (pool->threads == 1 || count <= 1) {
        for (int task = 0; task < count; task++)
            function(argument, task);
        return;
    }
    if (pool->process != getpid())
        start_workers(pool, pool->threads); /* fewer than before are only slower */
    pool->function = function;
    pool->argument = argument;
    atomic_store(&pool->unfinished, count);
    int assigned = 0;
    for (int i = 0; i < pool->threads; i++) {
        worker *owner = &pool->workers[i];
        const int tasks = count / pool->threads + (i < count % pool->threads);
        assigned += tasks;
        owner->end = assigned;
        atomic_store_explicit(&owner->unclaimed, tasks, memory_order_release);
    }
    announce(pool, &pool->work_ready);
    run_tasks(pool->workers);
    wait_until(pool->workers, is_done, &pool->work_done);
}

vw_status vw_pool_create(int threads, vw_pool **pool)
{
    *pool = NULL;
    if (threads > VW_MAX_THREADS)
        return VW_FAIL(VW_ERROR_ARGUMENT, "%d threads were asked for; the most is %d", threads,
                       VW_MAX_THREADS);
    if (threads <= 0)
        threads = vw_cpu_threads();

    vw_pool *made = aligned_alloc(CACHE_LINE, sizeof *made);
    worker *workers = aligned_alloc(CACHE_LINE, threads * sizeof *workers);
    if (!made || !workers) {
        free(made);
        free(workers);
        return VW_OUT_OF_MEMORY();
    }
    *made = (vw_pool){.workers = workers};
    const int error = start_workers(made, threads);
    if (error) {
        vw_pool_destroy(&made);
        return VW_FAIL(VW_ERROR_MEMORY, "cannot start %d threads: %s; ask for fewer", threads,
                       strerror(error));
    }
    *pool = made;
    return VW_OK;
}

static void stop_workers(vw_pool *pool)
{
    atomic_store(&pool->stopping, true);
    announce(pool, &pool->work_ready);
    for (int i = 1; i < pool->threads; i++)
        pthread_join(pool->workers[i].thread, NULL);
    pthread_cond_destroy(&pool->work_done);
    pthread_cond_destroy(&pool->work_ready);
    pthread_mutex_destroy(&pool->lock);
}

void vw_pool_destroy(vw_pool **pool)
{
    vw_pool *old = *pool;
    if (!old)
        return;
    if (old->process == getpid())
        stop_workers(old);
    free(old->workers);
    free(old);
    *pool = NULL;
}

int vw_pool_threads(const vw_pool *pool)
{
    return pool->threads;
}
