"""Joins of seeded random tables against DuckDB, under every method and under memory pressure."""

import json
import random
from collections import Counter

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from shell import ENGINES, QueryError, explain, results, rows, sample

KEYS = [
    "l.dense = r.dense",
    "l.sparse = r.sparse",
    "l.text = r.text",
    "l.real = r.real",
    "l.serial = r.serial",
    "l.dense = r.serial",
    "l.few = r.few AND l.dense = r.dense",
    "l.sparse = r.sparse AND l.few = r.few",
    "l.text = r.text AND l.few = r.few",
    "l.dense <=> r.dense",
    "l.text <=> r.text AND l.few = r.few",
    "l.dense + 1 = r.dense",
    "l.heavy = r.heavy",
    "l.dense BETWEEN r.dense AND r.dense + 1",
    "r.dense BETWEEN l.dense AND l.dense + l.few - 6",
    "l.few = r.few AND l.real > r.real",
    "l.few = r.few AND l.text <= r.text",
    "l.amount >= r.amount AND l.amount < r.amount + r.few",
    "CAST(l.sparse AS DECIMAL(38, 2)) > r.sparse AND l.few > r.few + 9",
]
CONDITIONS = ["", " AND l.amount < r.amount"]
PAIRS = "SELECT l.serial, l.text, r.serial, r.text, r.dense FROM l {} JOIN r ON {{}}"
FORMS = [
    *(PAIRS.format(kind) for kind in ("INNER", "LEFT", "RIGHT", "FULL")),
    "SELECT l.serial, l.text FROM l SEMI JOIN r ON {}",
    "SELECT l.serial, l.text FROM l ANTI JOIN r ON {}",
    "SELECT r.serial, r.text FROM r SEMI JOIN l ON {}",
    "SELECT r.serial, r.text FROM r ANTI JOIN l ON {}",
    "SELECT l.serial, EXISTS (SELECT 1 FROM r WHERE {}) FROM l",
]
SUBQUERIES = [
    "SELECT serial, coalesce(dense IN (SELECT dense FROM r), false) FROM l",
    "SELECT serial FROM l WHERE text NOT IN (SELECT text FROM r WHERE text IS NOT NULL)",
    "SELECT serial FROM l WHERE dense NOT IN (SELECT dense FROM r WHERE r.few = l.few)",
    "SELECT serial FROM l WHERE sparse NOT IN (SELECT sparse FROM r WHERE r.amount > l.amount + 900)",
    "SELECT serial, (SELECT MAX(text) FROM r WHERE r.dense = l.dense) FROM l",
    "SELECT serial, (SELECT text FROM r WHERE r.serial = l.dense) FROM l",
    "SELECT COUNT(*), CAST(SUM(l.amount * r.amount) AS BIGINT) FROM l CROSS JOIN r",
]
SETTINGS = [
    {},
    {"threads": 1, "isa": "scalar", "adaptive": False},
    {"threads": 4, "batch_rows": 7, "isa": "neon"},
    {"force_spill": True, "batch_rows": 16, "threads": 3},
    {"force_spill": True, "batch_rows": 16, "adaptive": False, "colliding_hash": True},
    {"join_method": "merge", "batch_rows": 4, "threads": 3},
    {"join_method": "merge", "batch_rows": 8, "force_spill": True},
]


def random_table(rng, count):
    def column(values, null_share=0.05):
        return pa.array(values, mask=rng.random(count) < null_share)

    def numbers():
        return rng.integers(0, 300, count)

    return pa.table(
        {
            "serial": rng.permutation(count),
            "dense": column(numbers()),
            "sparse": column(numbers() * 0x2545F4914F6CDD1D),
            "few": column(rng.integers(0, 12, count, dtype=np.int32)),
            "heavy": column(np.where(rng.random(count) < 0.2, 7, numbers() * 1000003)),
            "text": column([f"{'a long prefix ' * (n % 3)}{n}" for n in numbers()]),
            "real": column(rng.choice([0.0, -0.0, np.nan, *range(1, 200)], count)),
            "amount": rng.integers(0, 1000, count),
        }
    )


def write_tables(folder, tables, **options):
    for name, table in tables.items():
        pq.write_table(table, folder / f"{name}.parquet", **options)
    return {name: folder / f"{name}.parquet" for name in tables}


def oracle(tables, sql):
    connection = duckdb.connect(config={"threads": 1})
    for name, table in tables.items():
        connection.register("source", table)
        connection.execute(f"CREATE TABLE {name} AS FROM source")
    return [Counter(connection.sql(query.replace("<=>", "IS NOT DISTINCT FROM")).fetchall()) for query in sql]


@pytest.fixture(scope="module", params=[(500, 200), (60, 400)], ids=str)
def workload(request, tmp_path_factory):
    rng = np.random.default_rng(request.param)
    tables = {name: random_table(rng, count) for name, count in zip("lr", request.param, strict=True)}
    queries = [form.format(key + condition) for form in FORMS for key in KEYS for condition in CONDITIONS] + SUBQUERIES
    paths = write_tables(tmp_path_factory.mktemp("joins"), tables, row_group_size=150)
    return paths, list(zip(queries, oracle(tables, queries), strict=True))


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("settings", SETTINGS, ids=json.dumps)
def test_joins_match_duckdb(workload, engine, settings):
    paths, cases = workload
    joins, subqueries = cases[: -len(SUBQUERIES)], cases[-len(SUBQUERIES) :]
    chosen = random.Random(f"{engine}{settings}").sample(joins, sample(len(joins), 50)) + subqueries
    actual = results(";".join(query for query, _ in chosen), paths, engine=engine, **settings)
    for (query, expected), result in zip(chosen, actual, strict=True):
        assert Counter(map(tuple, result["rows"])) == expected, query


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("settings", SETTINGS, ids=json.dumps)
def test_second_match_of_a_scalar_subquery_raises(engine, settings):
    sql = """SELECT (SELECT r.id FROM range(100) r WHERE r.id % 99 = l.id) FROM range(3) l"""
    with pytest.raises(QueryError) as error:
        rows(sql, engine=engine, **settings)
    assert error.value.error_class == "SCALAR_SUBQUERY_TOO_MANY_ROWS"


def analyzed(sql, tables=None, **settings):
    return explain(sql, tables, "ANALYZE", **settings)


@pytest.mark.parametrize(
    ("key", "method"),
    [
        ("id % 5000", "array"),
        ("id * 3", "bitmap"),
        ("id * 1000000007", "packed keys"),
        ("CAST(id AS STRING)", "hash table"),
    ],
)
def test_index_suits_the_keys(key, method):
    sql = f"SELECT COUNT(*) FROM (SELECT {key} k FROM range(5000)) JOIN (SELECT {key} k FROM range(100)) USING (k)"
    assert rows(sql) == [[100]]
    assert method in analyzed(sql)


def test_range_join_does_not_try_every_pair():
    sql = "SELECT COUNT(*) FROM range(1000000) l JOIN range(0, 1000000, 3) r ON l.id >= r.id AND l.id < r.id + 2"
    assert rows(sql, timeout="20s") == [[666_667]]


@pytest.mark.parametrize("side", "lr")
def test_range_join_adds_no_error(side):
    other = "l" if side == "r" else "r"
    guarded = f"l.id * r.id <> 0 AND 100 div {side}.id > {other}.id"
    expected = sum(100 // a > b for a in range(1, 50) for b in range(1, 50))
    assert rows(f"SELECT COUNT(*) FROM range(50) l JOIN range(50) r ON {guarded}") == [[expected]]


def test_empty_build_side_leaves_the_probe_side_unread():
    sql = "SELECT * FROM range(1000000000000) l JOIN (SELECT * FROM range(9) WHERE id * id = 2) r ON l.id % 7 = r.id"
    assert rows(sql, timeout="10s") == []


def test_key_filter_skips_row_groups(tmp_path):
    tables = {"facts": pa.table({"k": np.arange(100_000)}), "few": pa.table({"k": [5, 99_995], "v": [1, 2]})}
    paths = write_tables(tmp_path, tables, row_group_size=1000)
    sql = "SELECT SUM(v) FROM facts JOIN few USING (k)"
    assert rows(sql, paths) == [[3]]
    assert "pruned_row_groups=98" in analyzed(sql, paths)
    assert "pruned_row_groups=98" not in analyzed(sql, paths, key_filters=False)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("heavy_share", [0, 2, 1], ids=["uniform", "half one key", "all one key"])
def test_build_side_larger_than_memory(engine, heavy_share):
    count = 1_000_000
    key = f"IF(id % {heavy_share} = 0, 0, id * 1000003)" if heavy_share else "id * 1000003"
    sql = f"""
        SELECT COUNT(*), COUNT(l.id), SUM(r.id), SUM(length(r.text))
        FROM (SELECT id, id * 1000003 AS k FROM range({2 * count})) l
        FULL JOIN (SELECT id, {key} AS k, repeat('x', 20 + id % 2) AS text FROM range({count})) r USING (k)"""
    total = 2 * count + (count // heavy_share - 1 if heavy_share else 0)
    settings = {"engine": engine, "memory_limit": "32MB", "threads": 2}
    assert rows(sql, **settings) == [[total, total, count * (count - 1) // 2, count * 41 // 2]]


@pytest.mark.parametrize(("key", "count"), [("TRUE", 999_999), ("l.id % 3 = r.id % 3", 500_000)])
def test_range_join_larger_than_memory(key, count):
    sql = f"SELECT COUNT(*) FROM range(500000) l JOIN range(500000) r ON {key} AND l.id >= r.id AND l.id < r.id + 2"
    assert rows(sql, memory_limit="16MB", threads=2, timeout="60s") == [[count]]


def test_many_threads_share_little_memory():
    sql = """
        SELECT COUNT(*), SUM(length(text)) FROM (SELECT id * 1000003 AS k FROM range(2000000))
        JOIN (SELECT id * 1000003 AS k, repeat('x', 50 + id % 2) AS text FROM range(1000000)) USING (k)"""
    assert rows(sql, memory_limit="64MB", threads=16) == [[1_000_000, 50_500_000]]


@pytest.mark.parametrize(("step", "method"), [(1000003, "radix partitions"), (2, "bitmap")])
def test_huge_build_side_is_partitioned_unless_dense(step, method):
    count = 17_000_000
    sql = f"""
        SELECT COUNT(*), SUM(r.id - l.id) FROM range({count + 1}) l JOIN range(1, {count + 1}) r
        ON l.id * {step} = (r.id - 1) * {step}"""
    assert rows(sql, memory_limit="4GB") == [[count, count]]
    assert method in analyzed(sql, memory_limit="4GB")


def test_spilling_shows_in_the_plan():
    sql = "SELECT SUM(l.id - r.id) FROM range(2000000) l JOIN range(1000000) r ON l.id * 1000003 = r.id * 1000003"
    assert "spilled partitions" in analyzed(sql, memory_limit="32MB", threads=2)


def misjudged(count, step, seeds):
    """`count` multiples of `step`, where the planner expects a few for each of `seeds` rows."""
    multiples = f"sequence(id * {step}, {(count - 1) * step}, {seeds * step})"
    return f"(SELECT explode({multiples}) AS k FROM range({seeds}))"


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("kind", ["INNER", "LEFT", "RIGHT", "FULL"])
@pytest.mark.parametrize("probe_rows", [3000, 600_000])
def test_adaptive_join_exchanges_misjudged_sides(engine, kind, probe_rows):
    build_rows = 300_000
    sides = f"{misjudged(probe_rows, 3, 200)} l {kind} JOIN {misjudged(build_rows, 2, 10)} r"
    sql = f"SELECT COUNT(*), COUNT(l.k), COUNT(r.k) FROM {sides} ON l.k = r.k"
    matches = min(probe_rows // 2, build_rows // 3)
    left = probe_rows if kind in ("LEFT", "FULL") else matches
    right = build_rows if kind in ("RIGHT", "FULL") else matches
    assert rows(sql, engine=engine) == [[left + right - matches, left, right]]
    assert ("sides exchanged" in analyzed(sql, engine=engine)) == (probe_rows < build_rows)
    assert "sides exchanged" not in analyzed(sql, engine=engine, adaptive=False)


@pytest.mark.parametrize("is_honest", [True, False])
def test_merge_join_checks_a_declared_order(tmp_path, is_honest):
    keys = np.arange(10_000)
    if not is_honest:
        keys[[10, 9_000]] = keys[[9_000, 10]]
    tables = {"l": pa.table({"k": keys}), "r": pa.table({"k": np.arange(0, 10_000, 2)})}
    paths = write_tables(tmp_path, tables, sorting_columns=[pq.SortingColumn(0, nulls_first=True)])
    sql = "SELECT COUNT(*), SUM(l.k) FROM l JOIN r ON l.k = r.k"
    assert rows(sql, paths, join_method="merge") == [[5000, 24_995_000]]
    assert ("out of order" in analyzed(sql, paths, join_method="merge")) != is_honest
