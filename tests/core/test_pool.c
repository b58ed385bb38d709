#include "support/test.h"

#include "core/pool.h"

#include <pthread.h>
#include <unistd.h>

enum {
    MAX_TASKS = 100
};

static void count_run(void *runs, int task)
{
    ((int *)runs)[task]++;
}

static void every_task_runs_exactly_once(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int threads = 1; threads <= 7; threads += 2) {
        vw_pool *pool;
        assert_ok(vw_pool_create(threads, &pool));
        assert_int_equal(vw_pool_threads(pool), threads);
        for (int loop = 0; loop < 2000; loop++) {
            if (loop % 200 == 0)
                usleep(2000); /* long enough for the workers to fall asleep */
            int runs[MAX_TASKS] = {0};
            const int count = (int)random_uniform(&seed, 0, MAX_TASKS);
            vw_pool_run(pool, count, count_run, runs);
            for (int task = 0; task < MAX_TASKS; task++)
                assert_int_equal(runs[task], task < count);
        }
        vw_pool_destroy(&pool);
        assert_null(pool);
    }
}

static vw_pool *inherited;

static void meet(void *barrier, int task)
{
    (void)task;
    pthread_barrier_wait(barrier);
}

/* Ends only if three threads are in it at once. */
static void run_in_parallel_and_destroy(void)
{
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, 3);
    vw_pool_run(inherited, 3, meet, &barrier);
    pthread_barrier_destroy(&barrier);
    vw_pool_destroy(&inherited);
}

static void destroy_unused(void)
{
    vw_pool_destroy(&inherited);
}

static void a_forked_child_gets_the_whole_pool(void **state)
{
    (void)state;
#if defined(__SANITIZE_THREAD__) || defined(EMULATED)
    skip(); /* TSan and qemu cannot follow threads that start after a fork */
#endif
    assert_ok(vw_pool_create(3, &inherited));
    in_new_process(run_in_parallel_and_destroy); /* while the workers spin */
    usleep(2000);
    in_new_process(run_in_parallel_and_destroy); /* and while they sleep */
    in_new_process(destroy_unused);
    run_in_parallel_and_destroy();
}

static void too_many_threads_are_refused(void **state)
{
    (void)state;
    vw_pool *pool;
    assert_fails(vw_pool_create(VW_MAX_THREADS + 1, &pool), VW_ERROR_ARGUMENT, "the most is");
    assert_null(pool);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_task_runs_exactly_once),
        cmocka_unit_test(a_forked_child_gets_the_whole_pool),
        cmocka_unit_test(too_many_threads_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
