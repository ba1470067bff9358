"""The workloads that must give the same answers on a cluster as on one machine."""

import subprocess
import sys
from pathlib import Path

from shell import ROOT

WORKLOADS = ROOT / "perf" / "workloads"
# Small tables would otherwise need few stages, and no broadcast.
ALL_STAGES = {"repeat_small_inputs": False, "gather_early": False}
SALES = ["one_sum", "one_sum_filtered", "sums_union", "values_union"]
QUERIES = {
    **{name: (WORKLOADS / "sales" / f"{name}.sql").read_text() for name in SALES},
    **{path.stem: path.read_text().replace("orders", "placed") for path in sorted(WORKLOADS.glob("partitioned/*.sql"))},
    **{path.stem: path.read_text() for path in sorted(WORKLOADS.glob("tpch/q*.sql"))},
}
# The planner expects far more rows of `fact` than there are. Most have one of two keys.
SKEWED = """WITH fact AS (SELECT a.id, CASE WHEN a.id % 5 = 0 THEN a.id WHEN a.id % 5 > 2 THEN 7 END + b.id k
                          FROM range(40000) a, (SELECT id FROM range(30000) WHERE sqrt(id) < 1) b),
                 dim AS (SELECT nullif(id div 2, 0) k, id v FROM range(20000))"""


def make_tables(folder):
    subprocess.run([sys.executable, WORKLOADS / "make_sales.py", folder, "--scale", "0.00005"], check=True)
    subprocess.run(
        [sys.executable, WORKLOADS / "make_partitioned.py", folder, "--rows", "20000", "--days", "20"], check=True
    )
    (folder / "orders").rename(folder / "placed")
    generator = Path(sys.executable).with_name("tpchgen-cli")
    subprocess.run([generator, "parquet", "-s", "0.02", "--row-group-bytes", "500000", "-o", folder], check=True)
    return {path.stem: path for path in folder.iterdir()}


def spelled_rows(table):
    def spell(value):
        return f"{value + 0.0:.9g}" if isinstance(value, float) else repr(value)

    def values(column):
        try:
            return column.to_pylist()
        except (OverflowError, ValueError):  # times that Python's own types cannot hold
            return [str(column[row : row + 1]) for row in range(len(column))]

    return sorted(zip(*(map(spell, values(column.combine_chunks())) for column in table.columns), strict=True))


def assert_same_table(actual, expected, context):
    assert spelled_rows(actual) == spelled_rows(expected), context
