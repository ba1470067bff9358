"""The sales workload gets the same work done however it is written."""

import re
import subprocess
import sys

import oracle
import pytest
from shell import ROOT, explain, results, rows

WORKLOADS = ROOT / "perf/workloads"
ROWS_IN_RANGE = 200_000


def query(name):
    return (WORKLOADS / "sales" / f"{name}.sql").read_text()


def make_sales(folder, *options):
    subprocess.run([sys.executable, WORKLOADS / "make_sales.py", folder, "--scale", "0.0002", *options], check=True)
    return {name: folder / name for name in ("sales", "products", "customers")}


@pytest.fixture(scope="module")
def sales(tmp_path_factory):
    return make_sales(tmp_path_factory.mktemp("sales"))


@pytest.fixture(scope="module")
def refunds(tmp_path_factory):
    return make_sales(tmp_path_factory.mktemp("refunds"), "--refunds", "--sparse-keys")


def grouping_keys(plan):
    """The names of each aggregate's keys, from the top."""
    return [keys.split(", ") for keys in re.findall(r"HashAggregate keys=\[(.*?)\]", plan)]


def scans_of_sales(name, tables, **settings):
    script = query(name) + "SELECT SUM(read_rows) FROM system.query.history"
    return rows(script, tables, **settings)[0][0] // ROWS_IN_RANGE


@pytest.mark.parametrize("data", ["sales", "refunds"])
@pytest.mark.parametrize("name", ["one_sum", "one_sum_filtered", "sums_cte", "sums_union", "sums_table"])
def test_answers(name, data, request):
    tables = request.getfixturevalue(data)
    duck = oracle.connect({table: path / "*.parquet" for table, path in tables.items()})
    expected = [duck.execute(statement).fetchall() for statement in query(name).split(";")[:-1]]
    answers = results(query(name), tables)
    for answer, wanted in zip(answers, expected[-len(answers) :], strict=True):
        oracle.assert_same_rows(answer["rows"], wanted, name)


@pytest.mark.parametrize("name", ["one_sum", "one_sum_filtered"])
def test_one_sum_is_one_aggregate_and_no_join(name, sales):
    plan = explain(query(name), sales, "ANALYZE")
    assert grouping_keys(plan) == [["customer_id"]]
    assert "Join" not in plan


def test_refunds_block_fusion(refunds):
    notes = explain(query("one_sum_filtered"), refunds, "EXTENDED")
    assert "fuse_aggregates refused: the filter on revenue needs each group" in notes
    assert max(map(len, grouping_keys(explain(query("one_sum_filtered"), refunds, "ANALYZE")))) == 2


@pytest.mark.parametrize("name", ["sums_cte", "sums_union", "values_cte", "values_union"])
def test_sales_are_read_once(name, sales):
    assert scans_of_sales(name, sales) == 1
    assert scans_of_sales(name, sales, share_subplans=False, share_scans=False) == 3


def test_the_row_engine_keeps_the_four_key_aggregate(sales):
    keys = grouping_keys(explain(query("one_sum"), sales, engine="row"))
    assert keys == [["customer_id"], ["customer_id", "product_id", "category", "region"]]
