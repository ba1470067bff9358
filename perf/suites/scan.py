"""Scans of one column, over a matrix of type, encoding, codec, NULL share and selectivity.

Each query folds the column with the cheapest aggregate that needs every value, so nearly all its time is the reader's.
"""

import functools
import itertools
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from perf.harness.case import Case, Options
from perf.harness.floor import decompression_seconds

ROWS = 4_000_000
CODECS = ("none", "snappy", "zstd")
NULL_PERCENTS = (0, 20)
SELECTED_PERCENTS = (100, 30, 1)

Maker = Callable[[np.random.Generator, int], Any]


def integers(kind: Any, limit: int) -> Maker:
    return lambda rng, rows: pa.array(rng.integers(0, limit, rows)).cast(kind)


def ascending(rng: np.random.Generator, rows: int) -> Any:
    return pa.array(np.cumsum(rng.integers(0, 1000, rows)))


def doubles(rng: np.random.Generator, rows: int) -> Any:
    return pa.array(rng.normal(100, 15, rows))


def decimals(precision: int) -> Maker:
    def make(rng: np.random.Generator, rows: int) -> Any:
        words = np.stack([rng.integers(0, 10**9, rows), np.zeros(rows, np.int64)], axis=1)
        return pa.Array.from_buffers(pa.decimal128(precision, 2), rows, [None, pa.py_buffer(words)])

    return make


def phrases(words: int) -> Maker:
    def make(rng: np.random.Generator, rows: int) -> Any:
        letters = list("abcdefghijklmnopqrstuvwxyz")
        vocabulary = pa.array(["".join(rng.choice(letters, rng.integers(2, 12))) for _ in range(1000)])
        parts = [vocabulary.take(rng.integers(0, len(vocabulary), rows)) for _ in range(words)]
        return pc.binary_join_element_wise(*parts, " ")

    return make


def keys(rng: np.random.Generator, rows: int) -> Any:
    return pc.binary_join_element_wise("customer/", ascending(rng, rows).cast(pa.string()), "")


SUM = "sum({})"
LATE_WORDS = "count_if({} > 'm')"
COLUMNS: dict[str, tuple[Maker, str | None, str]] = {
    "int_dictionary": (integers(pa.int32(), 1000), None, SUM),
    "int_plain": (integers(pa.int32(), 10**6), "PLAIN", SUM),
    "int_delta": (integers(pa.int32(), 10**6), "DELTA_BINARY_PACKED", SUM),
    "bigint_dictionary": (integers(pa.int64(), 20_000), None, SUM),
    "bigint_plain": (integers(pa.int64(), 10**10), "PLAIN", SUM),
    "bigint_delta": (ascending, "DELTA_BINARY_PACKED", SUM),
    "double_plain": (doubles, "PLAIN", SUM),
    "double_split": (doubles, "BYTE_STREAM_SPLIT", SUM),
    "decimal_plain": (decimals(12), "PLAIN", SUM),
    "wide_decimal_plain": (decimals(38), "PLAIN", SUM),
    "boolean_plain": (integers(pa.bool_(), 2), "PLAIN", "count_if({})"),
    "string_dictionary": (phrases(1), None, LATE_WORDS),
    "string_plain": (phrases(4), "PLAIN", LATE_WORDS),
    "string_lengths": (phrases(4), "DELTA_LENGTH_BYTE_ARRAY", LATE_WORDS),
    "string_prefixes": (keys, "DELTA_BYTE_ARRAY", "count_if({} > 'customer/5')"),
}
"""For each column: its values, its encoding if that is not the dictionary, and its aggregate."""


def write_files(rows: int, folder: Path) -> None:
    rng = np.random.default_rng(1)
    values = {name: make(rng, rows) for name, (make, _, _) in COLUMNS.items()}
    dice = pa.array(rng.integers(0, 100, rows, dtype=np.int32))
    encodings = {name: encoding for name, (_, encoding, _) in COLUMNS.items() if encoding}
    for nulls in NULL_PERCENTS:
        is_null = pa.array(rng.integers(0, 100, rows) < nulls)
        table = pa.table({"dice": dice} | {name: pc.if_else(is_null, None, column) for name, column in values.items()})
        for codec in CODECS:
            pq.write_table(
                table,
                folder / f"{codec}-{nulls}.parquet",
                compression=codec,
                use_dictionary=[name for name in table.column_names if name not in encodings],
                column_encoding=encodings,
                row_group_size=250_000,
            )


def cases(options: Options) -> Iterator[Case]:
    rows = int(ROWS * options.size)
    folder = options.dataset(f"scan-{rows}", functools.partial(write_files, rows))
    for codec, nulls, name, selected in itertools.product(CODECS, NULL_PERCENTS, COLUMNS, SELECTED_PERCENTS):
        condition = f" WHERE dice < {selected}" if selected < 100 else ""
        path = folder / f"{codec}-{nulls}.parquet"
        yield Case(
            f"{name}/{codec}/{nulls}%_null/{selected}%_selected",
            f"SELECT {COLUMNS[name][2].format(name)} FROM t{condition}",
            {"t": path},
            peers=("duckdb",),
            target=1,
            floor=functools.partial(decompression_seconds, path, [name, "dice"] if condition else [name]),
        )
