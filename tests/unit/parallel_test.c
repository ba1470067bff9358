/* The thread pool. */
#include "core/parallel.h"
#include "tests/unit/support.h"

enum { TASKS = 500, THREADS = 4 };

typedef struct Tally {
    _Atomic int runs[TASKS];
    atomic_bool in_use[THREADS];
    atomic_bool clashed, pause;
} Tally;

static void count_run(void *state, size_t index, size_t thread) {
    Tally *tally = state;
    if (atomic_exchange(&tally->in_use[thread], true))
        tally->clashed = true;
    tally->runs[index]++;
    if (index % 50 == 0)
        tally->pause = true;
    tally->in_use[thread] = false;
}

static void a_paused_loop_resumes_and_runs_each_task_once(void **state) {
    Tally tally = {0};
    size_t rounds = 0;
    for (size_t next = 0; next < TASKS; rounds++) {
        tally.pause = false;
        next = sol_parallel_until(*state, THREADS, next, TASKS, count_run, &tally, &tally.pause);
    }
    assert_true(rounds > 1);
    assert_false(tally.clashed);
    for (size_t i = 0; i < TASKS; i++)
        assert_int_equal(tally.runs[i], 1);
}

static void fail_from_the_hundredth(SOL_UNUSED void *state, size_t index, SOL_UNUSED size_t thread) {
    if (index >= 100)
        sol_raise(index == 100 ? "FIRST" : "LATER", "task %zu", index);
}

static void run_failing_loop(void *context) {
    sol_parallel_for(context, THREADS, TASKS, fail_from_the_hundredth, NULL);
}

static void the_earliest_error_wins(void **state) {
    for (int round = 0; round < 200; round++)
        assert_raises("FIRST", run_failing_loop, *state);
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(a_paused_loop_resumes_and_runs_each_task_once),
                                       TEST(the_earliest_error_wins)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
