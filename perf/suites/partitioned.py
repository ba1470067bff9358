"""Joins of two tables that are partitioned alike."""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from perf.harness.case import WORKLOADS, Case, Options, tables_in


def partitioned_tables(options: Options, *flags: str) -> dict[str, Path]:
    rows = str(round(50_000_000 * options.size))
    command = [sys.executable, str(WORKLOADS / "make_partitioned.py"), "--rows", rows, *flags]
    name = "-".join(["partitioned", rows, *(flag.lstrip("-") for flag in flags)])
    return tables_in(options.dataset(name, lambda folder: subprocess.run([*command, folder], check=True)))


def cases(options: Options) -> Iterator[Case]:
    for suffix, flags, target in (("", [], 3), (", skewed", ["--skew"], 2)):
        tables = partitioned_tables(options, *flags)
        for name in ("inner", "left"):
            sql = (WORKLOADS / "partitioned" / f"{name}.sql").read_text()
            variants = {"partition_join=false": {"partition_join": "false"}}
            yield Case(name + suffix, sql, tables, variants=variants, target=target)
