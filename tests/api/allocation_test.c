/* Fails each allocation of a whole session in turn. Under ASan, this also shows that nothing leaks. */
#include "core/fault.h"
#include "tests/api/support.h"

static const char session_sql[] =
    "CREATE TEMP TABLE t AS SELECT id, repeat('x', :width) AS s FROM source; INSERT INTO t SELECT * FROM t;"
    "CREATE TEMP VIEW v AS SELECT s, max(id) AS top FROM t GROUP BY s; SHOW TABLES; EXPLAIN ANALYZE SELECT * FROM v;"
    "SELECT median(top) FROM v; SELECT top, array(s) FROM v; SELECT count(*) FROM system.query.history; DROP TABLE t";

static soliton_status count_rows(struct ArrowArrayStream *result, int64_t *rows) {
    struct ArrowSchema schema;
    if (!result->get_schema(result, &schema))
        schema.release(&schema);
    for (struct ArrowArray batch; !result->get_next(result, &batch) && batch.release; batch.release(&batch))
        *rows += batch.length;
    soliton_status status = soliton_result_status(result, NULL);
    result->release(result);
    return status;
}

static soliton_status run_script(soliton_script *script, int64_t *rows) {
    soliton_status status =
        soliton_script_bind(script, "width", (soliton_value){SOLITON_TYPE_INT, .integer = 20}, NULL);
    while (status == SOLITON_OK) {
        struct ArrowArrayStream result;
        status = soliton_script_next(script, &result, NULL);
        status = status ? status : count_rows(&result, rows);
    }
    char *page = NULL;
    if (status == SOLITON_DONE)
        status = soliton_script_profile(script, SOLITON_PROFILE_HTML, &page, NULL);
    soliton_text_free(page);
    return status;
}

static soliton_status run_session(int64_t *rows) {
    soliton_connection *connection;
    soliton_script *script = NULL;
    struct ArrowArrayStream source;
    soliton_status status = soliton_open(&connection, NULL);
    status = status ? status : soliton_set(connection, "threads", "1", NULL);
    status = status ? status : soliton_query(connection, "SELECT id FROM range(10)", &source, NULL);
    status = status ? status : soliton_register_arrow(connection, "source", &source, NULL);
    status = status ? status : soliton_script_create(connection, session_sql, &script, NULL);
    status = status ? status : run_script(script, rows);
    soliton_script_free(script);
    soliton_close(connection);
    return status;
}

static void every_allocation_may_fail(SOL_UNUSED void **state) {
    enum { ROWS_OF_ALL_RESULTS = 7 };
    int64_t failing = 1;
    for (bool was_reached = true; was_reached; failing++) {
        int64_t rows = 0;
        sol_fault_countdown[SOL_FAULT_ALLOC] = failing;
        soliton_status status = run_session(&rows);
        was_reached = atomic_exchange(&sol_fault_countdown[SOL_FAULT_ALLOC], 0) <= 0;
        /* A group of queries that fails is run again one by one, so some failures are survived. */
        if (status == SOLITON_OK)
            assert_int_equal(rows, ROWS_OF_ALL_RESULTS);
        else if (!was_reached || status != SOLITON_OUT_OF_MEMORY)
            fail_msg("Failing allocation %ld gave status %d", (long)failing, status);
    }
    assert_true(failing > 100);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_allocation_may_fail)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
