"""Soliton under Spark beside Spark's own SQL, on clusters that are set up alike."""

from collections.abc import Iterator
from dataclasses import replace

from perf.harness.case import Case, Options
from perf.suites import partitioned, sales, tpch

TPCH_SCALE = 3


def cases(options: Options) -> Iterator[Case]:
    tables = sales.sales_tables(options)
    for name in ("one_sum", "sums_union", "values_union"):
        yield replace(sales.workload_case(name, tables, 10), peer_sql=None, peers=None, on_cluster=True)
    for case in partitioned.cases(options):
        yield replace(case, variants={}, target=4, on_cluster=True)
    for case in tpch.cases(replace(options, size=options.size * TPCH_SCALE / 10)):
        yield replace(case, on_cluster=True)
