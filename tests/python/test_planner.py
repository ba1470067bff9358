"""Each rewrite fires where it should, refuses where it must, and leaves the answer alone."""

import re
import time

import oracle
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from random_plans import FACT_ROWS, write_tables
from shell import ENGINES, QueryError, explain, results, rows

GROUPS = "(SELECT a, b, SUM(m) AS s, SUM(v) AS sv, COUNT(v) AS n, MIN(v) AS lo, MAX(v) AS hi FROM fact GROUP BY a, b) g"


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    return write_tables(tmp_path_factory.mktemp("planner"), seed=2)


@pytest.fixture(scope="module")
def duck(tables):
    return oracle.connect(tables)


FIRES = [
    (
        "fuse_aggregates",
        f"SELECT a, SUM(s), SUM(n), MIN(lo), MAX(hi), MAX(b), COUNT(DISTINCT b) FROM {GROUPS} GROUP BY a",
    ),
    ("fuse_aggregates", f"SELECT a % 2, SUM(s) FILTER (WHERE b > 3) FROM {GROUPS} WHERE b < 9 GROUP BY a % 2"),
    ("fuse_aggregates", f"SELECT DISTINCT a FROM {GROUPS}"),
    ("fuse_aggregates", f"SELECT SUM(n), SUM(s) FROM {GROUPS} WHERE a * b = 97"),
    ("fuse_aggregates", f"SELECT a, SUM(n) FILTER (WHERE b > 99) FROM {GROUPS} GROUP BY a"),
    ("value_ranges", f"SELECT a, SUM(s) FROM {GROUPS} WHERE s > 0 GROUP BY a"),
    ("value_ranges", "SELECT a FROM fact WHERE v > 0 GROUP BY a HAVING SUM(v) >= 1 AND COUNT(*) > 0"),
    ("aggregate_below_join", "SELECT s, SUM(m), COUNT(*), MIN(v) FROM fact JOIN twice ON b = k GROUP BY s"),
    ("aggregate_below_join", "SELECT s, COUNT(v), SUM(v) FROM gaps LEFT JOIN fact ON a = k GROUP BY s"),
    ("aggregate_below_expand", "SELECT a, b, SUM(m), COUNT(*) FROM fact GROUP BY CUBE(a, b)"),
    ("aggregate_from_footers", "SELECT MIN(v), MAX(m), COUNT(b), COUNT(*) FROM fact"),
    ("split_distinct", "SELECT a, COUNT(DISTINCT v), SUM(m), COUNT(*) FROM fact GROUP BY a"),
    ("remove_aggregates", f"SELECT a, b, SUM(s), COUNT(lo), COUNT(*) FROM {GROUPS} WHERE sv > 0 GROUP BY a, b"),
    ("drop_dependent_keys", "SELECT a, a + 1, 7, COUNT(*) FROM fact GROUP BY 1, 2, 3"),
    ("eliminate_joins", "SELECT SUM(m) FROM fact LEFT JOIN (SELECT DISTINCT k FROM twice) d ON a = k"),
    ("eliminate_joins", "SELECT id, SUM(m) FROM fact JOIN (SELECT * FROM range(3, 9) r(id)) d ON b = id GROUP BY id"),
    ("reorder_joins", "SELECT COUNT(*) FROM dense d, gaps g, fact WHERE a = d.k AND b = g.k"),
    ("simplify_joins", "SELECT COUNT(*) FROM fact LEFT JOIN gaps ON a = k WHERE g > 1"),
    ("simplify_joins", "SELECT COUNT(*), MAX(s) FROM fact LEFT JOIN twice ON b = k WHERE k IS NULL"),
    ("simplify_joins", "SELECT COUNT(*) FROM fact WHERE a NOT IN (SELECT k FROM dense WHERE g = 1)"),
    ("infer_filters", "SELECT COUNT(*) FROM fact JOIN twice ON b = k WHERE k < 4"),
    ("infer_filters", "SELECT COUNT(*) FROM fact JOIN twice ON b = k WHERE (a = 1 AND g = 1) OR (a = 2 AND g = 2)"),
    ("infer_filters", "SELECT COUNT(*) FROM fact JOIN dense ON b = k WHERE 24 / b > 5 AND v * a < 9"),
    ("propagate_empty", "SELECT COUNT(*), SUM(m) FROM fact JOIN dense ON a = k WHERE 1 = 0"),
    ("push_limits", "SELECT m FROM fact ORDER BY m DESC LIMIT 3 OFFSET 2"),
    ("push_limits", "SELECT k FROM dense WHERE EXISTS (SELECT 1 FROM fact WHERE v > 3)"),
    ("push_limits", "SELECT a, m, s FROM fact LEFT JOIN dense ON a = k ORDER BY m, a LIMIT 9 OFFSET 3"),
    ("aggregate_below_expand", "SELECT a, AVG(m), AVG(v), AVG(b) FROM fact GROUP BY ROLLUP(a)"),
    ("factor_sums", "SELECT a, SUM(v + 1), SUM(v - 2), SUM(v + 3), SUM(v) FROM fact GROUP BY a"),
    ("reduce_subqueries", "SELECT k, EXISTS (SELECT 1 FROM fact WHERE b = k AND v > g + 17) FROM dense WHERE g = 1"),
    ("rank_limit", "SELECT a, m FROM fact QUALIFY RANK() OVER (PARTITION BY a ORDER BY m) <= 2"),
    ("remove_sorts", "SELECT SUM(m) FROM (SELECT * FROM fact ORDER BY v) s"),
    ("share_scans", "SELECT SUM(m) FROM fact WHERE a < 7 UNION ALL SELECT MAX(m) FROM fact WHERE a > 4 AND b > 1"),
    ("share_subplans", f"WITH w AS (SELECT * FROM {GROUPS}) SELECT a, b FROM w WHERE s = (SELECT MAX(s) FROM w)"),
    ("share_subplans", f"SELECT MAX(s) FROM {GROUPS} UNION ALL SELECT MIN(s) FROM {GROUPS}"),
]

REFUSES = [
    ("fuse_aggregates", "the filter on sv needs each group", f"SELECT a, SUM(s) FROM {GROUPS} WHERE sv > 0 GROUP BY a"),
    ("fuse_aggregates", "needs each group", f"SELECT a, SUM(DISTINCT n) FROM {GROUPS} GROUP BY a"),
    ("fuse_aggregates", "needs each group", f"SELECT a, COUNT(*) FROM {GROUPS} GROUP BY a"),
    ("fuse_aggregates", "needs each group", f"SELECT a, MAX(lo) FROM {GROUPS} GROUP BY a"),
    ("fuse_aggregates", "needs each group", "SELECT SUM(s) FROM (SELECT SUM(DISTINCT v) AS s FROM fact GROUP BY a) g"),
    ("fuse_aggregates", "the limit", f"SELECT SUM(s) FROM (SELECT * FROM {GROUPS} ORDER BY a, b LIMIT 5) l"),
    ("fuse_aggregates", "grouping sets", "SELECT SUM(s) FROM (SELECT SUM(m) AS s FROM fact GROUP BY ROLLUP(a, b)) g"),
    ("aggregate_below_join", "needs each row", "SELECT s, MEDIAN(v) FROM fact JOIN twice ON b = k GROUP BY s"),
    ("aggregate_below_join", "needs each row", "SELECT s, SUM(DISTINCT v) FROM fact JOIN twice ON b = k GROUP BY s"),
    ("aggregate_below_join", "could raise", "SELECT MAX(9 % b) FROM fact JOIN dense ON b = k"),
    ("share_scans", "must wait", "SELECT COUNT(*) FROM fact WHERE m > (SELECT MEDIAN(m) FROM fact)"),
]


@pytest.mark.parametrize(("rule", "sql"), FIRES)
def test_rule_fires(rule, sql, tables, duck):
    assert f"{rule}: " in explain(sql, tables, "EXTENDED")
    assert f"{rule}: " not in explain(sql, tables, "EXTENDED", **{rule: False})
    on, off = results(sql, tables)[0], results(sql, tables, **{rule: False})[0]
    assert on["columns"] == off["columns"]
    expected = duck.execute(sql).fetchall()
    oracle.assert_same_rows(on["rows"], expected, "on")
    oracle.assert_same_rows(off["rows"], expected, "off")


@pytest.mark.parametrize(("rule", "reason", "sql"), REFUSES)
def test_rule_refuses(rule, reason, sql, tables, duck):
    plan = explain(sql, tables, "EXTENDED")
    assert re.search(f"{rule} refused: .*{reason}", plan), plan
    oracle.assert_same_rows(rows(sql, tables), duck.execute(sql).fetchall(), sql)


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT COUNT(*) FROM (SELECT b FROM fact JOIN dense ON b = k) j WHERE 99 DIV b > 0",
        "SELECT COUNT(*) FROM (SELECT b FROM fact GROUP BY b HAVING MIN(b) > 0) g WHERE 99 DIV b > 0",
        "SELECT COUNT(*) FROM fact WHERE b + 0 > 0 AND 99 DIV b > 0",
        "SELECT COUNT(*) FROM fact JOIN dense ON b + 0 > 0 AND 12 DIV b = k",
        "SELECT COUNT(*) FROM (SELECT b FROM fact JOIN dense d ON b = d.k JOIN gaps g ON a = g.k) j WHERE 99 DIV b > 0",
        "SELECT SUM(9 DIV b) FROM fact WHERE b > 0 UNION ALL SELECT COUNT(*) FROM fact WHERE b + 0 > 0 AND 9 DIV b > 1",
        "SELECT SUM(x) FROM (SELECT b, IF(b = 0, 9000000000000000000, 1) AS x FROM fact) f JOIN dense ON b = k",
    ],
)
def test_no_rewrite_adds_an_error(sql, tables):
    assert rows(sql, tables)[0][0] > 0


@pytest.mark.parametrize(
    "definition",
    ["SELECT b, MAX(99 DIV b) AS r FROM fact GROUP BY b", "SELECT b, 99 DIV b AS r FROM fact JOIN twice ON a = k"],
)
def test_sharing_adds_no_error(definition, tables):
    guarded, plain = "SELECT MAX(r) FROM w WHERE b > 0", "SELECT MAX(b) FROM w"
    assert rows(f"WITH w AS ({definition}) {guarded} UNION ALL {plain}", tables) == [[99], [14]]
    script = results(f"WITH w AS ({definition}) {guarded}; WITH w AS ({definition}) {plain}", tables)
    assert [result["rows"] for result in script] == [[[99]], [[14]]]


def test_sharing_keeps_a_column_inside_the_branch_that_guards_it():
    sql = """WITH w AS (SELECT id, 6 DIV id AS q, row_number() OVER (ORDER BY id) AS n FROM range(3))
             SELECT SUM(IF(id > 0, q, n)) FROM w UNION ALL SELECT MAX(n) FROM w"""
    assert rows(sql) == [[10], [3]]


@pytest.mark.parametrize("share", [True, False])
def test_a_random_cte_is_computed_once(share, tables):
    sql = "WITH r AS (SELECT id, rand() AS x FROM range(50)) SELECT COUNT(*) FROM r p JOIN r q ON p.x = q.x"
    assert rows(sql, tables, share_subplans=share) == [[50]]


def test_statements_do_not_share_random_numbers():
    sql = "WITH r AS (SELECT SUM(rand()) AS x FROM range(50)) SELECT x FROM r;"
    first, second = results(sql + sql)
    assert first["rows"] != second["rows"]


def test_seeded_numbers_do_not_depend_on_other_statements(tables):
    sql = "SELECT rand(1) FROM range(1) UNION ALL SELECT SUM(v) FROM fact;"
    assert results(f"SELECT MAX(v + 1) FROM fact; {sql} {sql}", tables)[1:] == results(sql, tables) * 2


def test_seeded_numbers_do_not_depend_on_where_a_limit_stopped_a_scan():
    sql = "SELECT rand(1) FROM range(3) WHERE EXISTS (SELECT 1 FROM range(9000000) WHERE id % 7 = 6)"
    expected = results("SELECT rand(1) FROM range(3)")
    assert results(f"{sql};", threads=1) == expected
    assert results(f"{sql};" * 50, threads=4) == expected * 50


def test_queries_after_a_random_one_still_share_a_scan(tables):
    sql = "SELECT rand(); SELECT SUM(v) FROM fact; SELECT SUM(m) FROM fact;"
    assert rows(sql + "SELECT SUM(read_rows) FROM system.query.history", tables) == [[FACT_ROWS]]


def test_fusion_keeps_the_zero_that_grouping_gives():
    groups = "SELECT x, COUNT(*) FROM VALUES (DOUBLE('-0.0')), (DOUBLE('-0.0')) t(x) GROUP BY x"
    assert rows(f"SELECT STRING(MAX(x)) FROM ({groups})") == [["0.0"]]


def test_subplans_that_differ_in_column_order_are_not_equal(tables, duck):
    sql = "SELECT MIN(a), MAX(b) FROM fact UNION ALL SELECT MIN(b), MAX(a) FROM fact"
    oracle.assert_same_rows(rows(sql, tables), duck.execute(sql).fetchall(), sql)


def test_sharing_keeps_selective_filters(tables):
    sql = f"WITH w AS (SELECT * FROM {GROUPS}) SELECT s FROM w WHERE a = 1 UNION ALL SELECT s FROM w WHERE a = 2"
    scans = [line for line in explain(sql, tables).splitlines() if "Scan " in line]
    assert scans
    assert all("filters=" in scan for scan in scans)


def test_only_used_struct_fields_are_read(tmp_path):
    values = [{"x": 1, "y": "wide", "z": {"p": 2, "q": 3}}, None, {"x": 4, "y": None, "z": None}]
    pq.write_table(pa.table({"s": values}), tmp_path / "t.parquet")
    tables = {"t": tmp_path / "t.parquet"}
    sql = "SELECT s.z.q, s.x FROM t WHERE s.x > 0"
    assert "[s.z.q, s.x]" in explain(sql, tables)
    assert "reads s as struct<z:struct<p:bigint,q:bigint>>" in explain("SELECT s.z FROM t", tables, "EXTENDED")
    assert rows(sql, tables) == [[3, 1], [None, 4]]
    assert rows("SELECT s.z.q, s.z FROM t", tables)[0] == [3, {"p": 2, "q": 3}]


def test_calls_fused_from_one_call_read_the_same_field(tmp_path):
    values = [{"a": i, "b": 10 * i, "c": 100 * i} for i in (1, 2)]
    pq.write_table(pa.table({"k": [1, 2], "s": values}), tmp_path / "t.parquet")
    sql = """SELECT MAX(c), MAX(c) FILTER (WHERE k < 2), MAX(b)
             FROM (SELECT k, MAX(s.c) AS c, MAX(s.b) AS b FROM t GROUP BY k)"""
    assert rows(sql, {"t": tmp_path / "t.parquet"}) == [[200, 100, 20]]


JOIN = "SELECT {} b, COUNT(*) FROM fact JOIN twice ON b = k WHERE v > g GROUP BY b"


@pytest.mark.parametrize(
    ("hint", "settings", "operators"),
    [
        ("", {}, "HashAggregate Exchange HashJoin Scan BroadcastExchange Scan"),
        ("/*+ SHUFFLE_HASH(twice) */", {}, "HashAggregate HashJoin Exchange Scan Exchange Scan"),
        ("/*+ MERGE(twice) */", {}, "HashAggregate SortMergeJoin Sort Exchange Scan Sort Exchange Scan"),
        ("", {"join_method": "merge"}, "HashAggregate SortMergeJoin Sort Exchange Scan Sort Exchange Scan"),
        ("", {"spark.sql.autoBroadcastJoinThreshold": -1}, "HashAggregate HashJoin Exchange Scan Exchange Scan"),
    ],
)
def test_exchanges_follow_the_distribution(hint, settings, operators, tables):
    plan = explain(JOIN.format(hint), tables, aggregate_below_join=False, **settings)
    assert re.findall(r"^[ :+-]*([A-Z]\w+) ", plan, re.MULTILINE) == operators.split(), plan


@pytest.mark.parametrize("keys", [[1, 2, 2, 5], [5, 2, 1, 2]], ids=["true", "false"])
def test_a_declared_order_saves_the_sorts(keys, tmp_path):
    pq.write_table(pa.table({"k": keys}), tmp_path / "t.parquet", sorting_columns=[pq.SortingColumn(0)])
    tables = {"t": tmp_path / "t.parquet"}
    sql = "SELECT x.k FROM t x JOIN t y ON x.k = y.k"
    assert "Sort [" not in explain(sql, tables, join_method="merge")
    for engine in ENGINES:
        assert sorted(rows(sql, tables, join_method="merge", engine=engine)) == [[1], [2], [2], [2], [2], [5]]


def test_a_stage_corrects_the_build_side():
    """The condition is guessed to keep few rows, and keeps them all."""
    digits = "SELECT id FROM range(600000) WHERE CAST(id AS STRING) RLIKE '[0-9]'"
    sql = f"SELECT MAX(x.id) FROM range(0, 4000000, 10) x JOIN ({digits}) y ON x.id = y.id"
    assert "Range (0, 400000" not in explain(sql).partition("BroadcastExchange")[2]
    assert "Range (0, 400000" in explain(sql, mode="ANALYZE").partition("BroadcastExchange")[2]
    assert rows(sql) == rows(sql, adaptive=False) == [[599990]]


def test_a_scalar_subquery_becomes_a_filter_of_the_scan(tables, duck):
    sql = "SELECT SUM(m), (SELECT MIN(s) FROM gaps WHERE g > 9) FROM fact WHERE a > (SELECT SUM(k) % 7 FROM dense)"
    plan = explain(sql, tables, "ANALYZE")
    assert re.search(r"Scan parquet fact .* filters=\[\(a > 1\)\]", plan), plan
    oracle.assert_same_rows(rows(sql, tables), duck.execute(sql).fetchall(), sql)


def test_scalar_subqueries_share_a_scan_without_spooling_it(tables, duck):
    sql = "SELECT " + ", ".join(f"(SELECT SUM(m) FROM fact WHERE a > {i})" for i in range(3))
    assert re.findall(r"SharedRead scan of fact .* path=(\w+)", explain(sql, tables, "ANALYZE")) == ["streamed"] * 3
    oracle.assert_same_rows(rows(sql, tables), duck.execute(sql).fetchall(), sql)


@pytest.mark.parametrize(
    "comparison", ["v > (SELECT AVG(v) {})", "EXISTS (SELECT 1 {} AND v > f.v)", "v NOT IN (SELECT v + 1 {} AND v > 0)"]
)
def test_readers_confined_to_the_same_keys_share_a_scan(comparison, tables, duck):
    inner = comparison.format("FROM fact WHERE m = p.m")
    sql = f"SELECT COUNT(*), SUM(v) FROM fact f JOIN picks p ON f.m = p.m WHERE {inner}"
    picks = "CREATE TEMP TABLE picks AS SELECT CAST(x AS DECIMAL(10, 2)) AS m FROM (VALUES (1), (4), (4), (NULL)) t(x);"
    duck.execute(picks.replace("CREATE", "CREATE OR REPLACE"))
    oracle.assert_same_rows(rows(picks + sql, tables), duck.execute(sql).fetchall(), sql)
    if "AVG" in comparison:
        assert rows(f"{picks} EXPLAIN {sql}", tables)[0][0].count("Scan parquet fact") == 1


@pytest.mark.parametrize(
    "joins",
    [
        "(SELECT b FROM fact JOIN divisors ON b = k) f CROSS JOIN few x JOIN one y ON 12 DIV b = y.k AND x.k = y.k",
        "(SELECT b FROM fact SEMI JOIN divisors ON b = k) f JOIN (SELECT y.k FROM few x, one y) p ON 12 DIV b = k",
        "(SELECT b FROM fact JOIN divisors ON b >= k) f JOIN one ON 12 DIV b = k",
    ],
)
def test_reordering_keeps_a_key_above_the_join_that_guards_it(joins, tables):
    sql = f"""WITH divisors AS (SELECT id % 6 + 1 AS k FROM range(6000)), few AS (SELECT id % 3 AS k FROM range(5)),
              one AS (SELECT id * 2 AS k FROM range(1, 2)) SELECT COUNT(*) FROM {joins}"""
    assert rows(sql, tables) == rows(sql, tables, reorder_joins=False) != [[0]]


@pytest.mark.parametrize(
    ("rule", "calls"),
    [
        ("split_distinct", "COUNT(DISTINCT k), SUM(CAST(x AS DECIMAL(38, 19)))"),
        ("factor_sums", "SUM(x + 1), SUM(x + 2), SUM(x + 3)"),
    ],
)
def test_a_sum_is_split_only_with_room_for_all_rows(rule, calls, tables):
    """The join's conditions are estimated to keep few rows, and keep them all."""
    conditions = " AND ".join(f"string(id | k) RLIKE '[0-9]|x{i}'" for i in range(12))
    sql = f"SELECT {calls} FROM range({{}}) JOIN VALUES (1, 1000000000), (2, -1000000000) AS t(k, x) ON {conditions}"
    assert f"{rule}: " in explain(sql.format(10**6), tables, "EXTENDED")
    assert f"{rule}: " not in explain(sql.format(10**10), tables, "EXTENDED")


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    ("rule", "sql", "expected"),
    [
        ("split_distinct", "SELECT COUNT(DISTINCT k), SUM(x), AVG(x) FROM huge", [[2, 5000, 1.0]]),
        ("aggregate_below_join", "SELECT SUM(x), AVG(x) FROM huge JOIN huge h(j, y) ON k = j", [[12500000, 1.0]]),
    ],
)
def test_partial_sums_are_wider_than_their_total(rule, sql, expected, engine):
    huge = """CREATE TEMP TABLE huge AS
              SELECT id % 2 AS k, IF(id % 2 = 0, 4000000000000000001, -3999999999999999999) AS x FROM range(5000);"""
    settings = {"engine": engine, rule: True}
    assert f"{rule}: " in rows(f"{huge} EXPLAIN EXTENDED {sql}", **settings)[0][0]
    assert rows(huge + sql, **settings) == expected


def test_sums_of_the_finest_groups_may_overflow_where_no_grouping_set_does():
    square = "CREATE TEMP TABLE square AS SELECT id % 2 AS a, id DIV 2 % 2 AS b FROM range(4000);"
    sql = "SELECT SUM(IF(a = b, 4000000000000000001, -3999999999999999999)) FROM square GROUP BY GROUPING SETS (a, b)"
    assert "aggregate_below_expand: " in rows(f"{square} EXPLAIN EXTENDED {sql}")[0][0]
    assert rows(square + sql) == [[2000]] * 4


@pytest.mark.parametrize("rest", ["GROUP BY id, d, string(d)", "JOIN zero ON d = i GROUP BY i, string(d)"])
def test_a_key_that_tells_zeros_apart_is_not_dropped(rest):
    sql = f"""CREATE TEMP TABLE t AS SELECT id, IF(id = 0, double('-0.0'), 0d) AS d FROM range(2);
              CREATE TEMP TABLE zero AS SELECT 0 AS i FROM range(2);
              SELECT string(d) FROM t {rest}"""
    assert sorted(rows(sql, {})) == [["-0.0"], ["0.0"]]


def test_a_factored_sum_still_overflows(tables):
    with pytest.raises(QueryError, match="ARITHMETIC_OVERFLOW"):
        rows("SELECT SUM(a + 1), SUM(a + 2), SUM(a + 3), SUM(a + 2147483640) FROM fact", tables)


def test_a_condition_that_raises_still_raises_above_a_join(tables):
    with pytest.raises(QueryError, match="DIVIDE_BY_ZERO"):
        rows("SELECT COUNT(*) FROM fact LEFT JOIN twice ON a = k WHERE 24 / b > 5", tables)


def doubling_ctes(count):
    links = (f"w{i + 1} AS (SELECT MAX(p.x + q.x) % 7 AS x FROM w{i} p, w{i} q)" for i in range(count))
    return f"WITH w0 AS (SELECT 1 AS x), {', '.join(links)} SELECT x FROM w{count}"


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        (
            "SELECT COUNT(*) FROM ("
            + " UNION ALL ".join(f"SELECT k FROM dense WHERE k = {i}" for i in range(1000))
            + ")",
            12,
        ),
        (f"SELECT COUNT(*) FROM dense WHERE k IN ({', '.join(map(str, range(5, 100_000)))})", 8),
        (
            "SELECT COUNT(*) FROM dense d0"
            + "".join(f" JOIN dense d{i + 1} ON d{i}.k = d{i + 1}.k" for i in range(80)),
            12,
        ),
        (doubling_ctes(40), 2**40 % 7),
    ],
    ids=["union", "in", "joins", "ctes"],
)
def test_large_queries_plan_quickly(sql, expected, tables):
    start = time.monotonic()
    assert rows(sql, tables) == [[expected]]
    assert time.monotonic() - start < 20
