/* Many connections at once, cancelled at random from another thread. */
#include "tests/reliability/workload.h"
#include "tests/unit/support.h"

#include <unistd.h>

enum { CONNECTIONS = 32, THREADS_EACH = 4, MOST_SCRIPTS = 32 };

typedef struct Client {
    pthread_t thread;
    soliton_connection *connection;
    uint64_t seed;
    size_t answered, cancelled;
    soliton_error failure;
} Client;

static uint64_t expected[MOST_SCRIPTS];
static _Atomic size_t clients_at_work;

static void *run_client(void *argument) {
    Client *client = argument;
    while (client->answered < (test_is_full() ? 40 : 4) && !*client->failure.message) {
        size_t script = test_random(&client->seed) % (workload_script_count - 1);
        uint64_t digest;
        soliton_error error;
        soliton_status status = workload_run(client->connection, workload_scripts[script], &digest, &error);
        client->answered += status == SOLITON_OK;
        client->cancelled += status == SOLITON_CANCELLED;
        if (status == SOLITON_OK && digest != expected[script])
            snprintf(client->failure.message, sizeof client->failure.message, "Script %zu gave a wrong answer.",
                     script);
        else if (status != SOLITON_OK && status != SOLITON_CANCELLED)
            client->failure = error;
    }
    clients_at_work--;
    return NULL;
}

static void every_query_is_right_or_cancelled(SOL_UNUSED void **state) {
    Client clients[CONNECTIONS] = {0};
    for (size_t i = 0; i < CONNECTIONS; i++) {
        clients[i] = (Client){.connection = workload_connect(), .seed = i};
        const char *settings = i % 4 ? "SET threads = 4" : "SET threads = 4; SET force_spill = true";
        assert_int_equal(soliton_query(clients[i].connection, settings, NULL, NULL), SOLITON_OK);
    }
    for (size_t i = 0; i + 1 < workload_script_count; i++)
        assert_int_equal(workload_run(clients[1].connection, workload_scripts[i], &expected[i], NULL), SOLITON_OK);
    size_t threads_before = workload_count_own("task");

    clients_at_work = CONNECTIONS;
    for (size_t i = 0; i < CONNECTIONS; i++)
        assert_int_equal(pthread_create(&clients[i].thread, NULL, run_client, &clients[i]), 0);
    size_t most_threads = 0;
    for (uint64_t seed = 1, hits = 0; clients_at_work; usleep(500)) {
        soliton_connection *victim = clients[test_random(&seed) % CONNECTIONS].connection;
        soliton_progress(victim);
        hits += hits < 2 * CONNECTIONS && soliton_cancel(victim);
        size_t threads = workload_count_own("task");
        most_threads = SOL_MAX(most_threads, threads);
    }

    size_t cancelled = 0;
    for (size_t i = 0; i < CONNECTIONS; i++) {
        pthread_join(clients[i].thread, NULL);
        assert_string_equal(clients[i].failure.message, "");
        cancelled += clients[i].cancelled;
        soliton_close(clients[i].connection);
    }
    assert_true(cancelled > 0);
    assert_in_range(most_threads, 1, threads_before + CONNECTIONS + THREADS_EACH);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_query_is_right_or_cancelled)};
    return cmocka_run_group_tests(tests, workload_create, workload_remove);
}
