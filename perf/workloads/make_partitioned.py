#!/usr/bin/env python3
"""Write two Hive-partitioned tables, orders and payments, that join on (day, order_id).

Order ids are random 63-bit numbers, in a different order on each side. Every 16th day has no
payments, and one order in ten has none. With --skew the first day holds a third of all rows.
"""

import argparse
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

ROWS_PER_FILE = 1 << 21


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rows", type=int, default=50_000_000)
    parser.add_argument("--days", type=int, default=128)
    parser.add_argument("--skew", action="store_true")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()

    rng = np.random.default_rng(args.seed)
    weights = np.ones(args.days)
    if args.skew:
        weights[0] = (args.days - 1) / 2

    def write(name: str, day: np.datetime64, **columns: np.ndarray) -> None:
        folder = args.folder / name / f"day={day}"
        folder.mkdir(parents=True, exist_ok=True)
        table = pa.table(columns)
        for part, start in enumerate(range(0, len(table), ROWS_PER_FILE)):
            pq.write_table(table.slice(start, ROWS_PER_FILE), folder / f"part-{part:05}.parquet", compression="zstd")

    for n, count in enumerate((args.rows * weights / weights.sum()).astype(int)):
        day = np.datetime64("2026-01-01") + np.timedelta64(n, "D")
        ids = rng.integers(0, 2**63 - 1, count)
        write(
            "orders",
            day,
            order_id=ids,
            store=rng.integers(0, 500, count, dtype=np.int32),
            ordered=rng.integers(100, 10_001, count, dtype=np.int32),
        )
        if n % 16 != 15:
            paid = rng.permutation(ids)[: count * 9 // 10]
            write("payments", day, order_id=paid, paid=rng.integers(100, 10_001, len(paid), dtype=np.int32))


if __name__ == "__main__":
    main()
