"""Queries on a real Spark, whose two executors are processes of their own on this machine."""

import importlib
import os
import signal
import socket
import subprocess
import threading
import time

import pytest
from binding import soliton
from cluster_queries import ALL_STAGES, QUERIES, SKEWED, assert_same_table, make_tables
from shell import sample

from perf.harness.cluster import local_cluster, traffic

pytestmark = pytest.mark.xdist_group("spark")


@pytest.fixture(scope="module")
def spark():
    session = local_cluster(executors=2, megabytes=512)
    yield session
    session.stop()


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    return make_tables(tmp_path_factory.mktemp("spark"))


def on_one_machine(sql, tables):
    connection = soliton.connect(time_zone="UTC")
    for name, path in tables.items():
        connection.register(name, path)
    return connection.sql(sql).to_arrow()


@pytest.mark.parametrize("settings", [{}, ALL_STAGES], ids=["default", "all_stages"])
@pytest.mark.parametrize("name", sample(QUERIES, ["values_union", "left", "q15", "q21"]))
def test_answers_are_those_of_one_machine(spark, tables, name, settings):
    expected = on_one_machine(QUERIES[name], tables)
    rows = soliton.spark.sql(spark, QUERIES[name], tables, partitions=3, **settings)
    assert rows.columns == expected.column_names
    assert_same_table(rows.toArrow(), expected, name)


def test_types_order_and_the_row_engine(spark):
    view = """CREATE TEMP VIEW v AS SELECT id, id * 1.5 d, timestamp_seconds(id) t, array(id) a, map('k', id) m,
              timestamp_ntz'2031-01-02 03:04:05' n, named_struct('x', string(id)) s, NULL z, make_dt_interval(1) i
              FROM range(9)"""
    query = "SELECT *, id FROM v ORDER BY d DESC"
    spark.sql(view)
    rows, expected = soliton.spark.sql(spark, f"{view}; {query}", engine="row"), spark.sql(query)
    assert rows.dtypes == expected.dtypes
    assert rows.collect() == expected.collect()


def test_a_large_sort_is_in_order_across_tasks(spark):
    rows = soliton.spark.sql(spark, "SELECT id FROM range(1000000) ORDER BY id % 1000 DESC, id", partitions=3)
    assert rows.rdd.getNumPartitions() == 3
    assert rows.toArrow()["id"].to_pylist() == sorted(range(1000000), key=lambda number: -(number % 1000))


def test_a_heavy_join_key_is_spread_over_the_tasks(spark):
    sql = f"{SKEWED} SELECT /*+ SHUFFLE_HASH(d) */ id, v FROM fact LEFT JOIN dim d USING (k)"
    rows = soliton.spark.sql(spark, sql, partitions=8).selectExpr("*", "spark_partition_id() task").toArrow()
    assert_same_table(rows.drop_columns("task"), on_one_machine(sql, {}), sql)
    assert max(rows["task"].value_counts().field("counts").to_pylist()) < len(rows) / 5


@pytest.mark.parametrize("settings", [{}, ALL_STAGES], ids=["default", "all_stages"])
def test_distinct_calls_without_keys(spark, settings):
    sql = "SELECT count(DISTINCT id % 1000), sum(DISTINCT id % 7), max(id) FROM range(3000000)"
    assert soliton.spark.sql(spark, sql, partitions=3, **settings).collect() == [(1000, 21, 2999999)]


def test_a_task_makes_its_socket_to_the_jvm_send_without_delay(spark):
    """The socket is found through a local variable of PySpark's, which a new version may rename."""

    def check_socket(batches):
        from soliton._spark_task import _acknowledge_now, _channel_to_jvm

        with _channel_to_jvm() as channel:
            channel.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, False)
            _acknowledge_now()
            assert channel.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)
        yield from batches

    assert spark.range(0, 1, 1, 1).mapInArrow(check_socket, "id long").count() == 1


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("SELECT count(*) FROM (SELECT id % 2 FROM range(9) WHERE sqrt(id) < 0 GROUP BY 1)", [0]),
        ("SELECT max(id) FROM range(9) UNION ALL SELECT id FROM range(5) WHERE sqrt(id) < 9", [0, 1, 2, 3, 4, 8]),
    ],
)
def test_tasks_run_though_no_rows_are_sent_to_them(spark, sql, expected):
    rows = soliton.spark.sql(spark, sql, partitions=4, **ALL_STAGES)
    assert sorted(row[0] for row in rows.collect()) == expected


def test_a_result_joins_other_dataframes(spark):
    rows = soliton.spark.sql(spark, "SELECT id FROM range(6)", partitions=3)
    assert sorted(row.id for row in spark.range(6, 8).union(rows).union(rows).collect()) == sorted(
        [*range(6), *range(8)]
    )


def test_only_partial_aggregates_are_shuffled(spark):
    sql = "SELECT id % 10, sum(id) FROM range(1000000) GROUP BY 1"
    shuffled, _ = traffic(spark, lambda: soliton.spark.sql(spark, sql).collect())
    assert 0 < shuffled < 5000


def test_python_functions_still_import_after_a_task(spark):
    soliton.spark.sql(spark, "SELECT id FROM range(9)", partitions=4).collect()

    def import_from_sparks_archive(batches):
        importlib.import_module("pyspark.instrumentation_utils")
        yield from batches

    assert spark.range(0, 4, 1, 4).mapInArrow(import_from_sparks_archive, "id long").count() == 4


def test_a_partition_join_has_no_exchange(spark, tables):
    sql = "SET spark.sql.autoBroadcastJoinThreshold = -1; SELECT paid FROM placed JOIN payments USING (day, order_id)"

    def spark_plan(**settings):
        return soliton.spark.sql(spark, sql, tables, **settings)._jdf.queryExecution().executedPlan().toString()

    assert "Exchange" not in spark_plan()
    assert "Exchange" in spark_plan(partition_join=False)


@pytest.mark.parametrize("sql", ["SELECT no_such_function(1)", "SELECT make_interval(1, 2)", "DROP TABLE sales"])
def test_an_unsupported_query_starts_no_job(spark, tables, sql):
    jobs = spark.sparkContext.statusTracker().getJobIdsForGroup
    before = jobs()
    with pytest.raises(soliton.Error):
        soliton.spark.sql(spark, sql, tables)
    assert jobs() == before


def test_killing_an_executor_changes_no_answer(spark):
    sql = """WITH c AS (SELECT id % 1000 k, floor(rand() * 99) r FROM range(3000000))
             SELECT k, sum(r) total, rand() again FROM c GROUP BY k"""
    rows = soliton.spark.sql(spark, sql, partitions=12)
    expected = sorted(rows.select("*").collect())
    tracker = spark.sparkContext.statusTracker()
    killed = []

    def kill_once_some_tasks_are_done():
        deadline = time.monotonic() + 120
        while time.monotonic() < deadline and not killed:
            stages = [tracker.getStageInfo(stage) for stage in tracker.getActiveStageIds()]
            if any(stage and 4 <= stage.numCompletedTasks < stage.numTasks for stage in stages):
                gateway = str(spark.sparkContext._gateway.proc.pid)
                ours = subprocess.check_output(["pgrep", "--parent", gateway, "--full", "CoarseGrainedExecutorBackend"])
                killed.append(int(ours.split()[0]))
                os.kill(killed[0], signal.SIGKILL)
            time.sleep(0.005)

    killer = threading.Thread(target=kill_once_some_tasks_are_done)
    killer.start()
    actual = sorted(rows.select("*").collect())
    killer.join()
    assert killed
    assert actual == expected
