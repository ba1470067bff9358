#!/usr/bin/env python3
"""Write a table for group-by sweeps, in the manner of the public db-benchmark, through pyarrow.

Keys have 100 values (`few`), one for each 100 rows (`medium`) or about one for each row (`many`). They are dense
integers, scattered 64-bit integers or strings; and uniform, skewed, sorted or partly NULL.
"""

import argparse
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

ROW_GROUP = 1 << 20
FEW = 100


def scatter(numbers: np.ndarray) -> np.ndarray:
    return (numbers.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)).astype(np.int64)


def text(prefix: str, numbers: np.ndarray, digits: int) -> pa.Array:
    padded = pc.utf8_lpad(pa.array(numbers).cast(pa.string()), digits, "0")
    return pc.binary_join_element_wise(prefix, padded, "")


def row_group(rng: np.random.Generator, first: int, count: int, rows: int) -> pa.Table:
    def uniform(limit: int) -> np.ndarray:
        return rng.integers(1, limit + 1, count, dtype=np.int32)

    def with_nulls(values: np.ndarray) -> pa.Array:
        return pa.array(values, mask=rng.random(count) < 0.05)

    medium = max(rows // 100, 1)
    return pa.table(
        {
            "tiny": uniform(4),
            "few": uniform(FEW),
            "few2": uniform(FEW),
            "medium": uniform(medium),
            "many": uniform(rows),
            "few_text": text("id", uniform(FEW), 3),
            "few_text2": text("id", uniform(FEW), 3),
            "medium_text": text("id", uniform(medium), 10),
            "many_text": text("https://example.com/page/", uniform(rows // 2), 10),
            "medium_sparse": scatter(uniform(medium)),
            "many_sparse": scatter(uniform(rows)),
            "skewed": scatter(rng.zipf(1.1, count) % rows),
            "sorted": (first + np.arange(count)) // 4 * 37,
            "medium_nulls": with_nulls(uniform(medium)),
            "v1": uniform(5),
            "v2": with_nulls(uniform(15)),
            "v3": np.round(rng.uniform(0, 100, count), 6),
        }
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()

    rng = np.random.default_rng(args.seed)
    args.folder.mkdir(parents=True, exist_ok=True)
    groups = (row_group(rng, at, min(ROW_GROUP, args.rows - at), args.rows) for at in range(0, args.rows, ROW_GROUP))
    first = next(groups)
    with pq.ParquetWriter(args.folder / "events.parquet", first.schema, compression="snappy") as writer:
        writer.write_table(first)
        for table in groups:
            writer.write_table(table)


if __name__ == "__main__":
    main()
