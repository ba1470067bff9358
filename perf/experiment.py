"""Is it faster to store a CTE first? Time every way to write three reports on one, under every way to plan them."""

import argparse
import itertools
import tempfile
from collections.abc import Mapping
from pathlib import Path

from perf.bench import add_data_arguments
from perf.harness import report
from perf.harness.case import Options
from perf.harness.measure import measure, require_same
from perf.suites.sales import sales_tables, workload

SWITCHED = {"on": "true", "off": "false"}


def scripts_for(kind: str) -> dict[str, str]:
    """The forms of one kind of report. The filtered kind is the sums, of positive revenue only."""
    source = "sums" if kind == "filter" else kind
    stored = workload(f"{source}_table")
    forms = {
        "CTE": workload(f"{source}_cte"),
        "UNION ALL": workload(f"{source}_union"),
        "view": stored.replace("TEMP TABLE", "TEMP VIEW"),
        "temp table": stored,
        "managed table": stored.replace("TEMP TABLE", "TABLE"),
    }
    condition = " WHERE revenue > 0" if kind == "filter" else ""
    return {form: text.replace("FROM base GROUP", f"FROM base{condition} GROUP") for form, text in forms.items()}


def compare_forms(tables: Mapping[str, Path], warehouse: str, kind: str, runs: int) -> dict[str, list[float]]:
    scripts = scripts_for(kind)
    expected = {form: measure(text, tables, {"warehouse": warehouse}, 1) for form, text in scripts.items()}
    print(report.table_header([f"{kind}: engine, fusion, sharing", *scripts]))
    times = {}
    for engine, fusion, sharing in itertools.product(("vectorized", "row"), SWITCHED, SWITCHED):
        settings = {"warehouse": warehouse, "engine": engine}
        settings |= dict.fromkeys(("fuse_aggregates", "aggregate_below_join"), SWITCHED[fusion])
        settings |= dict.fromkeys(("share_subplans", "share_scans"), SWITCHED[sharing])
        label = f"{engine}, fusion {fusion}, sharing {sharing}"
        seconds = times[f"{kind}: {label}"] = list[float]()
        for form, text in scripts.items():
            measured = measure(text, tables, settings, runs if engine == "vectorized" else 1)
            require_same(f"{form} with {label}", measured, expected["UNION ALL" if form == "UNION ALL" else "CTE"])
            seconds.append(measured.seconds)
        print(report.table_row([label, *map(report.spell_seconds, seconds)]), flush=True)
    return times


def compare_bytes_written(tables: Mapping[str, Path], warehouse: str) -> None:
    print(report.table_header(["Sales stored in a managed table", "Time", "Bytes written"]))
    for label, columns, since in (
        ("all columns of 12 months", "*", "2026-01-01"),
        ("3 columns of 1 month", "customer_id, product_id, amount", "2026-12-01"),
    ):
        script = f"CREATE OR REPLACE TABLE kept AS SELECT {columns} FROM sales WHERE order_date >= DATE'{since}'"
        measured = measure(script, tables, {"warehouse": warehouse}, 1)
        print(report.table_row([label, report.spell_seconds(measured.seconds), f"{measured.written_bytes:,}"]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_data_arguments(parser)
    parser.add_argument("--runs", type=int, default=3, help="of the vectorized engine; the row engine runs once")
    parser.add_argument("--chart", type=Path, default="build/experiment.svg")
    arguments = parser.parse_args()
    tables = sales_tables(Options(arguments.data, arguments.size))
    times: dict[str, list[float]] = {}
    with tempfile.TemporaryDirectory(dir=arguments.data) as warehouse:
        for kind in ("sums", "values", "filter"):
            times |= compare_forms(tables, warehouse, kind, arguments.runs)
        compare_bytes_written(tables, warehouse)
    report.draw_strips(arguments.chart, times, "seconds", series=list(scripts_for("sums")))
    print(f"\nThe chart is in {arguments.chart}.")


if __name__ == "__main__":
    main()
