"""Time and size of writing Parquet, beside DuckDB with the same codec and level."""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

from perf.bench import add_data_arguments
from perf.harness import report
from perf.harness.case import Options
from perf.harness.engines import Run, open_duckdb, open_shell
from perf.harness.race import Track
from perf.suites.tpch import tpch_tables

QUERIES = {
    "lineitem": "SELECT * FROM lineitem",
    "orders": "SELECT * FROM orders",
    "integers": "SELECT l_orderkey, l_partkey, l_suppkey, l_linenumber, l_shipdate FROM lineitem",
    "doubles": "SELECT CAST(l_extendedprice AS DOUBLE) price, CAST(l_discount AS DOUBLE) discount FROM lineitem",
    "repeated strings": "SELECT l_shipmode, l_shipinstruct, l_returnflag FROM lineitem",
    "free text": "SELECT l_comment FROM lineitem",
}
DUCKDB_CODECS = {"zstd": "zstd, COMPRESSION_LEVEL 3", "snappy": "snappy"}


def measure(run: Run, statement: str, data: Path, runs: int) -> tuple[float, int]:
    """The median time and the bytes written. Each run puts a new empty folder in place of `{}`."""
    times = []
    for _ in range(runs):
        with tempfile.TemporaryDirectory(dir=data) as folder:
            start = time.perf_counter()
            run(statement.format(folder.replace("'", "''")))
            times.append(time.perf_counter() - start)
            size = sum(path.stat().st_size for path in Path(folder).iterdir())
    return statistics.median(times), size


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_data_arguments(parser)
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    tables = tpch_tables(Options(arguments.data, arguments.size / 10), "snappy")
    duckdb = open_duckdb(tables, Track.threads, {})
    print(report.table_header(["TPC-H columns", "Codec", "Soliton", "DuckDB", "Speedup", "Size against DuckDB's"]))
    for codec, duckdb_codec in DUCKDB_CODECS.items():
        soliton = open_shell(tables, Track.threads, {"parquet_codec": codec})
        for name, query in QUERIES.items():
            insert = f"INSERT OVERWRITE DIRECTORY '{{}}' USING parquet {query}"
            copy = f"COPY ({query}) TO '{{}}/out.parquet' (COMPRESSION {duckdb_codec})"
            seconds, size = measure(soliton, insert, arguments.data, arguments.runs)
            peer_seconds, peer_size = measure(duckdb, copy, arguments.data, arguments.runs)
            times = [report.spell_seconds(seconds), report.spell_seconds(peer_seconds)]
            print(report.table_row([name, codec, *times, f"{peer_seconds / seconds:.1f}x", f"{size / peer_size:.0%}"]))


if __name__ == "__main__":
    main()
