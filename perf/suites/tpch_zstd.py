"""TPC-H on Zstandard Parquet."""

from collections.abc import Iterator

from perf.harness.case import Case, Options
from perf.suites import tpch


def cases(options: Options) -> Iterator[Case]:
    return tpch.cases(options, "zstd")
