"""Partition joins over seeded layouts, against the same query without them and against DuckDB."""

import random
from datetime import datetime, timedelta

import duckdb
import pyarrow as pa
import pytest
from lakehouse import create_iceberg, write_delta, write_hive, write_iceberg
from pyiceberg.transforms import (
    BucketTransform,
    DayTransform,
    HourTransform,
    IdentityTransform,
    MonthTransform,
    TruncateTransform,
)
from shell import explain, results, rows, sample

pytestmark = pytest.mark.sanitized

BUCKETING = "spark.sql.sources.v2.bucketing."
NO_BROADCAST = {"spark.sql.autoBroadcastJoinThreshold": -1}
# With batches this small, few partitions are joined into one group.
SMALL_GROUPS = {**NO_BROADCAST, "batch_rows": 2}
AS_SPARK_USERS_SET_THEM = {
    **NO_BROADCAST,
    BUCKETING + "enabled": True,
    BUCKETING + "pushPartValues.enabled": True,
    BUCKETING + "partiallyClusteredDistribution.enabled": True,
    BUCKETING + "allowJoinKeysSubsetOfPartitionKeys.enabled": True,
    "spark.sql.iceberg.planning.preserve-data-grouping": True,
    "spark.sql.requireAllClusterKeysForCoPartition": False,
    "spark.sql.adaptive.enabled": False,
    "spark.sql.join.preferSortMergeJoin": False,
}


def random_rows(generator, count):
    """Skewed keys with NULLs, some of which other tables lack."""
    keys = [None, *generator.sample(range(-3, 7), 7)]
    weights = generator.sample([12, 1, 1, 1, 1, 1, 1, 1], 8)
    start = datetime(2024, 1, 31, 22)
    return pa.table(
        {
            "id": range(count),
            "k": pa.array(generator.choices(keys, weights, k=count), generator.choice([pa.int32(), pa.int64()])),
            "s": generator.choices([None, "ab", "ac", "b"], k=count),
            "t": pa.array(
                [
                    generator.choice([None] + [start + timedelta(minutes=40 * n) for n in range(6)])
                    for _ in range(count)
                ],
                pa.timestamp("us"),
            ),
            "v": [generator.randrange(5) for _ in range(count)],
        }
    )


def random_layout(generator, root, table):
    columns = generator.choice([["k"], ["k"], ["k", "s"], ["s", "k"], ["s"], []])
    format = generator.choice(["hive", "hive", "delta", "iceberg"])
    if format == "hive":
        return write_hive(root, table, columns, rows_per_file=8)
    if format == "delta":
        return write_delta(root, table, columns)
    transforms = {
        "k": [IdentityTransform(), BucketTransform(4), BucketTransform(6), BucketTransform(5), TruncateTransform(2)],
        "s": [IdentityTransform(), TruncateTransform(1), BucketTransform(2)],
    }
    iceberg = create_iceberg(root, table.schema, [(name, generator.choice(transforms[name])) for name in columns])
    iceberg.append(table[: len(table) // 2])
    with iceberg.update_spec() as update:
        update.add_field("t", generator.choice([HourTransform(), DayTransform()]))
    iceberg.append(table[len(table) // 2 :])
    return root


def random_condition(generator, left, right):
    columns = [generator.choice(["k", "k", "s", "t"])]
    columns += generator.sample(["k", "s", "v"], generator.randrange(3))
    terms = [f"{left}.{name} {generator.choice(['=', '=', 'IS NOT DISTINCT FROM'])} {right}.{name}" for name in columns]
    return " AND ".join(terms + generator.choice([[], [], [f"{left}.id < {right}.id"]]))


def random_query(generator):
    def join():
        return generator.choice(["JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN"])

    on = random_condition(generator, "a", "b")
    side = generator.choice("ab")
    key = generator.choice([f"{side}.k", f"{side}.k", f"{side}.s", "coalesce(a.k, b.k)", f"coalesce({side}.k, 2)"])
    return generator.choice(
        [
            f"SELECT a.id, b.id FROM a {join()} b ON {on}",
            f"SELECT a.id FROM a {generator.choice(['SEMI', 'ANTI'])} JOIN b ON {on}",
            f"SELECT a.id, EXISTS (SELECT 1 FROM b WHERE {on}) FROM a",
            "SELECT a.id FROM a WHERE a.s NOT IN (SELECT s FROM b WHERE a.k = b.k AND a.v = b.v)",
            f"SELECT {key}, count(*), count(DISTINCT b.v) FROM a {join()} b ON {on} GROUP BY 1",
            f"SELECT a.id, b.id, count(*) OVER (PARTITION BY {key}) FROM a {join()} b ON {on}",
            f"SELECT a.id, b.id, c.id FROM a {join()} b ON {on} {join()} c ON {random_condition(generator, side, 'c')}",
            f"SELECT a.id, n FROM a {join()} (SELECT k, count(*) n FROM b WHERE k <> 1 GROUP BY k) b ON a.k = b.k",
        ]
    )


def assert_agrees_with_duckdb(queries, paths, arrow_tables, **settings):
    oracle = duckdb.connect()
    for name, table in arrow_tables.items():
        oracle.register(name, table)
    expected = [sorted(map(list, oracle.sql(query).fetchall()), key=repr) for query in queries]
    for enabled in [True, False]:
        answers = results(";".join(queries), paths, partition_join=enabled, **settings)
        for query, answer, wanted in zip(queries, answers, expected, strict=True):
            assert sorted(answer["rows"], key=repr) == wanted, (query, enabled)


@pytest.mark.parametrize("seed", range(sample(150, 5)))
def test_random_layouts(tmp_path, seed):
    generator = random.Random(seed)
    tables = {
        name: random_rows(generator, count)
        for name, count in zip("abc", generator.sample([20, 50, 130], 3), strict=True)
    }
    paths = {name: random_layout(generator, tmp_path / name, table) for name, table in tables.items()}
    variants = [{}, {"join_method": "merge"}, {"engine": "row"}, {"force_spill": True}, AS_SPARK_USERS_SET_THEM]
    settings = {**SMALL_GROUPS, **variants[seed % len(variants)], "threads": generator.choice([1, 2, 5])}
    assert_agrees_with_duckdb([random_query(generator) for _ in range(30)], paths, tables, **settings)


@pytest.mark.parametrize(
    ("column", "left", "right", "shown"),
    [
        ("k", BucketTransform(4), BucketTransform(6), "bucket(2, "),
        ("k", IdentityTransform(), BucketTransform(6), "bucket(6, "),
        ("k", TruncateTransform(2), TruncateTransform(4), "truncate(4, "),
        ("s", TruncateTransform(1), TruncateTransform(2), "truncate(1, "),
        ("t", HourTransform(), DayTransform(), "day("),
        ("t", MonthTransform(), HourTransform(), "month("),
        ("k", BucketTransform(4), BucketTransform(5), "Exchange"),
    ],
)
def test_compatible_transforms(tmp_path, column, left, right, shown):
    generator = random.Random(1)
    tables = {"a": random_rows(generator, 80), "b": random_rows(generator, 60)}
    tables["b"] = tables["b"].set_column(1, "k", tables["b"]["k"].cast(pa.int32()))
    paths = {
        name: write_iceberg(tmp_path / name, tables[name], [(column, transform)])
        for name, transform in [("a", left), ("b", right)]
    }
    query = f"SELECT a.id, b.id FROM a FULL JOIN b ON a.{column} = b.{column}"
    plan = explain(query, paths, **NO_BROADCAST)
    assert "PartitionJoin" in plan and shown in plan
    assert plan.count("Exchange") == (shown == "Exchange")
    assert_agrees_with_duckdb([query], paths, tables, **SMALL_GROUPS)


@pytest.fixture(scope="module")
def paths(tmp_path_factory):
    root = tmp_path_factory.mktemp("partitioned")
    generator = random.Random(2)
    return {
        "hive": write_hive(root / "hive", random_rows(generator, 200), ["k"], rows_per_file=20),
        "two": write_delta(root / "two", random_rows(generator, 100), ["s", "k"]),
        "ice": write_iceberg(root / "ice", random_rows(generator, 100), [("k", IdentityTransform())]),
        "flat": write_hive(root / "flat", random_rows(generator, 100), []),
    }


JOIN = "SELECT a.id, b.id FROM two a JOIN ice b ON a.v = b.v AND a.k = b.k"


@pytest.mark.parametrize(
    "query",
    [
        JOIN,
        "SELECT a.k, count(b.id) FROM hive a LEFT JOIN two b ON a.k = b.k GROUP BY a.k",
        "SELECT k, count(*) FROM ice FULL JOIN two USING (k) GROUP BY k",
        "SELECT rank() OVER (PARTITION BY b.k ORDER BY a.id) FROM hive a JOIN two b ON a.k = b.k",
        "SELECT a.id, b.id, c.id FROM hive a JOIN two b ON a.k = b.k JOIN ice c ON b.k = c.k AND c.v = a.v",
    ],
)
def test_no_exchange(paths, query):
    for settings in [NO_BROADCAST, AS_SPARK_USERS_SET_THEM]:
        plan = explain(query, paths, **settings)
        assert "PartitionJoin" in plan and "Exchange" not in plan


@pytest.mark.parametrize(
    ("setting", "value", "reason"),
    [
        ("partition_join", False, "partition_join is false"),
        (BUCKETING + "enabled", False, "bucketing.enabled"),
        (BUCKETING + "pushPartValues.enabled", False, "pushPartValues"),
        (BUCKETING + "allowJoinKeysSubsetOfPartitionKeys.enabled", False, "allowJoinKeysSubset"),
        ("spark.sql.requireAllClusterKeysForCoPartition", True, "requireAllClusterKeys"),
        ("spark.sql.autoBroadcastJoinThreshold", "10MB", "small enough to broadcast"),
    ],
)
def test_refusals_say_why(paths, setting, value, reason):
    settings = {**AS_SPARK_USERS_SET_THEM, setting: value}
    plan = explain(JOIN, paths, **settings)
    assert "PartitionJoin" not in plan and "Exchange" in plan
    assert reason in explain(JOIN, paths, "EXTENDED", **settings)


def test_data_grouping_is_for_iceberg(paths):
    settings = {**NO_BROADCAST, "spark.sql.iceberg.planning.preserve-data-grouping": False}
    assert "PartitionJoin" not in explain("SELECT * FROM ice a JOIN ice b ON a.k = b.k AND a.id > 5", paths, **settings)
    assert "PartitionJoin" in explain("SELECT * FROM hive a JOIN two b ON a.k = b.k", paths, **settings)


def test_only_the_flat_side_is_repartitioned(paths):
    plan = explain("SELECT a.id, b.id FROM hive a JOIN flat b ON a.k = b.k", paths, **NO_BROADCAST)
    assert "PartitionJoin" in plan and plan.count("Exchange") == 1


def test_merge_join_plans(paths):
    local = explain(JOIN, paths, join_method="merge")
    assert "SortMergeJoin" in local and local.count("Sort ") == 2 and "Exchange" not in local
    assert explain(JOIN, paths, join_method="merge", partition_join=False).count("Exchange") == 2


def test_skew_never_repeats_a_preserved_side(paths):
    def plan(join):
        return explain(
            f"SELECT a.id, b.id FROM hive a {join} JOIN ice b ON a.k <=> b.k", paths, **AS_SPARK_USERS_SET_THEM
        )

    assert "split=0" not in plan("INNER") + plan("LEFT")
    assert "split=0" in plan("RIGHT") and "split=0" in plan("FULL")


def test_partitions_of_one_side_are_not_read(tmp_path):
    table = pa.table({"k": [1, 2, 3], "v": [1, 2, 3]})
    paths = {
        "a": write_delta(tmp_path / "a", table, ["k"]),
        "b": write_delta(tmp_path / "b", table.take([0, 2]), ["k"]),
    }
    query = "SELECT a.v, b.v FROM a JOIN b ON a.k = b.k ORDER BY 1"
    assert explain(query, paths, "ANALYZE", **NO_BROADCAST).count("read_files=2") == 2
    assert rows(query, paths, **NO_BROADCAST) == [[1, 1], [3, 3]]


def test_limit_ends_the_join(paths):
    assert len(rows("SELECT a.id, b.id FROM hive a JOIN ice b ON a.k = b.k LIMIT 3", paths, **SMALL_GROUPS)) == 3
