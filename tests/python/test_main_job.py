"""The sales workload, in every form and on both engines, against DuckDB."""

import subprocess
import sys
from decimal import ROUND_HALF_UP, Decimal

import duckdb
import pytest
from shell import EMULATOR, ENGINES, ROOT, results, sample

WORKLOADS = ROOT / "perf" / "workloads"
LAYOUTS = [[], ["--sparse-keys", "--codec", "snappy"], ["--refunds", "--codec", "none"]]
SCRIPTS = sorted(path.stem for path in (WORKLOADS / "sales").glob("*.sql"))
# Each group has fewer rows than approx_percentile's accuracy, so it must be exact.
SCALE = "0.00005"


@pytest.fixture(scope="module", params=LAYOUTS, ids=lambda flags: flags[0] if flags else "plain")
def sales(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sales")
    subprocess.run([sys.executable, WORKLOADS / "make_sales.py", folder, "--scale", SCALE, *request.param], check=True)
    return {path.name: path for path in folder.iterdir()}


def duckdb_results(script, tables):
    connection = duckdb.connect()
    for name, path in tables.items():
        connection.read_parquet(f"{path}/*.parquet").create_view(name)
    for statement in script.replace("approx_percentile", "quantile_disc").split(";\n")[:-1]:
        rows = connection.execute(statement).fetchall()
        if "CREATE" not in statement:
            yield rows


def comparable(rows, types):
    """Sorted rows, with decimals and doubles as whole numbers of millionths."""

    def value(cell, kind):
        if cell is None or not kind.startswith(("decimal", "double")):
            return str(cell)
        return str((Decimal(f"{Decimal(cell):.9f}") * 10**6).to_integral_value(ROUND_HALF_UP).quantize(1))

    return sorted([value(cell, kind) for cell, kind in zip(row, types, strict=True)] for row in rows)


@pytest.mark.parametrize("engine", ["vectorized"] if EMULATOR else ENGINES)
@pytest.mark.parametrize("name", sample(SCRIPTS, ["one_sum_filtered", "sums_union", "values_cte", "values_table"]))
def test_answers_are_duckdbs(sales, name, engine):
    script = (WORKLOADS / "sales" / f"{name}.sql").read_text()
    for result, expected in zip(results(script, sales, engine=engine), duckdb_results(script, sales), strict=True):
        types = [column["type"] for column in result["columns"]]
        assert expected
        assert comparable(result["rows"], types) == comparable(expected, types)
