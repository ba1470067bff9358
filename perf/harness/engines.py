"""Soliton's interfaces and the peers, behind one call: run a script and fetch every result.

An engine is opened in a process of its own, so each imports only its own library.
"""

import importlib
import json
import os
import subprocess
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from perf.harness.c_api import CConnection
from perf.harness.case import BUILD, Settings, parquet_files
from perf.harness.cluster import local_cluster

SPARK_MEGABYTES = 4096

Tables = Mapping[str, Any]
"""A path or an Arrow table for each name."""
Run = Callable[[str], Callable[[], list[pa.Table]]]
"""Runs a script to its end. What it returns gives the results as Arrow, off the clock."""


def load(tables: Mapping[str, Path]) -> Tables:
    return {name: pq.read_table(path) for name, path in tables.items()}


def statements(script: str) -> list[str]:
    return [statement for statement in script.split(";\n") if statement.strip()]


def by_statement(execute: Callable[[str], Any], to_arrow: Callable[[Any], pa.Table] = pa.table) -> Run:
    def run(script: str) -> Callable[[], list[pa.Table]]:
        results = [(text, execute(text)) for text in statements(script)]
        return lambda: [to_arrow(result) for text, result in results if "CREATE " not in text]

    return run


def is_partitioned(path: Path) -> bool:
    return any(path.glob("*=*"))


def glob(path: Path) -> str:
    return str(path / "**" / "*.parquet" if path.is_dir() else path)


def import_soliton(module: str = "soliton") -> ModuleType:
    sys.path.insert(0, str(BUILD / "python"))
    return importlib.import_module(module)


def open_adbc(tables: Tables, threads: int, settings: Settings) -> Run:
    named = {f"table.{name}": str(path) for name, path in tables.items()}
    cursor = import_soliton("soliton.adbc").connect(**{"threads": str(threads), **settings, **named}).cursor()

    def execute(text: str) -> pa.Table:
        cursor.execute(text)
        return cursor.fetch_arrow_table()

    return by_statement(execute)


def connect(tables: Tables, threads: int, settings: Settings) -> Any:
    connection = import_soliton().connect(**{"threads": str(threads), **settings})
    for name, table in tables.items():
        connection.register(name, table)
    return connection


def open_python(tables: Tables, threads: int, settings: Settings) -> Run:
    connection = connect(tables, threads, settings)

    def run(script: str) -> Callable[[], list[pa.Table]]:
        results = [result.to_arrow() for result in connection.script(script)]
        return lambda: [result for result in results if result.num_columns]

    return run


def open_c(tables: Tables, threads: int, settings: Settings) -> Run:
    connection = CConnection()
    for name, value in {"threads": str(threads), **settings}.items():
        connection.call("soliton_set", name.encode(), value.encode())
    for name, path in tables.items():
        connection.call("soliton_register_path", name.encode(), os.fsencode(path))
    return by_statement(connection.query)


def open_shell(tables: Tables, threads: int, settings: Settings) -> Run:
    """A new process for each run, which prints its results as JSON."""
    command = [str(BUILD / "soliton"), "--format", "json"]
    for name, path in tables.items():
        command += ["--table", f"{name}={path}"]
    for name, value in {"threads": str(threads), **settings}.items():
        command += ["--set", f"{name}={value}"]

    def to_arrow(line: bytes) -> pa.Table:
        result = json.loads(line)
        columns = [pa.array([row[i] for row in result["rows"]]) for i in range(len(result["columns"]))]
        return pa.table(columns, names=[column["name"] for column in result["columns"]])

    def run(script: str) -> Callable[[], list[pa.Table]]:
        done = subprocess.run([*command, "-c", script], capture_output=True)
        if done.returncode:
            raise RuntimeError(done.stderr.decode())
        return lambda: [to_arrow(line) for line in done.stdout.splitlines()]

    return run


def open_duckdb(tables: Tables, threads: int, _: Settings) -> Run:
    import duckdb

    connection = duckdb.connect(config={"threads": threads})
    connection.execute("SET enable_progress_bar = false; SET parquet_metadata_cache = true; SET TimeZone = 'UTC'")
    for name, table in tables.items():
        if isinstance(table, Path):
            connection.read_parquet(glob(table), hive_partitioning=is_partitioned(table)).create_view(name)
        else:
            connection.register(name, table)

    def execute(text: str) -> pa.Table | None:
        relation = connection.sql(text)
        return None if relation is None else relation.to_arrow_table()

    return by_statement(execute)


def open_polars(tables: Tables, threads: int, _: Settings) -> Run:
    os.environ["POLARS_MAX_THREADS"] = str(threads)
    import polars

    frames = {
        name: polars.scan_parquet(table) if isinstance(table, Path) else polars.DataFrame(table).lazy()
        for name, table in tables.items()
    }
    context = polars.SQLContext(frames)
    return by_statement(lambda text: context.execute(text).collect(), lambda frame: frame.to_arrow())


def open_datafusion(tables: Tables, threads: int, _: Settings) -> Run:
    import datafusion

    context = datafusion.SessionContext(datafusion.SessionConfig().with_target_partitions(threads))
    for name, table in tables.items():
        if isinstance(table, Path):
            fields = pq.ParquetDataset(table).partitioning.schema if is_partitioned(table) else []
            context.register_parquet(name, table, table_partition_cols=[(f.name, f.type) for f in fields])
        else:
            context.register_record_batches(name, [table.to_batches()[i::threads] for i in range(threads)])
    return by_statement(lambda text: context.sql(text).to_arrow_table())


def open_chdb(tables: Tables, threads: int, _: Settings) -> Run:
    connection = importlib.import_module("chdb.session").Session()
    connection.query(f"SET max_threads = {threads}, join_use_nulls = 1, aggregate_functions_null_for_empty = 1")
    for name, path in tables.items():
        connection.query(f"CREATE VIEW {name} AS SELECT * FROM file('{glob(path)}', Parquet)")
    return by_statement(lambda text: connection.query(text, "ArrowTable"))


def open_hyper(tables: Tables, threads: int, _: Settings) -> Run:
    import tableauhyperapi as hyper

    parameters = {"log_config": "", "hard_concurrent_query_thread_limit": str(threads)}
    process = hyper.HyperProcess(hyper.Telemetry.DO_NOT_SEND_USAGE_DATA_TO_TABLEAU, parameters=parameters)
    connection = hyper.Connection(process.endpoint)
    for name, path in tables.items():
        files = ", ".join(hyper.escape_string_literal(str(file)) for file in parquet_files(path))
        connection.execute_command(f"CREATE TEMP EXTERNAL TABLE {name} FOR ARRAY[{files}]")

    def execute(text: str) -> Any:
        assert process.is_open  # and kept alive by this reference
        return connection.execute_list_query(text)

    def to_arrow(rows: list[list[Any]]) -> pa.Table:
        def plain(value: Any) -> Any:
            is_timestamp = isinstance(value, hyper.Timestamp)
            return value.to_datetime() if is_timestamp else value.to_date() if isinstance(value, hyper.Date) else value

        return pa.table({str(i): list(map(plain, column)) for i, column in enumerate(zip(*rows, strict=True))})

    return by_statement(execute, to_arrow)


def open_spark(tables: Tables, threads: int, _: Settings) -> Run:
    spark = local_cluster(threads, SPARK_MEGABYTES)
    for name, path in tables.items():
        spark.read.parquet(str(path)).createTempView(name)
    return by_statement(lambda text: spark.sql(text).toArrow())


def open_cluster(tables: Tables, threads: int, settings: Settings) -> Run:
    spark = local_cluster(threads, SPARK_MEGABYTES)
    on_cluster = import_soliton().spark.sql
    return by_statement(lambda text: on_cluster(spark, text, tables, **settings).toArrow())


INTERFACES = {"python": open_python, "c": open_c, "shell": open_shell, "adbc": open_adbc, "cluster": open_cluster}
PEERS = {
    "duckdb": open_duckdb,
    "polars": open_polars,
    "datafusion": open_datafusion,
    "chdb": open_chdb,
    "hyper": open_hyper,
    "spark": open_spark,
}
