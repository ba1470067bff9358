"""Scans of files that are not in the page cache, by each value of the `io` setting."""

from collections.abc import Iterator

from perf.harness.case import WORKLOADS, Case, Options
from perf.suites.tpch import tpch_tables

QUERIES = {
    "one_column": "SELECT sum(l_quantity) FROM lineitem",
    "four_columns": (WORKLOADS / "tpch" / "q06.sql").read_text(),
    "long_strings": "SELECT count_if(l_comment > 'm') FROM lineitem",
}


def cases(options: Options) -> Iterator[Case]:
    tables = {"lineitem": tpch_tables(options, "snappy")["lineitem"]}
    variants = {f"io={method}": {"io": method} for method in ("uring", "pread")}
    for name, sql in QUERIES.items():
        yield Case(name, sql, tables, peers=("duckdb",), variants=variants, cold=True, target=1)
