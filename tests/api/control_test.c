/* Cancellation, timeouts, progress, and several threads at once. */
#include "tests/api/support.h"

#include <unistd.h>

#define ENDLESS "SELECT count(*) FROM range(1000000000000000) WHERE id % 1000003 = 1000002 - id % 7"

static const char *const endless_queries[] = {
    ENDLESS,
    "SELECT max(a.id ^ b.id) FROM range(10000000) a, range(1000000) b",
    "CREATE TEMP TABLE t AS " ENDLESS,
    ENDLESS "; " ENDLESS,
};

typedef struct Job {
    soliton_connection *connection;
    const char *sql;
    soliton_status status;
} Job;

static void *run_job(void *argument) {
    Job *job = argument;
    job->status = soliton_query(job->connection, job->sql, NULL, NULL);
    return NULL;
}

static void another_thread_cancels_a_query_that_shows_progress(void **state) {
    Fixture *fixture = *state;
    for (size_t i = 0; i < SOL_COUNT_OF(endless_queries); i++) {
        assert_true(soliton_progress(fixture->connection) < 0);
        assert_false(soliton_cancel(fixture->connection));
        Job job = {fixture->connection, endless_queries[i], SOLITON_OK};
        pthread_t thread;
        assert_int_equal(pthread_create(&thread, NULL, run_job, &job), 0);
        while (soliton_progress(fixture->connection) < 0)
            usleep(1000);
        if (i == 0)
            assert_string_equal(answer(fixture, "SELECT 'meanwhile'"), "meanwhile");
        assert_true(soliton_cancel(fixture->connection));
        pthread_join(thread, NULL);
        assert_int_equal(job.status, SOLITON_CANCELLED);
    }
    assert_string_equal(answer(fixture, "SELECT count_if(execution_status = 'CANCELED') FROM system.query.history"),
                        "4");
    assert_string_equal(answer(fixture, "SHOW TABLES"), "");
}

static void a_cancel_before_the_start_is_not_lost(void **state) {
    Fixture *fixture = *state;
    soliton_script *script = new_script(fixture, "CREATE TEMP VIEW v AS SELECT 1");
    soliton_script_cancel(script);
    assert_string_equal(next_answer(fixture, script), SOL_CANCELLED);
    soliton_script_free(script);
    assert_string_equal(answer(fixture, "SHOW TABLES"), "");
}

static void a_cancel_reaches_a_result_that_waits(void **state) {
    Fixture *fixture = *state;
    struct ArrowArrayStream result;
    assert_ok(soliton_query(fixture->connection, "SELECT id FROM range(1000000000000)", &result, NULL));
    assert_true(soliton_cancel(fixture->connection));
    assert_string_equal(answer(fixture, "SELECT 1"), "1");
    assert_string_equal(read_result(fixture, &result), SOL_CANCELLED);
}

static void the_timeout_ends_work(void **state) {
    Fixture *fixture = *state;
    assert_ok(soliton_set(fixture->connection, "timeout", "30ms", NULL));
    for (size_t i = 0; i < SOL_COUNT_OF(endless_queries); i++)
        assert_int_equal(soliton_query(fixture->connection, endless_queries[i], NULL, NULL), SOLITON_TIMED_OUT);
}

enum { THREAD_COUNT = 6, ROUNDS = 20 };

static void *insert_and_read(void *argument) {
    Job *job = argument;
    soliton_connection *own;
    job->status = soliton_open(&own, NULL);
    for (int round = 0; round < ROUNDS && !job->status; round++)
        job->status = soliton_query(job->connection, "INSERT INTO t VALUES (1); SELECT sum(n) FROM t", NULL, NULL) ||
                      soliton_query(own, "SELECT id % 10, count(*) FROM range(100000) GROUP BY 1", NULL, NULL);
    soliton_close(own);
    return NULL;
}

static void threads_share_a_connection_and_the_pool(void **state) {
    Fixture *fixture = *state;
    answer(fixture, "CREATE TEMP TABLE t (n INT)");
    Job jobs[THREAD_COUNT];
    pthread_t threads[THREAD_COUNT];
    for (size_t i = 0; i < THREAD_COUNT; i++) {
        jobs[i].connection = fixture->connection;
        assert_int_equal(pthread_create(&threads[i], NULL, insert_and_read, &jobs[i]), 0);
    }
    for (size_t i = 0; i < THREAD_COUNT; i++) {
        pthread_join(threads[i], NULL);
        assert_ok(jobs[i].status);
    }
    assert_string_equal(answer(fixture, "SELECT sum(n) FROM t"), "120");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        API_TEST(another_thread_cancels_a_query_that_shows_progress),
        API_TEST(a_cancel_before_the_start_is_not_lost),
        API_TEST(a_cancel_reaches_a_result_that_waits),
        API_TEST(the_timeout_ends_work),
        API_TEST(threads_share_a_connection_and_the_pool),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
