"""The 22 TPC-H queries give DuckDB's answers, on Parquet from tpchgen-cli."""

import re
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
def test_no_large_join_lacks_keys(name, tables):
    plan = explain(QUERIES[name], tables)
    assert all(
        int(estimate) < sample(50_000, 1500) for estimate in re.findall(r"NestedLoopJoin.* ~(\d+) rows", plan)
    ), plan
