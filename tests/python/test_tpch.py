"""The 22 TPC-H queries give DuckDB's answers, on Parquet from tpchgen-cli."""

import subprocess
import sys
from pathlib import Path

import oracle
import pytest
from shell import ENGINES, ROOT, explain, rows, sample

QUERIES = {path.stem: path.read_text() for path in sorted((ROOT / "perf/workloads/tpch").glob("q*.sql"))}


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tpch")
    generator = Path(sys.executable).with_name("tpchgen-cli")
    subprocess.run([generator, "parquet", "-s", sample("1", "0.03"), "--output-dir", folder], check=True)
    return {path.stem: path for path in folder.glob("*.parquet")}


@pytest.fixture(scope="module")
def duck(tables):
    return oracle.connect(tables)


def test_all_queries_are_there():
    assert len(QUERIES) == 22


@pytest.mark.parametrize("name", QUERIES)
def test_answers(name, tables, duck):
    expected = duck.execute(QUERIES[name]).fetchall()
    for engine in ENGINES:
        # Query 11 leaves the order of equal values open.
        oracle.assert_same_rows(rows(QUERIES[name], tables, engine=engine), expected, engine, ordered=name != "q11")


@pytest.mark.parametrize("name", QUERIES)
def test_no_join_is_a_cross_product(name, tables):
    plan = explain(QUERIES[name], tables)
    has_scalar_subquery = name in ("q11", "q22")
    assert plan.count("NestedLoopJoin") == has_scalar_subquery, plan
