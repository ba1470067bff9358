/* Scripts, results and their lifetimes, parameters, and the history. */
#include "tests/api/support.h"

#include <errno.h>

#define SHARED_CTE "WITH base AS (SELECT mod(id, 7) AS k, max(id) AS top FROM numbers GROUP BY 1) "

static void gives_each_result_and_skips_commands(void **state) {
    Fixture *fixture = *state;
    soliton_script *script = new_script(fixture, "SELECT 1; SET threads = 2;; -- nothing\nSELECT 2, 'b'; RESET;");
    assert_string_equal(next_answer(fixture, script), "1");
    assert_string_equal(next_answer(fixture, script), "2,b");
    assert_string_equal(next_answer(fixture, script), "DONE");
    assert_string_equal(next_answer(fixture, script), "DONE");
    soliton_script_free(script);
    assert_string_equal(answer(fixture, ""), "");
    assert_string_equal(answer(fixture, "SELECT 1; SELECT 2; -- the end"), "2");
}

static void an_error_comes_in_its_turn_and_ends_the_script(void **state) {
    Fixture *fixture = *state;
    static const char *const faults[][2] = {
        {"SELECT 1 div (top - top) FROM base", "DIVIDE_BY_ZERO"},
        {"SELECT nothing FROM base", "UNRESOLVED_COLUMN.WITH_SUGGESTION"},
        {"SELECT (1", "PARSE_SYNTAX_ERROR"},
    };
    answer(fixture, "CREATE TEMP TABLE numbers AS SELECT id FROM range(100000)");
    for (size_t i = 0; i < SOL_COUNT_OF(faults); i++) {
        const char *good = SHARED_CTE "SELECT sum(top) FROM base";
        soliton_script *script =
            new_script(fixture, sol_sprintf(fixture->context->arena, "%s; %s; " SHARED_CTE "%s; %s; DROP TABLE numbers",
                                            good, good, faults[i][0], good));
        assert_string_equal(next_answer(fixture, script), "699972");
        assert_string_equal(next_answer(fixture, script), "699972");
        assert_string_equal(next_answer(fixture, script), faults[i][1]);
        assert_string_equal(next_answer(fixture, script), faults[i][1]);
        soliton_script_free(script);
        assert_string_equal(
            answer(fixture, "SELECT execution_status FROM system.query.history ORDER BY statement_id DESC LIMIT 3"),
            "FAILED;FINISHED;FINISHED");
    }
}

static void consecutive_queries_read_their_table_once(void **state) {
    Fixture *fixture = *state;
    const char *sql = SHARED_CTE
        "SELECT count(*) FROM base WHERE top % 2 = 0;" SHARED_CTE "SELECT median(top) FROM base;"
        "SELECT sum(read_rows), count(*) FROM (SELECT * FROM system.query.history ORDER BY statement_id DESC LIMIT 2)";
    answer(fixture, "CREATE TEMP TABLE numbers AS SELECT id FROM range(1000000)");
    assert_string_equal(answer(fixture, sql), "1000000,2");
    answer(fixture, "SET share_subplans = false; SET share_scans = false");
    assert_string_equal(answer(fixture, sql), "2000000,2");
}

static void statements_do_not_share_random_numbers(void **state) {
    Fixture *fixture = *state;
    answer(fixture, "CREATE TEMP TABLE numbers AS SELECT id FROM range(100000)");
    soliton_script *script = new_script(fixture, SHARED_CTE "SELECT sum(top * rand()) FROM base;" SHARED_CTE
                                                            "SELECT sum(top * rand()) FROM base");
    const char *first = next_answer(fixture, script);
    assert_string_not_equal(first, next_answer(fixture, script));
    soliton_script_free(script);
}

static void a_result_streams_in_order_with_back_pressure(void **state) {
    Fixture *fixture = *state;
    struct ArrowArrayStream result;
    assert_ok(soliton_query(fixture->connection, "SELECT id FROM range(1000000000000)", &result, NULL));
    for (int64_t expected = 0; expected < 12000000;) {
        struct ArrowArray batch;
        assert_int_equal(result.get_next(&result, &batch), 0);
        const int64_t *ids = batch.children[0]->buffers[1];
        assert_int_equal(ids[0], expected);
        expected += batch.length;
        assert_int_equal(ids[batch.length - 1], expected - 1);
        batch.release(&batch);
    }
    result.release(&result);
    assert_string_equal(answer(fixture, "SELECT execution_status FROM system.query.history"), "CANCELED");
}

static void a_late_error_never_looks_like_the_end(void **state) {
    Fixture *fixture = *state;
    soliton_script *script = new_script(fixture, "SELECT 1 div (20000000 - id) FROM range(30000000); SELECT 1");
    struct ArrowArrayStream result;
    assert_ok(soliton_script_next(script, &result, NULL));
    struct ArrowArray batch;
    while (!result.get_next(&result, &batch)) {
        assert_non_null(batch.release);
        batch.release(&batch);
    }
    assert_int_equal(result.get_next(&result, &batch), EINVAL);
    assert_non_null(strstr(result.get_last_error(&result), "[DIVIDE_BY_ZERO] "));
    result.release(&result);
    assert_string_equal(next_answer(fixture, script), "DIVIDE_BY_ZERO");
    soliton_script_free(script);
}

static void an_open_result_keeps_its_snapshot_and_outlives_all(void **state) {
    Fixture *fixture = *state;
    answer(fixture, "CREATE TEMP TABLE t AS SELECT id FROM range(3)");
    struct ArrowArrayStream result;
    assert_ok(
        soliton_query(fixture->connection, "SELECT id FROM range(9000000) UNION ALL SELECT id FROM t", &result, NULL));
    assert_string_equal(answer(fixture, "INSERT INTO t VALUES (7); SELECT count(*) FROM t"), "4");
    answer(fixture, "DROP TABLE t");
    soliton_close(fixture->connection);
    fixture->connection = NULL;

    int64_t rows = 0;
    struct ArrowArray column = {0};
    for (struct ArrowArray batch; !result.get_next(&result, &batch) && batch.release; batch.release(&batch)) {
        rows += batch.length;
        if (column.release)
            column.release(&column);
        column = *batch.children[0];
        batch.children[0]->release = NULL;
    }
    result.release(&result);
    assert_int_equal(rows, 9000003);
    assert_int_equal(((const int64_t *)column.buffers[1])[column.length - 1], 2);
    column.release(&column);
}

static const char *answer_with(Fixture *fixture, soliton_value value) {
    soliton_script *script = new_script(fixture, "SELECT :x, typeof(:x)");
    const char *text = soliton_script_bind(script, "x", value, &fixture->error) ? fixture->error.error_class
                                                                                : next_answer(fixture, script);
    soliton_script_free(script);
    return text;
}

static soliton_value bytes(soliton_type type, const char *text) {
    return (soliton_value){type, .bytes = text, .length = strlen(text)};
}

static void parameters_keep_their_types_and_stay_values(void **state) {
    Fixture *fixture = *state;
    assert_string_equal(answer_with(fixture, (soliton_value){0}), "null,void");
    assert_string_equal(answer_with(fixture, (soliton_value){SOLITON_TYPE_BOOLEAN, .integer = 2}), "true,boolean");
    assert_string_equal(answer_with(fixture, (soliton_value){SOLITON_TYPE_DATE, .integer = -1}), "1969-12-31,date");
    assert_string_equal(answer_with(fixture, (soliton_value){SOLITON_TYPE_INT, .integer = INT64_MAX}),
                        "INVALID_ARGUMENT");
    assert_string_equal(answer_with(fixture, (soliton_value){.type = (soliton_type)15}), "INVALID_ARGUMENT");
    assert_string_equal(answer_with(fixture, bytes(SOLITON_TYPE_STRING, "'; DROP TABLE t; --")),
                        "'; DROP TABLE t; --,string");
    assert_string_equal(answer_with(fixture, bytes(SOLITON_TYPE_STRING, "\xFF")), "INVALID_ARGUMENT");
    assert_string_equal(answer_with(fixture, bytes(SOLITON_TYPE_DECIMAL, "-0.050")), "-0.050,decimal(3,3)");
    assert_string_equal(answer_with(fixture, bytes(SOLITON_TYPE_DECIMAL, "1e5")), "INVALID_ARGUMENT");
    assert_string_equal(answer_with(fixture, bytes(SOLITON_TYPE_DECIMAL, "123456789012345678901234567890123456789")),
                        "INVALID_ARGUMENT");
    soliton_script *script = new_script(fixture, "CREATE TEMP VIEW v AS SELECT :x");
    assert_ok(soliton_script_bind(script, "x", (soliton_value){0}, NULL));
    assert_int_equal(soliton_script_finish(script, NULL, NULL), SOLITON_UNSUPPORTED);
    soliton_script_free(script);
    assert_string_equal(answer(fixture, "SELECT ?"), "UNBOUND_SQL_PARAMETER");
}

static void positional_parameters_run_through_a_script(void **state) {
    Fixture *fixture = *state;
    soliton_script *script = new_script(fixture, "SELECT ? - ?; SET threads = 2; SELECT ?");
    for (int number = 1; number <= 3; number++)
        assert_ok(soliton_script_bind(script, NULL, (soliton_value){SOLITON_TYPE_INT, .integer = number}, NULL));
    assert_string_equal(next_answer(fixture, script), "-1");
    assert_string_equal(next_answer(fixture, script), "3");
    soliton_script_free(script);
}

static void a_result_can_be_registered_and_read_twice(void **state) {
    Fixture *fixture = *state;
    struct ArrowArrayStream result;
    assert_ok(soliton_query(fixture->connection, "SELECT id FROM range(200000)", &result, NULL));
    assert_ok(soliton_register_arrow(fixture->connection, "t", &result, NULL));
    assert_null(result.release);
    assert_string_equal(answer(fixture, "SELECT count(*) FROM t a JOIN t b ON a.id = b.id + 1"), "199999");
    assert_int_equal(soliton_register_arrow(fixture->connection, "t", &result, NULL), SOLITON_ERROR);
    assert_ok(soliton_unregister(fixture->connection, "T", NULL));
    assert_string_equal(answer(fixture, "SELECT * FROM t"), "TABLE_OR_VIEW_NOT_FOUND");
}

static void missing_arguments_are_errors(void **state) {
    Fixture *fixture = *state;
    struct ArrowArrayStream result;
    assert_int_equal(soliton_open(NULL, NULL), SOLITON_ERROR);
    assert_int_equal(soliton_query(NULL, "SELECT 1", &result, NULL), SOLITON_ERROR);
    assert_null(result.release);
    assert_int_equal(soliton_query(fixture->connection, NULL, NULL, NULL), SOLITON_ERROR);
    assert_int_equal(soliton_set(fixture->connection, "threads", NULL, NULL), SOLITON_ERROR);
    assert_int_equal(soliton_register_path(fixture->connection, "", "x", NULL), SOLITON_ERROR);
    assert_int_equal(soliton_register_arrow(fixture->connection, "t", NULL, NULL), SOLITON_ERROR);
    assert_int_equal(soliton_register_function(fixture->connection, NULL, NULL), SOLITON_ERROR);
    assert_int_equal(soliton_script_next(NULL, &result, NULL), SOLITON_ERROR);
    assert_int_equal(soliton_script_profile(NULL, SOLITON_PROFILE_JSON, NULL, NULL), SOLITON_ERROR);
    assert_int_equal(soliton_result_status(&result, NULL), SOLITON_ERROR);
    assert_int_equal(soliton_query(fixture->connection, "SELECT 1, nope", NULL, &fixture->error), SOLITON_ERROR);
    assert_int_equal(fixture->error.position, strlen("SELECT 1, "));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        API_TEST(gives_each_result_and_skips_commands),
        API_TEST(an_error_comes_in_its_turn_and_ends_the_script),
        API_TEST(consecutive_queries_read_their_table_once),
        API_TEST(statements_do_not_share_random_numbers),
        API_TEST(a_result_streams_in_order_with_back_pressure),
        API_TEST(a_late_error_never_looks_like_the_end),
        API_TEST(an_open_result_keeps_its_snapshot_and_outlives_all),
        API_TEST(parameters_keep_their_types_and_stay_values),
        API_TEST(positional_parameters_run_through_a_script),
        API_TEST(a_result_can_be_registered_and_read_twice),
        API_TEST(missing_arguments_are_errors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
