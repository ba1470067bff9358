"""Writes one Arrow table in each format, with that format's own library."""

from urllib.parse import quote

import pyarrow as pa
import pyarrow.parquet as pq
from deltalake import write_deltalake
from pyiceberg.catalog.sql import SqlCatalog


def write_hive(root, table, columns, rows_per_file=1 << 20):
    partitions = {}
    for index, values in enumerate(table.select(columns).to_pylist()):
        names = [
            f"{name}={'__HIVE_DEFAULT_PARTITION__' if value is None else quote(str(value), safe='')}"
            for name, value in values.items()
        ]
        partitions.setdefault(root.joinpath(*names), []).append(index)
    for folder, indexes in partitions.items():
        folder.mkdir(parents=True, exist_ok=True)
        for start in range(0, len(indexes), rows_per_file):
            part = table.take(pa.array(indexes[start : start + rows_per_file])).drop_columns(columns)
            pq.write_table(part, folder / f"part-{start}.parquet")
    return root


def write_delta(root, table, columns):
    write_deltalake(root, table, partition_by=columns, mode="append")
    return root


def create_iceberg(root, schema, fields=()):
    """`fields` pairs a column with a transform."""
    root.mkdir(parents=True)
    catalog = SqlCatalog("test", uri="sqlite:///:memory:", warehouse=f"file://{root}")
    catalog.create_namespace("default")
    table = catalog.create_table("default.t", schema, location=f"file://{root}")
    with table.update_spec() as update:
        for column, transform in fields:
            update.add_field(column, transform)
    return table


def write_iceberg(root, table, fields):
    create_iceberg(root, table.schema, fields).append(table)
    return root
