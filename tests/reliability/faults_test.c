/* Fails each allocation, read and write in turn, and cancels at each check. Every time there must be a clean error
 * or the right answer, no memory or descriptor may be left, and the connection must still work. */
#include "api/connection.h"
#include "core/fault.h"
#include "tests/reliability/workload.h"
#include "tests/unit/support.h"

enum { SAMPLED_STEPS = 12, COUNTING = INT32_MAX };

typedef struct Sweep {
    SolFault fault;
    soliton_status expected_status;
    const char *settings;
    uint64_t failures;
} Sweep;

static uint64_t run_cleanly(soliton_connection *connection, const char *script) {
    uint64_t digest;
    soliton_error error;
    if (workload_run(connection, script, &digest, &error))
        fail_msg("%s\n[%s] %s", script, error.error_class, error.message);
    return digest;
}

static size_t memory_at_rest(soliton_connection *connection) {
    assert_int_equal(soliton_query(connection, "DROP TABLE IF EXISTS t", NULL, NULL), SOLITON_OK);
    return sol_memory_used(connection->memory);
}

static void sweep_script(Sweep *sweep, const char *script, uint64_t *seed) {
    soliton_connection *connection = workload_connect();
    assert_int_equal(soliton_query(connection, sweep->settings, NULL, NULL), SOLITON_OK);
    sol_fault_countdown[sweep->fault] = COUNTING;
    uint64_t expected = run_cleanly(connection, script);
    uint64_t steps = (uint64_t)(COUNTING - atomic_exchange(&sol_fault_countdown[sweep->fault], 0));
    if (!expected)
        fail_msg("%s\ngives no rows", script);
    size_t memory = memory_at_rest(connection);
    size_t descriptors = workload_count_own("fd");
    uint64_t stride = test_is_full() ? 1 : steps / SAMPLED_STEPS + 1;
    for (uint64_t step = 1 + test_random(seed) % stride; step <= steps; step += stride) {
        sol_fault_countdown[sweep->fault] = (int64_t)step;
        uint64_t digest = expected;
        soliton_error error = {0};
        soliton_status status = workload_run(connection, script, &digest, &error);
        sol_fault_countdown[sweep->fault] = 0;
        sweep->failures += status != SOLITON_OK;
        if (status ? status != sweep->expected_status : digest != expected)
            fail_msg("%s\n%s\nstep %llu: [%s] %s", sweep->settings, script, (unsigned long long)step, error.error_class,
                     status ? error.message : "a wrong answer");
        if (memory_at_rest(connection) != memory || workload_count_own("fd") != descriptors)
            fail_msg("%s\n%s\nstep %llu leaks", sweep->settings, script, (unsigned long long)step);
    }
    assert_int_equal(run_cleanly(connection, script), expected);
    soliton_close(connection);
}

static void sweep_all(SolFault fault, soliton_status expected_status) {
    static const char *const settings[] = {"SET threads = 1; SET io = pread",
                                           "SET threads = 3; SET force_spill = true; SET io = auto",
                                           "SET threads = 1; SET force_spill = true; SET engine = row"};
    Sweep sweep = {fault, expected_status, NULL, 0};
    uint64_t seed = fault;
    for (size_t i = 0; i < SOL_COUNT_OF(settings); i++) {
        sweep.settings = settings[i];
        for (size_t script = 0; script < workload_script_count; script++)
            sweep_script(&sweep, workload_scripts[script], &seed);
    }
    assert_true(sweep.failures >= workload_script_count);
}

static void allocations_fail(SOL_UNUSED void **state) { sweep_all(SOL_FAULT_ALLOC, SOLITON_OUT_OF_MEMORY); }
static void reads_fail(SOL_UNUSED void **state) { sweep_all(SOL_FAULT_READ, SOLITON_IO_ERROR); }
static void writes_fail(SOL_UNUSED void **state) { sweep_all(SOL_FAULT_WRITE, SOLITON_IO_ERROR); }
static void each_check_cancels(SOL_UNUSED void **state) { sweep_all(SOL_FAULT_CANCEL, SOLITON_CANCELLED); }

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(allocations_fail), cmocka_unit_test(reads_fail),
                                       cmocka_unit_test(writes_fail), cmocka_unit_test(each_check_cancels)};
    return cmocka_run_group_tests(tests, workload_create, workload_remove);
}
