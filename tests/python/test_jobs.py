"""A query cut into tasks gives the answer that it gives whole. The tasks run here, one by one, with no Spark."""

import random
import re

import pyarrow as pa
import pytest
from binding import soliton
from cluster_queries import QUERIES, assert_same_table, make_tables
from shell import ENGINES, ROOT, sample

BLOCKS = pa.schema({"exchange": pa.int32(), "reader": pa.int32(), "position": pa.int64(), "bytes": pa.binary()})
NO_BROADCAST = {"spark.sql.autoBroadcastJoinThreshold": -1}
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


def run(tasks, seed=0):
    """Each task gets its blocks in a random order, as from a shuffle."""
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
    return pa.concat_tables(results)


@pytest.mark.parametrize("settings", [{}, NO_BROADCAST, {"engine": "row"}], ids=["default", "shuffled", "row"])
@pytest.mark.parametrize("name", QUERIES)
def test_workloads(tables, name, settings):
    connection = connect(tables, **settings)
    expected = connection.sql(QUERIES[name]).to_arrow()
    for partitions in sample([1, 2, 7], [3]):
        assert_same_table(run(plan(connection, QUERIES[name], partitions)), expected, QUERIES[name])


@pytest.mark.parametrize("engine", sample(ENGINES, ENGINES[:1]))
@pytest.mark.parametrize("path", sorted((ROOT / "tests/sql").glob("*.sql")), ids=lambda path: path.stem)
def test_every_construct_can_travel(path, engine, tmp_path):
    """The queries of the SQL tests, but for those whose answer depends on the order of rows or on the moment."""
    connection = connect({}, engine=engine, warehouse=tmp_path, **NO_BROADCAST)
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


def test_a_task_gives_the_same_rows_in_every_attempt(tables):
    sql = "SELECT k, n, rand() r FROM (SELECT floor(rand() * 50) k, count(*) n FROM sales GROUP BY 1)"
    tasks = plan(connect(tables), sql, 4)
    first = run(tasks, seed=1)
    assert first == run(tasks, seed=2)
    assert len(set(first["2"].to_pylist())) == 50


def test_a_random_cte_is_computed_once(tables):
    sql = "WITH c AS (SELECT id, rand() r FROM range(500)) SELECT count(*) FROM c a JOIN c b USING (id, r)"
    assert run(plan(connect(tables), sql, 3))["0"].to_pylist() == [500]


def test_readers_of_a_cte_share_a_stage(tables):
    tasks = plan(connect(tables), QUERIES["values_union"], 2)
    assert max(len(task["writes"]) for task in tasks if task["shuffled"]) == 3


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


def test_a_damaged_description_is_refused():
    [task] = plan(connect({}), "SELECT 1", 1)
    with pytest.raises(soliton.Error, match="INVALID_TASK"):
        run([{**task, "description": task["description"][:-1]}])
