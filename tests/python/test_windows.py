"""Random windows against DuckDB, whole and in slices."""

import random

import oracle
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from shell import results, sample

pytestmark = pytest.mark.sanitized

RANKINGS = ["rank()", "dense_rank()", "percent_rank()", "cume_dist()"]
BY_POSITION = ["row_number()", "ntile(7)", "ntile(900)", "lag(v)", "lead(s, 40)", "lag(v, 3, id)"]
AGGREGATES = ["sum(v)", "count(*)", "min(s)", "avg(v)", "count(v) FILTER (WHERE id % 3 = 0)"]
AGGREGATES += ["median(v * 3 + id)", "median(id) FILTER (WHERE v > 1)", "max(v)", "stddev(id)"]
ENDS = ["first_value(s)", "last_value(v)", "first_value(v IGNORE NULLS)", "last_value(v IGNORE NULLS)"]
EDGES = ["UNBOUNDED PRECEDING", "50 PRECEDING", "1 PRECEDING", "CURRENT ROW", "2 FOLLOWING", "UNBOUNDED FOLLOWING"]


def random_call(rng):
    partition = rng.choice(["", "PARTITION BY skewed", "PARTITION BY k, skewed"])
    order = f"ORDER BY {rng.choice(['k', 's DESC', 'skewed, v'])}"
    start = rng.randrange(len(EDGES) - 1)
    frame = f"BETWEEN {EDGES[start]} AND {rng.choice(EDGES[max(start, 1) :])}"
    return rng.choice(
        [
            f"{rng.choice(RANKINGS)} OVER ({partition} {order})",
            f"{rng.choice(BY_POSITION)} OVER ({partition} {order}, id)",
            f"{rng.choice(AGGREGATES)} OVER ({partition} {rng.choice(['', order])})",
            f"{rng.choice(AGGREGATES + ENDS)} OVER ({partition} {order}, id ROWS {frame})",
            f"{rng.choice(AGGREGATES)} OVER ({partition} ORDER BY k RANGE {frame})",
        ]
    )


@pytest.mark.parametrize("seed", range(sample(40, 4)))
def test_random_windows(seed, tmp_path):
    rng = random.Random(seed)
    count = rng.choice([1, 90, 500])
    columns = {
        "id": list(range(count)),
        "skewed": rng.choices([None, 1, 2, 3], [1, 12, 3, 1], k=count),
        "k": rng.choices([None, *range(rng.choice([2, 60]))], k=count),
        "v": rng.choices([None, *range(5)], k=count),
    }
    table = pa.table(columns, pa.schema(dict.fromkeys(columns, pa.int64())))
    table = table.append_column("s", [[f"a long string, number {rng.randrange(9)}" for _ in range(count)]])
    tables = {"t": tmp_path / "t.parquet"}
    pq.write_table(table, tables["t"], row_group_size=70)
    queries = [f"SELECT id, {random_call(rng)} FROM t" for _ in range(30)]
    duck = oracle.connect(tables)
    for settings in ({}, {"force_spill": True, "batch_rows": 7, "threads": 3}):
        for query, result in zip(queries, results(";".join(queries), tables, **settings), strict=True):
            oracle.assert_same_rows(result["rows"], duck.execute(query).fetchall(), (query, settings))
