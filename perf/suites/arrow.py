"""Filters, aggregates and joins over Arrow data in memory, and fetching a large result."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from perf.harness.case import Case, Options, tables_in

QUERIES = {
    "filter_count": "SELECT count(*) AS n FROM events WHERE quantity < 10 AND price > 50",
    "filter_rows": "SELECT id, price, city FROM events WHERE quantity = 7 AND price < 10",
    "filter_text": "SELECT count(*) AS n, sum(price) AS total FROM events WHERE city = 'city 42'",
    "aggregate_all": "SELECT sum(quantity) AS a, min(price) AS b, avg(price) AS c FROM events",
    "aggregate_few": "SELECT quantity, count(*) AS n, sum(price) AS total FROM events GROUP BY quantity",
    "aggregate_text": "SELECT city, count(*) AS n, sum(price) AS total FROM events GROUP BY city",
    "aggregate_many": "SELECT user_id, sum(quantity) AS total FROM events GROUP BY user_id",
    "join_aggregate": "SELECT u.segment, sum(e.price) AS total FROM events e JOIN users u ON e.user_id = u.user_id "
    "GROUP BY u.segment",
    "join_selective": "SELECT e.id, e.city, u.segment FROM events e JOIN users u ON e.user_id = u.user_id "
    "WHERE u.age = 30 AND u.segment = 'segment 3'",
}


def make_data(folder: Path, rows: int) -> None:
    rng = np.random.default_rng(7)
    users = max(rows // 100, 1)

    def labels(prefix: str, count: int, size: int) -> pa.Array:
        return pa.array([f"{prefix} {i}" for i in range(count)]).take(rng.integers(0, count, size))

    events = {
        "id": np.arange(rows),
        "user_id": rng.integers(0, users, rows),
        "quantity": rng.integers(0, 100, rows, dtype=np.int32),
        "price": rng.uniform(0, 100, rows),
        "city": labels("city", 500, rows),
    }
    people = {
        "user_id": rng.permutation(users),
        "age": rng.integers(18, 80, users),
        "segment": labels("segment", 12, users),
    }
    pq.write_table(pa.table(events), folder / "events.parquet")
    pq.write_table(pa.table(people), folder / "users.parquet")


def cases(options: Options) -> list[Case]:
    rows = int(10_000_000 * options.size)
    tables = tables_in(options.dataset(f"arrow_{rows}", lambda folder: make_data(folder, rows)))
    fetch = "SELECT id + 1 AS next, price, city FROM events"
    return [
        *(Case(name, sql, tables, peers=("duckdb", "polars"), in_memory=True) for name, sql in QUERIES.items()),
        Case("fetch", fetch, tables, peers=("duckdb",), in_memory=True, target=1),
    ]
