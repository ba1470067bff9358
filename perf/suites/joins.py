"""Joins in the manner of db-benchmark: one table of facts against build sides of many sizes and kinds of key."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray

from perf.harness.case import Case, Options, tables_in

FACT_ROWS = 20_000_000
# How many facts there are for each row of a build side. One key in ten, on either side, has no partner.
FACTS_PER_ROW = {"small": 20_000, "medium": 200, "large": 10, "huge": 1}
KEYS = {
    "dense": "f.dense = b.dense",
    "sparse": "f.sparse = b.sparse",
    "string": "f.text = b.text",
    "composite": "f.high = b.high AND f.low = b.low",
}
# Polars would add 32-bit integers up in 32 bits.
FACT_SUMS = "COUNT(*) AS n, SUM(CAST(f.amount AS BIGINT)) AS facts"
SUMS = f"{FACT_SUMS}, SUM(CAST(b.amount AS BIGINT)) AS partners"
SHAPES = {
    "left": f"SELECT {SUMS} FROM {{f}} f LEFT JOIN {{b}} b ON f.sparse = b.sparse",
    "full": f"SELECT {SUMS} FROM {{f}} f FULL JOIN {{b}} b ON f.sparse = b.sparse",
    "semi": f"SELECT {FACT_SUMS} FROM {{f}} f SEMI JOIN {{b}} b ON f.sparse = b.sparse",
    "anti": f"SELECT {FACT_SUMS} FROM {{f}} f ANTI JOIN {{b}} b ON f.dense = b.dense",
    "nulls": f"SELECT {SUMS} FROM {{f}} f JOIN {{b}} b ON f.nullable = b.nullable",
    "duplicates": f"SELECT {SUMS} FROM {{f}} f JOIN {{b}} b ON f.dense = b.repeated",
    "skewed": f"SELECT {SUMS} FROM {{f}} f JOIN {{b}} b ON f.skewed = b.sparse",
    "residual": f"SELECT {SUMS} FROM {{f}} f JOIN {{b}} b ON f.dense = b.dense AND f.amount < b.amount",
}
# Over medium_facts, medium and small. Polars' SQL lacks these.
UNEQUAL = {
    "not_in": f"SELECT {FACT_SUMS} FROM medium_facts f WHERE f.dense NOT IN (SELECT dense FROM medium)",
    "band": f"SELECT {SUMS} FROM medium_facts f JOIN small b ON f.dense BETWEEN b.dense * 50 AND b.dense * 50 + 70",
    "keyed_range": f"SELECT {SUMS} FROM medium f JOIN medium b ON f.low = b.low AND f.amount > b.amount + 900",
    "loop": f"SELECT {SUMS} FROM medium f JOIN small b ON (f.amount + b.amount) % 100 = 0",
}


def spread(ids: NDArray[np.int64]) -> NDArray[np.int64]:
    return ids * np.int64(0x2545F4914F6CDD1D)


def write(path: Path, ids: NDArray[np.int64], rng: np.random.Generator) -> None:
    columns = {
        "dense": ids.astype(np.int32),
        "sparse": spread(ids),
        "text": pc.binary_join_element_wise("id", pa.array(ids).cast(pa.string()), ""),
        "high": spread(ids // 100),
        "low": (ids % 100).astype(np.int32),
        "nullable": pa.array(ids, mask=rng.random(len(ids)) < 0.1),
        "repeated": (ids // 4).astype(np.int32),
        "skewed": spread((ids.max() * rng.random(len(ids)) ** 8).astype(np.int64)),
        "amount": rng.integers(0, 1000, len(ids), dtype=np.int32),
    }
    pq.write_table(pa.table(columns), path, compression="snappy", row_group_size=1 << 19)


def make(folder: Path, fact_rows: int) -> None:
    rng = np.random.default_rng(1)
    for size, ratio in FACTS_PER_ROW.items():
        rows = max(10, fact_rows // ratio)
        write(folder / f"{size}.parquet", rng.permutation(rows) + rows // 10, rng)
        write(folder / f"{size}_facts.parquet", rng.integers(0, rows, fact_rows), rng)


def cases(options: Options) -> Iterator[Case]:
    fact_rows = int(FACT_ROWS * options.size)
    tables = tables_in(options.dataset(f"joins-{fact_rows}", lambda folder: make(folder, fact_rows)))
    queries = {name: f"SELECT {SUMS} FROM {{f}} f JOIN {{b}} b ON {key}" for name, key in KEYS.items()}
    for size in FACTS_PER_ROW:
        facts = f"{size}_facts"
        for name, sql in (queries | SHAPES if size in ("medium", "large") else queries).items():
            yield Case(f"{size}_{name}", sql.format(f=facts, b=size), {facts: tables[facts], size: tables[size]})
    for name, sql in UNEQUAL.items():
        read = {table: tables[table] for table in ("medium_facts", "medium", "small")}
        yield Case(name, sql, read, peers=("duckdb",), target=1)
