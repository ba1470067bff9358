"""Grouping on inputs large enough for every mode of the operator, with DuckDB as the oracle."""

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
    expected = duckdb.sql(f"""
        SELECT dense, any_value(texts), arg_min(v, (-n, v))
        FROM (SELECT dense, v, count(*) AS n FROM '{events}' GROUP BY ALL)
        JOIN (SELECT dense, list(DISTINCT text ORDER BY text) AS texts FROM '{events}' GROUP BY ALL) USING (dense)
        GROUP BY dense ORDER BY dense""")
    assert rows(sql, {"t": events}, engine=engine, threads=3) == [list(row) for row in expected.fetchall()]


def test_exact_percentiles_of_repeating_values_need_little_memory():
    calls = "median(id % 1000), percentile_disc(0.25) WITHIN GROUP (ORDER BY id % 1000 DESC)"
    assert rows(f"SELECT {calls} FROM range(20000000)", memory_limit="32MB") == [[499.5, 750]]


@pytest.mark.parametrize("engine", ENGINES)
def test_an_ungrouped_distinct_spills(engine):
    sql = "SELECT count(DISTINCT id % 900000), count(*) FROM range(1000000)"
    assert rows(sql, engine=engine, threads=2, memory_limit="24MB") == [[900_000, 1_000_000]]


@pytest.mark.parametrize("engine", ENGINES)
def test_a_spilled_partition_that_does_not_fit_is_split(engine):
    groups = "SELECT repeat('x', 1000) || id % 300000, count(*) AS n FROM range(400000) GROUP BY 1"
    sql = f"SELECT count(*), sum(n), max(n) FROM ({groups})"
    assert rows(sql, engine=engine, threads=4, memory_limit="28MB", batch_rows=128) == [[300_000, 400_000, 2]]


def test_one_group_that_cannot_fit_is_a_clean_error():
    with pytest.raises(QueryError) as error:
        run("SELECT id % 1, median(id) FROM range(20000000) GROUP BY 1", memory_limit="32MB")
    assert error.value.error_class == "OUT_OF_MEMORY"
