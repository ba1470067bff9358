#!/usr/bin/env python3
"""Write the sales workload as Parquet, through pyarrow so that the layout is not our own.

Scale 1 is 2 billion sales over 24 months in 976 files, 100,000 customers and 1,000 products.
Product popularity is skewed so that the last 12 months hold about 17.7 sales for each
(customer, product) pair that occurs, at every scale: 56.5 million pairs at scale 1.
"""

import argparse
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

PRODUCTS = 1000
MEAN_PRODUCT_RANK = 111.5
FIRST_DAY = int(np.datetime64("2025-01-01").astype(int))
DAYS = 730


def spread(ids: np.ndarray, sparse: bool) -> np.ndarray:
    """Dense ids count from 1; sparse ones are scattered one-to-one over 63 bits."""
    if not sparse:
        return np.asarray(ids + 1, np.int32)
    return np.asarray((ids + 1).astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15) & np.uint64(2**63 - 1), np.int64)


def money(cents: np.ndarray) -> pa.Array:
    words = np.stack([cents, cents >> 63], axis=1)
    return pa.Array.from_buffers(pa.decimal128(10, 2), len(cents), [None, pa.py_buffer(words)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--scale", type=float, default=0.1)
    parser.add_argument("--codec", default="zstd", choices=["zstd", "snappy", "none"])
    parser.add_argument("--sparse-keys", action="store_true", help="64-bit ids with no usable range")
    parser.add_argument("--refunds", action="store_true", help="one amount in six is negative")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()

    rng = np.random.default_rng(args.seed)
    rows, files = int(2e9 * args.scale), max(2, round(976 * args.scale))
    customers = max(10, int(100_000 * args.scale))

    def write(name: str, part: int, **columns: object) -> None:
        (args.folder / name).mkdir(parents=True, exist_ok=True)
        pq.write_table(
            pa.table(columns),
            args.folder / name / f"part-{part:05}.parquet",
            compression=args.codec,
            store_decimal_as_integer=True,
            row_group_size=1 << 20,
        )

    write(
        "products",
        0,
        product_id=spread(np.arange(PRODUCTS), args.sparse_keys),
        category=[f"category {n:02}" for n in rng.integers(0, 20, PRODUCTS)],
    )
    write(
        "customers",
        0,
        customer_id=spread(np.arange(customers), args.sparse_keys),
        region=[f"region {n}" for n in rng.integers(0, 8, customers)],
    )

    by_popularity = rng.permutation(PRODUCTS)
    for part in range(files):
        sale_id = np.arange(rows * part // files, rows * (part + 1) // files)
        count = len(sale_id)
        rank = rng.exponential(MEAN_PRODUCT_RANK, count).astype(np.int64) % PRODUCTS
        write(
            "sales",
            part,
            sale_id=sale_id,
            order_date=pa.array((FIRST_DAY + sale_id * DAYS // rows).astype(np.int32), pa.date32()),
            customer_id=spread(rng.integers(0, customers, count), args.sparse_keys),
            product_id=spread(by_popularity[rank], args.sparse_keys),
            quantity=rng.integers(1, 11, count, dtype=np.int32),
            amount=money(rng.integers(-2000 if args.refunds else 100, 10_001, count)),
        )


if __name__ == "__main__":
    main()
