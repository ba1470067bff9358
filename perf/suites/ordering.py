"""Sorts, top rows, windows and nested data."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from perf.harness.case import Case, Options

ARROW_PEERS = ("duckdb", "polars", "datafusion", "chdb")
"""Hyper gives its rows as Python objects, which would take longer than sorting them."""
SORTS = {"integer": "wide", "double": "price DESC, id", "string": "label, id", "three keys": "few, many DESC, id"}
WINDOWS = {
    "row_number": "row_number() OVER (PARTITION BY many ORDER BY wide)",
    "rank, no partitions": "rank() OVER (ORDER BY price)",
    "lag": "lag(few) OVER (PARTITION BY many ORDER BY wide)",
    "partition total": "sum(few) OVER (PARTITION BY many)",
    "running total": "sum(price) OVER (PARTITION BY few ORDER BY id)",
    "moving maximum": "max(price) OVER (PARTITION BY many ORDER BY id ROWS BETWEEN 9 PRECEDING AND CURRENT ROW)",
    "range frame": "count(*) OVER (PARTITION BY few ORDER BY many RANGE BETWEEN 50 PRECEDING AND CURRENT ROW)",
}


def make_events(folder: Path, rows: int) -> None:
    rng = np.random.default_rng(1)
    offsets = np.concatenate([[0], np.cumsum(rng.integers(0, 7, rows))]).astype(np.int32)
    columns = {
        "id": np.arange(rows),
        "wide": rng.integers(0, 2**62, rows),
        "many": rng.integers(0, rows // 100 + 1, rows, dtype=np.int32),
        "few": rng.integers(0, 100, rows, dtype=np.int32),
        "price": rng.lognormal(3, 1, rows).round(2),
        "label": pc.binary_join_element_wise("item number", pa.array(rng.integers(0, rows, rows)).cast("string"), " "),
        "scores": pa.ListArray.from_arrays(offsets, rng.integers(0, 1000, offsets[-1], dtype=np.int32)),
        "place": pa.StructArray.from_arrays([rng.integers(0, 50, rows), rng.random(rows)], ["zone", "height"]),
    }
    pq.write_table(pa.table(columns), folder / "events.parquet", row_group_size=1 << 18)


def cases(options: Options) -> Iterator[Case]:
    rows = round(10_000_000 * options.size)
    tables = {
        "events": options.dataset(f"ordering-{rows}", lambda folder: make_events(folder, rows)) / "events.parquet"
    }
    for name, keys in SORTS.items():
        yield Case(
            f"sort by {name}", f"SELECT id, few FROM events ORDER BY {keys}", tables, peers=ARROW_PEERS, is_bulky=True
        )
        yield Case(f"top 100 by {name}", f"SELECT id, few FROM events ORDER BY {keys} LIMIT 100", tables)
    for name, call in WINDOWS.items():
        yield Case(name, f"SELECT sum(w), count(w) FROM (SELECT {call} AS w FROM events) AS t", tables)
    best = "SELECT price, row_number() OVER (PARTITION BY many ORDER BY price DESC) AS n FROM events"
    yield Case("best two of each group", f"SELECT sum(price) FROM ({best}) AS t WHERE n <= 2", tables)
    exploded = "SELECT few, sum(score) FROM (SELECT few, explode(scores) AS score FROM events) AS t GROUP BY few"
    yield Case("explode", exploded, tables, exploded.replace("explode", "unnest"))
    yield Case("array search", "SELECT count(*) FROM events WHERE array_contains(scores, 7)", tables)
    yield Case("struct fields", "SELECT place.zone, max(place.height) FROM events GROUP BY place.zone", tables)
