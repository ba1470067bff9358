"""Grouping on inputs large enough for every mode of the operator, with DuckDB as the oracle."""

import statistics

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
from shell import ENGINES, QueryError, rows, run, sample

ROWS = 400_000
CALLS = "count(*), sum(v), min(n), max(text), sum(f)"


@pytest.fixture(scope="module")
def events(tmp_path_factory):
    rng = np.random.default_rng(7)
    ids = np.arange(ROWS)

    def uniform(limit):
        return rng.integers(0, limit, ROWS)

    def with_nulls(values, share=0.1):
        return pa.array(values, mask=rng.random(ROWS) < share)

    def words(numbers, prefix):
        return pc.binary_join_element_wise(prefix, pa.array(numbers).cast(pa.string()), "")

    scatter = np.int64(0x1E3779B97F4A7C15)
    table = pa.table(
        {
            "few": uniform(3).astype(np.int8),
            "dense": uniform(2000).astype(np.int32),
            "wide": uniform(ROWS * 3) - ROWS,
            "sparse": uniform(700) * scatter,
            "unique_sparse": ids * scatter,
            "sorted": ids // 4 * 1000003,
            "skewed": rng.zipf(1.2, ROWS) % 2**40,
            "late_nulls": pa.array(uniform(200_000) * 77, mask=(ids > ROWS * 0.8) & (ids % 5 == 0)),
            "label": words(with_nulls(uniform(40)), "a label that is long "),
            "name": words(uniform(150_000), "name"),
            "url": words(with_nulls(uniform(300_000)), "https://example.com/"),
            "v": uniform(1000) - 100,
            "n": with_nulls(uniform(2**62) - 2**61, 0.5),
            "f": uniform(1000) / 4,
            "text": words(uniform(100), "value number "),
        }
    )
    path = tmp_path_factory.mktemp("aggregate") / "events.parquet"
    pq.write_table(table, path, row_group_size=50_000, dictionary_pagesize_limit=64 * 1024, compression="none")
    return path


def check(sql, events, tmp_path, **settings):
    answer = tmp_path / "answer.csv"
    answer.write_text(run(sql, {"t": events}, **settings))
    oracle = duckdb.connect()
    oracle.execute(f"CREATE VIEW t AS FROM '{events}'; CREATE TABLE expected AS {sql}")
    oracle.execute(f"CREATE TABLE actual AS FROM expected LIMIT 0; COPY actual FROM '{answer}' (HEADER)")
    differences = "(FROM actual EXCEPT ALL FROM expected) UNION ALL (FROM expected EXCEPT ALL FROM actual) LIMIT 5"
    assert oracle.execute(differences).fetchall() == []


KEYS = [
    "few",
    "dense, few",
    "wide",
    "wide, few",
    "sparse, label",
    "unique_sparse",
    "sorted",
    "skewed",
    "late_nulls",
    "name",
    "url",
    "f, n",
    "url, sparse, name, dense",
]
SETTINGS = [
    {"threads": 4},
    {"threads": 1, "isa": "scalar"},
    {"threads": 2, "memory_limit": "32MB"},
    {"threads": 3, "force_spill": True},
    {"threads": 2, "engine": "row", "memory_limit": "48MB"},
]
MATRIX = [(keys, settings) for keys in KEYS for settings in SETTINGS]


@pytest.mark.parametrize(("keys", "settings"), sample(MATRIX, MATRIX[::4]), ids=str)
def test_groups_match(events, tmp_path, keys, settings):
    check(f"SELECT {keys}, {CALLS} FROM t GROUP BY {keys}", events, tmp_path, **settings)


@pytest.mark.parametrize("settings", sample(SETTINGS, SETTINGS[::2]), ids=str)
def test_distinct_and_filter(events, tmp_path, settings):
    calls = "count(DISTINCT url), sum(DISTINCT wide) FILTER (WHERE v > 0), count(n) FILTER (WHERE few = 1)"
    check(f"SELECT dense, {calls} FROM t GROUP BY dense", events, tmp_path, **settings)
    check("SELECT count(DISTINCT name), count(DISTINCT skewed) FROM t", events, tmp_path, **settings)


@pytest.mark.parametrize("settings", sample(SETTINGS, SETTINGS[2:3]), ids=str)
def test_states_that_grow(events, tmp_path, settings):
    check("SELECT dense, median(f) FROM t GROUP BY dense", events, tmp_path, **settings)
    calls = "sum(CAST(n AS DECIMAL(30, 0))), median(f), max_by(url, unique_sparse) FILTER (WHERE url IS NOT NULL)"
    check(f"SELECT sparse, {calls} FROM t GROUP BY sparse", events, tmp_path, **settings)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("column", ["wide", "f", "sorted"])
def test_approx_percentile_is_within_its_rank_bound(events, engine, column):
    accuracy, fractions = 200, [0, 0.001, 0.25, 0.5, 0.99, 1]
    sql = f"SELECT approx_percentile({column}, array{tuple(fractions)}, {accuracy}) FROM t"
    [[found]] = rows(sql, {"t": events}, engine=engine, threads=4)
    values = np.sort(pq.read_table(events, columns=[column])[column].to_numpy())
    assert (found[0], found[-1]) == (values[0], values[-1])
    for fraction, value in zip(fractions, found, strict=True):
        first, last = np.searchsorted(values, value, "left") + 1, np.searchsorted(values, value, "right")
        assert first <= last
        assert first - ROWS / accuracy <= np.ceil(fraction * ROWS) <= last + ROWS / accuracy


@pytest.mark.parametrize(
    ("keys", "settings", "path"),
    [
        ("sparse, label", {}, "array"),
        ("wide", {}, "partitioned arrays"),
        ("unique_sparse", {}, "partitioned packed keys"),
        ("url", {"memory_limit": "24MB"}, "partitioned general keys, spilled"),
    ],
)
def test_the_mode_follows_the_data(events, keys, settings, path):
    sql = f"EXPLAIN ANALYZE SELECT {keys}, sum(v), min(f) FROM t GROUP BY {keys}"
    assert path in rows(sql, {"t": events}, threads=2, **settings)[0][0]


@pytest.mark.parametrize("engine", ENGINES)
def test_sets_and_modes(events, engine):
    sql = "SELECT dense, sort_array(collect_set(text)), mode(v, true) FROM t GROUP BY dense ORDER BY dense"
    groups = pq.read_table(events).group_by("dense").aggregate([("text", "distinct"), ("v", "list")]).sort_by("dense")
    expected = [
        [group["dense"], sorted(group["text_distinct"]), min(statistics.multimode(group["v_list"]))]
        for group in groups.to_pylist()
    ]
    assert rows(sql, {"t": events}, engine=engine, threads=3) == expected


# Each of these changes its nature after many groups have been made.
LATE_CHANGES = [
    "CASE WHEN id < 90000 THEN id % 50000 WHEN id % 2 = 0 THEN -9223372036854775808 ELSE 9223372036854775807 - id END",
    "CASE WHEN id < 90000 THEN id % 7 + 1D ELSE array(0D, -0D, double('nan'), -double('nan'), NULL)[id % 5] END",
    "float(CASE WHEN id < 90000 THEN id % 30000 ELSE array(0D, -0D, double('nan'), NULL)[id % 4] END)",
    "CASE WHEN id % 1000 <> 999 OR id < 110000 THEN repeat('x', id div 20000 * 2) || id % 40000 END",
    "CAST(id % 60000 AS DECIMAL(38, 0)) * CASE WHEN id < 100000 THEN 1 ELSE -100000000000000000000000 END",
    "CASE WHEN id < 50000 THEN NULL ELSE struct(id % 20000, array(CASE WHEN id % 2 = 0 THEN -0D ELSE 0D END)) END",
    "CASE WHEN id < 80000 THEN 'one of a few long texts ' || id % 9 ELSE 'one of many ' || id END",
]
LATE_SETTINGS = [{"threads": 1}, {"threads": 8, "batch_rows": 301}, {"threads": 3, "force_spill": True}]
LATE_MATRIX = [(key, settings) for key in LATE_CHANGES for settings in LATE_SETTINGS]


@pytest.mark.parametrize(("key", "settings"), sample(LATE_MATRIX, LATE_MATRIX[::2]), ids=str)
def test_keys_that_outgrow_their_packing(key, settings):
    calls = "count(*), sum(CAST(id AS DECIMAL(38, 0)) * 1000000000000000), count(DISTINCT id % 3), max(string(id))"
    groups = f"SELECT {key}, id % 2 = 0 AND id > 120000, {calls} FROM range(140000) GROUP BY 1, 2"
    sql = f"SELECT count(*), bit_xor(xxhash64(a, b, c, d, e, f)) FROM ({groups}) AS g(a, b, c, d, e, f)"
    assert rows(sql, **settings) == rows(sql, engine="row", threads=1)


def test_exact_percentiles_of_repeating_values_need_little_memory():
    calls = "median(id % 1000), percentile_disc(0.25) WITHIN GROUP (ORDER BY id % 1000 DESC)"
    assert rows(f"SELECT {calls} FROM range(20000000)", memory_limit="32MB") == [[499.5, 750]]


@pytest.mark.parametrize("engine", ENGINES)
def test_an_ungrouped_distinct_spills(engine):
    sql = "SELECT count(DISTINCT id % 900000), count(DISTINCT id % 7) FROM range(1000000)"
    assert rows(sql, engine=engine, threads=2, memory_limit="14MB") == [[900_000, 7]]


@pytest.mark.parametrize(("engine", "limit"), [("vectorized", "32MB"), ("row", "14MB")])
def test_a_spilled_partition_that_does_not_fit_is_split(engine, limit):
    groups = "SELECT repeat('x', 1000) || id % 500000, count(*) AS n FROM range(600000) GROUP BY 1"
    sql = f"SELECT count(*), sum(n), max(n) FROM ({groups})"
    assert rows(sql, engine=engine, threads=2, memory_limit=limit, batch_rows=128) == [[500_000, 600_000, 2]]


def test_one_group_that_cannot_fit_is_a_clean_error():
    with pytest.raises(QueryError) as error:
        run("SELECT id % 1, median(id) FROM range(20000000) GROUP BY 1", memory_limit="32MB")
    assert error.value.error_class == "OUT_OF_MEMORY"
