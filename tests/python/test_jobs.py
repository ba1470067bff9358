"""A query cut into tasks gives the answer that it gives whole. The tasks run here, one by one, with no Spark."""

import random
import re

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from binding import soliton
from cluster_queries import ALL_STAGES, QUERIES, SKEWED, assert_same_table, make_tables
from random_plans import Generator, write_tables
from shell import ENGINES, ROOT, sample

BLOCKS = pa.schema({"exchange": pa.int32(), "reader": pa.int32(), "position": pa.int64(), "bytes": pa.binary()})
NO_BROADCAST = {"spark.sql.autoBroadcastJoinThreshold": -1, **ALL_STAGES}
MODES = {"default": {}, "broadcast": ALL_STAGES, "shuffled": NO_BROADCAST, "row": {"engine": "row"}}
UNSETTLED = re.compile(
    r"limit|first|last|any_value|collect_|_agg\b|listagg|rand|uuid|shuffle|now|current_|sample", re.I
)


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    return make_tables(tmp_path_factory.mktemp("jobs"))


def connect(tables, **settings):
    connection = soliton.connect(time_zone="UTC", **settings)
    for name, path in tables.items():
        connection.register(name, path)
    return connection


def plan(connection, sql, partitions):
    return connection._distribute(sql, partitions).to_arrow().drop_columns("result").to_pylist()


def count_stages(tasks):
    return tasks[-1]["stage"] + 1


def run(tasks, seed=0):
    return pa.concat_tables(run_each(tasks, seed)[0])


def shuffled_bytes(tasks):
    return sum(len(block["bytes"]) for block in run_each(tasks)[1])


def run_each(tasks, seed=0):
    """The last tasks' rows, and all blocks. Each task gets its blocks in a random order, as from a shuffle."""
    blocks, results = [], []
    for index, task in enumerate(tasks):
        number = sum(earlier["stage"] == task["stage"] for earlier in tasks[:index])
        mine = [b for b in blocks if b["exchange"] in task["broadcast"]]
        mine += [b for b in blocks if b["exchange"] in task["shuffled"] and b["reader"] == number]
        random.Random(seed).shuffle(mine)
        output = soliton.connect()._run_task(task["description"], pa.Table.from_pylist(mine, BLOCKS)).to_arrow()
        if task["writes"]:
            blocks += output.to_pylist()
        else:
            results.append(output.rename_columns([str(i) for i in range(output.num_columns)]))
    return results, blocks


@pytest.mark.parametrize("settings", MODES.values(), ids=MODES)
@pytest.mark.parametrize("name", QUERIES)
def test_workloads(tables, name, settings):
    connection = connect(tables, **settings)
    expected = connection.sql(QUERIES[name]).to_arrow()
    for partitions in sample([1, 2, 7], [3]):
        assert_same_table(run(plan(connection, QUERIES[name], partitions)), expected, QUERIES[name])


@pytest.mark.parametrize("settings", [{}, NO_BROADCAST], ids=["default", "shuffled"])
@pytest.mark.parametrize("engine", sample(ENGINES, ENGINES[:1]))
@pytest.mark.parametrize("path", sorted((ROOT / "tests/sql").glob("*.sql")), ids=lambda path: path.stem)
def test_every_construct_can_travel(path, engine, settings, tmp_path):
    """The queries of the SQL tests, but for those whose answer depends on the order of rows or on the moment."""
    connection = connect({}, engine=engine, warehouse=tmp_path, **settings)
    lines = path.read_text().replace("${TESTS}", str(ROOT / "tests")).splitlines(True)
    for sql in "".join(line for line in lines if not line.startswith("--")).split(";\n"):
        try:
            expected = connection.sql(sql).to_arrow()
            tasks = plan(connection, sql, 3) if sql.lstrip().upper().startswith(("SELECT", "WITH")) else None
        except soliton.Error:
            continue
        if tasks:
            actual = run(tasks)
            assert actual.schema.types == expected.schema.types, sql
            if not UNSETTLED.search(sql):
                assert_same_table(actual, expected, sql)


@pytest.fixture(scope="module")
def random_tables(tmp_path_factory):
    return write_tables(tmp_path_factory.mktemp("random_jobs"), seed=1)


@pytest.mark.parametrize("seed", range(sample(3000, 100)))
def test_random_queries(random_tables, seed):
    chance = random.Random(seed)
    settings = {name: chance.random() < 0.7 for name in ALL_STAGES}
    settings["spark.sql.autoBroadcastJoinThreshold"] = chance.choice([-1, 500, 5000, 10**8])
    connection = connect(random_tables, **settings)
    for sql in Generator(seed).statements():
        assert_same_table(run(plan(connection, sql, chance.randint(1, 5))), connection.sql(sql).to_arrow(), sql)


def test_a_task_gives_the_same_rows_in_every_attempt(tables):
    sql = "SELECT k, n, rand() r FROM (SELECT floor(rand() * 50) k, count(*) n FROM sales GROUP BY 1)"
    tasks = plan(connect(tables), sql, 4)
    first = run(tasks, seed=1)
    assert first == run(tasks, seed=2)
    assert len(set(first["2"].to_pylist())) == 50


def test_a_random_cte_is_computed_once(tables):
    sql = "WITH c AS (SELECT id, rand() r FROM range(500)) SELECT count(*) FROM c a JOIN c b USING (id, r)"
    assert run(plan(connect(tables), sql, 3))["0"].to_pylist() == [500]


@pytest.mark.parametrize(
    "rows", ["SELECT rand() r FROM range(9)", "SELECT id r FROM range(99) ORDER BY id % 2 LIMIT 9"]
)
@pytest.mark.parametrize("settings", [{}, NO_BROADCAST], ids=["default", "shuffled"])
def test_a_recursion_sees_the_same_cte_as_other_readers(rows, settings):
    sql = f"""WITH RECURSIVE c AS ({rows}),
                   w AS (SELECT 0 n, r FROM c UNION ALL SELECT n + 1, c.r FROM w JOIN c ON c.r = w.r WHERE n < 2)
              SELECT count(*) FROM w JOIN c USING (r)"""
    assert run(plan(connect({}, **settings), sql, 4))["0"].to_pylist() == [27]


def test_random_partitions_of_a_window_stay_whole():
    sql = """SELECT count_if(r = 1)
             FROM (SELECT rank() OVER (PARTITION BY floor(rand() * 5) ORDER BY id) r FROM range(999))"""
    assert run(plan(connect({}, **ALL_STAGES), sql, 4))["0"].to_pylist() == [5]


def test_rows_that_depend_on_the_order_of_work_are_shuffled_alike_in_every_attempt():
    sql = """SELECT f % 1000, median(k) FROM (SELECT hash(id) % 50000 k, first(id) f FROM range(2000000) GROUP BY 1)
             GROUP BY 1"""
    tasks = plan(connect({}, **ALL_STAGES), sql, 2)
    assert run_each(tasks, seed=1)[1] == run_each(tasks, seed=2)[1]


def test_a_decimal_average_below_a_join_can_travel(tables):
    sql = """SELECT category, avg(amount), avg(amount) FILTER (WHERE amount > 50)
             FROM (SELECT product_id, CAST(amount AS DECIMAL(12, 2)) amount FROM sales) JOIN products USING (product_id)
             GROUP BY category"""
    connection = connect(tables)
    assert "decimal_average" in str(connection.sql(f"EXPLAIN {sql}").fetchall())
    assert_same_table(run(plan(connection, sql, 3)), connection.sql(sql).to_arrow(), sql)


def test_readers_of_a_cte_share_a_stage(tables):
    tasks = plan(connect(tables, **ALL_STAGES), QUERIES["values_union"], 2)
    assert max(len(task["writes"]) for task in tasks if task["shuffled"]) == 3


def broadcasts(tasks):
    return any(task["broadcast"] for task in tasks)


def test_tasks_repeat_a_build_side_only_while_that_is_cheap():
    sql = "SELECT a.id FROM range(100000000000) a JOIN (SELECT max(id % 7) m FROM range({})) ON a.id % 9 = m"
    assert count_stages(plan(connect({}), sql.format(10**3), 500)) == 1
    assert count_stages(plan(connect({}), sql.format(10**8), 2)) == 1
    assert broadcasts(plan(connect({}), sql.format(10**8), 500))
    assert broadcasts(plan(connect({}), sql.format(10**10), 2))


@pytest.mark.parametrize(
    "build",
    [
        "SELECT id FROM range(99) LIMIT 5",
        "SELECT id FROM range(99) ORDER BY id % 2 LIMIT 5",
        "SELECT first(id) id FROM range(99) GROUP BY id % 5",
        "SELECT bigint(sum(id / 7)) id FROM range(99) GROUP BY id % 5",
        "SELECT id + row_number() OVER (ORDER BY id % 2) id FROM range(99)",
        "SELECT id FROM range(99) WHERE rand() < 0.5",
    ],
)
def test_a_build_side_that_could_differ_between_tasks_is_computed_once(build):
    assert broadcasts(plan(connect({}), f"SELECT a.id FROM range(99999) a JOIN ({build}) b ON a.id % 99 = b.id", 3))


def test_few_groups_are_gathered_at_once():
    sql = "SELECT {} k, count(*) n FROM range(1000000000) GROUP BY 1 ORDER BY n LIMIT 3"
    assert count_stages(plan(connect({}), sql.format("id % 3 = 0"), 100)) == 2
    assert count_stages(plan(connect({}), sql.format("id div 3"), 100)) == 3


@pytest.mark.parametrize("settings", [{}, ALL_STAGES], ids=["repeated", "broadcast"])
@pytest.mark.parametrize(
    "sql",
    [
        "SELECT * FROM few WHERE EXISTS (SELECT 1 FROM many WHERE many.k = few.k AND v <> few.k)",
        "SELECT * FROM few WHERE NOT EXISTS (SELECT 1 FROM many WHERE many.k = few.k)",
        "SELECT * FROM few LEFT JOIN many USING (k)",
        "SELECT * FROM few JOIN (SELECT k, median(v) FROM many GROUP BY k) USING (k)",
    ],
)
def test_keys_filter_rows_before_their_shuffle(tmp_path, sql, settings):
    keys = random.Random(1).choices([*range(200000), None], k=400000)
    pq.write_table(pa.table({"k": keys, "v": range(len(keys))}), tmp_path / "many", row_group_size=50000)
    pq.write_table(pa.table({"k": [*range(0, 210000, 997), 997, None]}), tmp_path / "few")
    paths = {name: tmp_path / name for name in ("few", "many")}
    tasks = plan(connect(paths, **settings), sql, 3)
    assert_same_table(run(tasks), connect(paths).sql(sql).to_arrow(), sql)
    assert shuffled_bytes(tasks) < shuffled_bytes(plan(connect(paths, key_filters=False), sql, 3)) / 20


@pytest.mark.parametrize(
    "order",
    [
        "h",
        "nullif(h % 50, 7) DESC NULLS FIRST, id",
        "string(h), id",
        "array(h % 9, id) DESC",
        "h * 1.5 - id, id",
        "decimal(id % 99) * 1.5 * 2.5 * 3.5 * 4.5, id",
    ],
)
def test_a_large_sort_is_divided_by_ranges(order):
    sql = f"SELECT id FROM (SELECT id, xxhash64(id) h FROM range(800000)) ORDER BY {order}"
    parts, _ = run_each(plan(connect({}), sql, 4))
    assert pa.concat_tables(parts)["0"] == connect({}).sql(sql).to_arrow()["id"]
    assert [150000 < len(part) < 250000 for part in parts] == [True] * 4


@pytest.mark.parametrize("rows", [0, 1, 2])
def test_a_sort_of_far_fewer_rows_than_expected(rows):
    sql = f"SELECT id FROM range(4000000) WHERE sqrt(id) < sqrt({rows}) ORDER BY -id"
    parts, _ = run_each(plan(connect({}), sql, 4))
    assert len(parts) == 4
    assert pa.concat_tables(parts)["0"].to_pylist() == list(reversed(range(rows)))


@pytest.mark.parametrize("settings", [{}, ALL_STAGES], ids=["repeated", "broadcast"])
@pytest.mark.parametrize(
    "calls",
    [
        "count(DISTINCT a, b)",
        "count(DISTINCT a), sum(id), sum(DISTINCT b), avg(DISTINCT a), max(DISTINCT b), count(*)",
        "count(DISTINCT a) FILTER (WHERE b = 3), sum(DISTINCT 9 div b) FILTER (WHERE b > 0), count(DISTINCT a)",
    ],
)
def test_distinct_calls_without_keys_send_only_distinct_values(calls, settings):
    sql = f"SELECT {calls} FROM (SELECT id, nullif(hash(id) % 100, 5) a, id % 7 b FROM range(2000000))"
    tasks = plan(connect({}, **settings), sql, 3)
    assert_same_table(run(tasks), connect({}).sql(sql).to_arrow(), sql)
    assert shuffled_bytes(tasks) < 50000


@pytest.mark.parametrize(
    "join", ["JOIN dim d ON f.k = d.k", "LEFT JOIN dim d ON f.k = d.k", "JOIN dim d ON f.k <=> d.k"]
)
def test_a_heavy_join_key_is_spread_over_the_tasks(join):
    sql = f"{SKEWED} SELECT /*+ SHUFFLE_HASH(d) */ id, v FROM fact f {join}"

    def largest_share(**settings):
        parts, _ = run_each(plan(connect({}, **settings), sql, 8))
        assert_same_table(pa.concat_tables(parts), connect({}).sql(sql).to_arrow(), sql)
        return max(map(len, parts)) / sum(map(len, parts))

    assert largest_share() < 0.2 < 0.35 < largest_share(adaptive=False)


@pytest.mark.parametrize(
    "query",
    [
        "f.k, median(id + v) FROM fact f JOIN dim d ON f.k = d.k GROUP BY 1",
        "id, v, rank() OVER (PARTITION BY f.k ORDER BY id) FROM fact f JOIN dim d ON f.k = d.k",
        "id, v FROM fact f FULL JOIN dim d ON f.k = d.k",
    ],
)
def test_a_heavy_key_stays_together_where_that_is_needed(query):
    sql = f"{SKEWED} SELECT /*+ SHUFFLE_HASH(d) */ {query}"
    assert_same_table(run(plan(connect({}), sql, 8)), connect({}).sql(sql).to_arrow(), sql)


def test_a_heavy_key_stays_together_in_a_build_side_that_also_filters_a_shuffle():
    sql = f"""{SKEWED}, j AS (SELECT /*+ SHUFFLE_HASH(d) */ k, d.id FROM fact JOIN range(20) d ON k = d.id)
              SELECT /*+ SHUFFLE_HASH(j) */ count(*), sum(n), sum(id)
              FROM (SELECT a.id k, count(*) n FROM range(400000) a, (SELECT id FROM range(3000000) WHERE sqrt(id) < 1) b
                    GROUP BY 1, b.id) JOIN j USING (k)"""
    connection = connect({}, **{"spark.sql.autoBroadcastJoinThreshold": 10**11})
    assert_same_table(run(plan(connection, sql, 8)), connection.sql(sql).to_arrow(), sql)


def test_a_job_keeps_the_snapshot_that_it_was_planned_on(tmp_path):
    connection = connect({}, warehouse=tmp_path)
    connection.sql("CREATE TABLE t AS SELECT * FROM range(10)")
    tasks = plan(connection, "SELECT count(*) FROM t WHERE id % 2 = 0", 2)
    connection.sql("INSERT INTO t SELECT * FROM range(10)")
    assert run(tasks)["0"].to_pylist() == [5]


def test_tables_with_deletes_and_renamed_columns(corpus):
    for path in sorted([*corpus.glob("delta/*"), *corpus.glob("iceberg/*"), *corpus.glob("hudi/cow*")]):
        connection = connect({"t": path})
        assert_same_table(
            run(plan(connection, "SELECT * FROM t", 3)), connection.sql("SELECT * FROM t").to_arrow(), path.name
        )


@pytest.mark.parametrize("sql", ["SELECT * FROM here", "SELECT twice(id) FROM range(9)", "CREATE TABLE t AS SELECT 1"])
def test_what_exists_only_here_is_refused(sql):
    connection = connect({"here": pa.table({"a": [1]})})
    connection.register_function("twice", lambda x: x, ["bigint"], "bigint")
    with pytest.raises(soliton.Unsupported):
        plan(connection, sql, 2)


def test_definitions_travel_inside_the_plan():
    sql = """DECLARE step = 3; CREATE TEMP FUNCTION twice(x BIGINT) RETURN 2 * x; SET time_zone = 'UTC';
             SELECT sum(twice(id) + step) FROM range(4)"""
    assert run(plan(connect({}), sql, 2))["0"].to_pylist() == [24]


@pytest.mark.parametrize("sql", ["DECLARE v = 1; SET VAR v = (SELECT 2)", "EXECUTE IMMEDIATE 'SELECT 1'"])
def test_statements_that_would_run_a_query_on_the_driver_are_refused(sql):
    with pytest.raises(soliton.Unsupported, match="on a cluster"):
        plan(connect({}), sql, 2)


def test_a_damaged_description_is_refused():
    [task] = plan(connect({}), "SELECT 1", 1)
    with pytest.raises(soliton.Error, match="INVALID_TASK"):
        run([{**task, "description": task["description"][:-1]}])
