"""The main job: a join and a large aggregate, and reports that read it."""

import subprocess
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from perf.harness.case import WORKLOADS, Case, Options, tables_in

PERCENTILE_TOLERANCE = 0.02
"""DuckDB's t-digest states no bound on its error. The tests check Soliton's percentiles against exact ranks."""


def sales_tables(options: Options, *flags: str) -> dict[str, Path]:
    scale = f"{0.1 * options.size:g}"
    command = [sys.executable, str(WORKLOADS / "make_sales.py"), "--scale", scale, *flags]
    name = "-".join(["sales", scale, *(flag.lstrip("-") for flag in flags)])
    return tables_in(options.dataset(name, lambda folder: subprocess.run([*command, folder], check=True)))


def workload(name: str) -> str:
    return (WORKLOADS / "sales" / f"{name}.sql").read_text()


def workload_case(name: str, tables: dict[str, Path], target: float) -> Case:
    sql = workload(name)
    case = Case(name, sql, tables, sql.replace("approx_percentile", "approx_quantile"), ("duckdb",), target=target)
    return replace(case, tolerance=PERCENTILE_TOLERANCE) if "approx_percentile" in sql else case


def cases(options: Options) -> Iterator[Case]:
    tables = sales_tables(options)
    base = workload("one_sum").rsplit("SELECT", 1)[0] + "SELECT COUNT(*), SUM(revenue), MAX(revenue) FROM base"
    plain_sum = "SELECT customer_id, SUM(amount) FROM sales WHERE order_date >= DATE '2026-01-01' GROUP BY customer_id"
    yield Case("base", base, tables, peers=("duckdb",), target=8)
    yield Case("plain_sum", plain_sum, tables)
    for name in ("one_sum", "one_sum_filtered"):
        yield Case(f"{name}, against the plain sum", workload(name), tables, plain_sum)
    yield workload_case("sums_union", tables, 20)
    yield workload_case("values_union", tables, 8)
    yield replace(workload_case("one_sum_filtered", sales_tables(options, "--refunds"), 8), name="refunds")
    sparse = sales_tables(options, "--sparse-keys", "--codec", "snappy")
    yield Case("base, sparse keys", base, sparse, peers=("duckdb",), target=4)
