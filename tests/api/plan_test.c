/* The plan builder. */
#include "tests/api/support.h"

#define EXPRS(...) (const soliton_expr *[]){__VA_ARGS__}, SOL_COUNT_OF(((const soliton_expr *[]){__VA_ARGS__}))

static soliton_plan *begin(Fixture *fixture) {
    answer(fixture, "CREATE TEMP VIEW t AS SELECT * FROM VALUES (1, 'a'), (2, 'a'), (2, 'a'), (3, NULL) t(n, s);"
                    "CREATE TEMP VIEW u AS SELECT * FROM VALUES (1, 10), (4, 40) u(n, m)");
    return soliton_plan_create();
}

static const char *run(Fixture *fixture, soliton_plan *plan, const soliton_relation *root) {
    soliton_script *script;
    if (soliton_script_from_plan(fixture->connection, plan, root, &script, &fixture->error))
        return fixture->error.error_class;
    const char *text = next_answer(fixture, script);
    soliton_script_free(script);
    return text;
}

static const soliton_expr *number(soliton_plan *plan, int value) {
    return soliton_expr_literal(plan, (soliton_value){SOLITON_TYPE_INT, .integer = value});
}

static void filters_projects_sorts_and_limits(void **state) {
    Fixture *fixture = *state;
    soliton_plan *plan = begin(fixture);
    const soliton_expr *n = soliton_expr_column(plan, "t", "n");
    const soliton_expr *is_large = soliton_expr_call(plan, ">", EXPRS(n, number(plan, 1)));
    const soliton_relation *rows = soliton_plan_filter(plan, soliton_plan_scan(plan, "t"), is_large);
    rows = soliton_plan_sort(plan, rows, (soliton_sort_key[]){{.expr = number(plan, 9)}, {n, .descending = true}}, 2);
    rows = soliton_plan_project(
        plan, rows,
        EXPRS(soliton_expr_cast(plan, n, "decimal(4,1)"),
              soliton_expr_call(plan, "UPPER", EXPRS(soliton_expr_column(plan, NULL, "s"))),
              soliton_expr_case(plan, EXPRS(soliton_expr_call(plan, "in", EXPRS(n, number(plan, 3))), n))));
    assert_string_equal(run(fixture, plan, rows), "3.0,null,3;2.0,A,null;2.0,A,null");
    assert_string_equal(run(fixture, plan, soliton_plan_limit(plan, rows, 1, 1)), "2.0,A,null");
    soliton_plan_free(plan);
}

static void aggregates_by_named_and_constant_keys(void **state) {
    Fixture *fixture = *state;
    soliton_plan *plan = begin(fixture);
    const soliton_relation *t = soliton_plan_scan(plan, "t");
    const soliton_expr *sum = soliton_expr_call(plan, "sum", EXPRS(soliton_expr_column(plan, NULL, "n")));
    const soliton_expr *key = soliton_expr_alias(plan, soliton_expr_column(plan, NULL, "s"), "key");
    const soliton_relation *groups =
        soliton_plan_aggregate(plan, t, EXPRS(key, number(plan, 7)), EXPRS(sum, soliton_expr_distinct(plan, sum)));
    soliton_sort_key order = {soliton_expr_column(plan, NULL, "key"), .nulls_first = true};
    assert_string_equal(run(fixture, plan, soliton_plan_sort(plan, groups, &order, 1)), "null,7,3,3;a,7,5,3");
    assert_string_equal(
        run(fixture, plan, soliton_plan_aggregate(plan, soliton_plan_union_all(plan, t, t), NULL, 0, &sum, 1)), "16");
    soliton_plan_free(plan);
}

static void joins_of_every_kind(void **state) {
    Fixture *fixture = *state;
    static const char *const counts[] = {
        [SOLITON_JOIN_INNER] = "1", [SOLITON_JOIN_LEFT] = "4", [SOLITON_JOIN_RIGHT] = "2",
        [SOLITON_JOIN_FULL] = "5",  [SOLITON_JOIN_SEMI] = "1", [SOLITON_JOIN_ANTI] = "3"};
    soliton_plan *plan = begin(fixture);
    const soliton_relation *left = soliton_plan_scan(plan, "t");
    const soliton_relation *right = soliton_plan_alias(plan, soliton_plan_scan(plan, "u"), "other");
    const soliton_expr *on = soliton_expr_call(
        plan, "=", EXPRS(soliton_expr_column(plan, "t", "n"), soliton_expr_column(plan, "other", "n")));
    const soliton_expr *count = soliton_expr_call(plan, "count", EXPRS(number(plan, 1)));
    for (soliton_join_kind kind = 0; kind < SOL_COUNT_OF(counts); kind++) {
        const soliton_relation *join = soliton_plan_join(plan, kind, left, right, on);
        assert_string_equal(run(fixture, plan, soliton_plan_aggregate(plan, join, NULL, 0, &count, 1)), counts[kind]);
    }
    const soliton_relation *product = soliton_plan_join(plan, SOLITON_JOIN_INNER, left, right, NULL);
    assert_string_equal(run(fixture, plan, soliton_plan_aggregate(plan, product, NULL, 0, &count, 1)), "8");
    soliton_plan_free(plan);
}

static void the_first_failure_is_reported(void **state) {
    Fixture *fixture = *state;
    soliton_plan *plan = begin(fixture);
    const soliton_relation *t = soliton_plan_scan(plan, "t");
    assert_string_equal(run(fixture, plan, soliton_plan_project(plan, t, EXPRS(soliton_expr_column(plan, NULL, "x")))),
                        "UNRESOLVED_COLUMN.WITH_SUGGESTION");
    assert_null(soliton_plan_filter(plan, t, NULL));
    assert_null(soliton_plan_scan(plan, "t"));
    assert_string_equal(run(fixture, plan, t), "INVALID_ARGUMENT");
    soliton_plan_free(plan);
}

static void operators_check_their_operands(void **state) {
    Fixture *fixture = *state;
    static const char *const operators[] = {"=",       "<=>",    "and", "or",   "not",   "in",
                                            "between", "isnull", "+",   "like", "count", "if"};
    soliton_plan *plan = begin(fixture);
    for (size_t i = 0; i < SOL_COUNT_OF(operators); i++) {
        const soliton_expr *call = soliton_expr_call(plan, operators[i], NULL, 0);
        const char *outcome = run(fixture, plan, soliton_plan_project(plan, soliton_plan_scan(plan, "t"), &call, 1));
        assert_string_not_equal(outcome, SOL_INTERNAL_ERROR);
    }
    soliton_plan_free(plan);
}

static void a_script_outlives_its_plan(void **state) {
    Fixture *fixture = *state;
    soliton_plan *plan = begin(fixture);
    soliton_script *script;
    assert_ok(soliton_script_from_plan(fixture->connection, plan, soliton_plan_scan(plan, "u"), &script, NULL));
    soliton_plan_free(plan);
    assert_string_equal(next_answer(fixture, script), "1,10;4,40");
    assert_string_equal(next_answer(fixture, script), "DONE");
    soliton_script_free(script);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        API_TEST(filters_projects_sorts_and_limits),
        API_TEST(aggregates_by_named_and_constant_keys),
        API_TEST(joins_of_every_kind),
        API_TEST(the_first_failure_is_reported),
        API_TEST(operators_check_their_operands),
        API_TEST(a_script_outlives_its_plan),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
