"""Run the main job on both engines, and show what planning its CTE well is worth."""

import argparse

import pyarrow as pa

from perf.bench import add_data_arguments
from perf.harness import report
from perf.harness.case import Options
from perf.harness.measure import measure, require_same
from perf.suites.sales import sales_tables, workload

UNSHARED = {"share_subplans": "false", "share_scans": "false"}
FORMS = [
    ("three statements that repeat the CTE", "cte", {}),
    ("one UNION ALL", "union", {}),
    ("a temporary table first", "table", {}),
    ("the CTE computed for each reader", "cte", UNSHARED),
]


def show(result: pa.Table) -> None:
    print(report.table_header(result.column_names))
    for row in result.sort_by(result.column_names[0]).slice(0, 3).to_pylist():
        print(report.table_row([str(value) for value in row.values()]))
    print(f"({result.num_rows:,} rows)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_data_arguments(parser)
    arguments = parser.parse_args()
    print("Making the sales data, unless it is there...", flush=True)
    tables = sales_tables(Options(arguments.data, arguments.size))

    vectorized = measure(workload("values_cte"), tables, {}, runs=3)
    for result in vectorized.results:
        show(result)
    print(f"\nVectorized engine: {report.spell_seconds(vectorized.seconds)}", flush=True)
    by_row = measure(workload("values_cte"), tables, {"engine": "row"}, runs=1)
    require_same("The row engine", by_row, vectorized)
    print(f"Row engine:        {report.spell_seconds(by_row.seconds)}, with the same answers")
    print(f"Ratio:             {by_row.seconds / vectorized.seconds:.1f}x")

    print(report.table_header(["Three reports on one CTE, as", "Sums of its sums", "Its values", "Rows read"]))
    for label, form, settings in FORMS:
        sums, values = (measure(workload(f"{kind}_{form}"), tables, settings, runs=3) for kind in ("sums", "values"))
        times = [report.spell_seconds(measured.seconds) for measured in (sums, values)]
        print(report.table_row([label, *times, f"{values.read_rows:,}"]), flush=True)


if __name__ == "__main__":
    main()
