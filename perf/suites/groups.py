"""Group-by sweeps in the manner of the public db-benchmark, on 10 million rows: `--size 10` gives 100 million."""

import subprocess
import sys
from collections.abc import Iterator
from dataclasses import replace

from perf.harness.case import WORKLOADS, Case, Options, tables_in

SUM = ["sum(v1)"]

GROUPINGS = {
    "no keys": ("", ["sum(v1)", "avg(v3)", "max(v3)", "count(v2)"]),
    "4 groups": ("tiny", ["sum(v1)", "sum(v3)", "avg(v2)", "count(*)"]),
    "few integers": ("few", ["avg(v1)", "avg(v2)", "avg(v3)"]),
    "few strings": ("few_text", SUM),
    "two few strings": ("few_text, few_text2", SUM),
    "medium integers": ("medium", ["sum(v1)", "sum(v2)", "sum(v3)"]),
    "medium integers with NULLs": ("medium_nulls", ["sum(v2)", "count(*)"]),
    "medium sparse integers": ("medium_sparse", SUM),
    "medium strings": ("medium_text", ["sum(v1)", "avg(v3)"]),
    "medium strings, extremes": ("medium_text", ["max(v1)", "min(v2)"]),
    "many integers": ("many", SUM),
    "many sparse integers": ("many_sparse", ["sum(v1)", "count(*)"]),
    "many strings": ("many_text", SUM),
    "skewed": ("skewed", ["sum(v1)", "count(*)"]),
    "sorted": ("sorted", ["sum(v1)", "max(v3)"]),
    "two integers": ("medium, few", SUM),
    "six keys": ("few_text, few_text2, medium_text, few, few2, medium", ["sum(v3)", "count(*)"]),
    "no calls": ("medium_sparse, tiny", []),
    "median and deviation": ("few, few2", ["median(v3)", "stddev(v3)"]),
    "correlation": ("few_text, few", ["corr(v1, v2)"]),
    "least string": ("medium", ["min(many_text)"]),
    "two sparse integers": ("medium_sparse + 1, few", SUM),
    "count distinct": ("", ["count(DISTINCT many_sparse)"]),
    "count distinct strings": ("", ["count(DISTINCT many_text)"]),
    "count distinct by group": ("few", ["count(DISTINCT medium)", "sum(v1)"]),
    "two counts distinct": ("few_text", ["count(DISTINCT medium_sparse)", "count(DISTINCT few2)"]),
}


# For each family of functions: the keys, Spark's call, and DuckDB's.
FUNCTIONS = {
    "max_by": ("medium", "max_by(v1, many_sparse)", "arg_max(v1, many_sparse)"),
    "any_value": ("medium", "any_value(medium)", "any_value(medium)"),
    "bits": ("medium", "bit_xor(many)", "bit_xor(many)"),
    "count_if": ("medium", "count_if(v3 > 50)", "count_if(v3 > 50)"),
    "collect_list": ("medium", "size(collect_list(many))", "len(list(many))"),
    "collect_set": ("medium", "size(collect_set(few))", "len(list(DISTINCT few))"),
    "collect_set, few groups": ("few", "size(collect_set(medium))", "len(list(DISTINCT medium))"),
    "mode": ("tiny", "mode(skewed)", "mode(skewed)"),
    "mode, few values": ("few", "mode(least(few2, 50))", "mode(least(few2, 50))"),
    "listagg": ("medium", "length(listagg(few_text, ','))", "length(string_agg(few_text, ','))"),
    "percentiles": ("tiny", "percentile(v3, 0.9)", "quantile_cont(v3, 0.9)"),
    "approx_percentile": ("few", "approx_percentile(v3, 0.5)", "approx_quantile(v3, 0.5)"),
    "approx_count_distinct": ("few", "approx_count_distinct(many) * 1e0", "approx_count_distinct(many) * 1e0"),
}
APPROXIMATE_TOLERANCE = 0.5
"""DuckDB's estimates of cardinality are that rough. The tests hold Soliton's to Spark's."""


def named(items: list[str], prefix: str = "c") -> str:
    return ", ".join(f"{item} AS {prefix}{index}" for index, item in enumerate(items))


def query(keys: str, calls: list[str]) -> str:
    """The groups, reduced to one row that depends on every column and that no rewrite gets without them."""
    if not keys:
        return f"SELECT {named(calls)} FROM events"
    columns = [*keys.split(", "), *calls]
    checks = ["count(*)", *(f"max(c{index})" for index in range(len(columns)))]
    # chDB would take an outer alias for the inner column of the same name.
    return f"SELECT {named(checks, 'r')} FROM (SELECT {named(columns)} FROM events GROUP BY {keys}) AS g"


def cases(options: Options) -> Iterator[Case]:
    rows = str(int(10_000_000 * options.size))
    command = [sys.executable, str(WORKLOADS / "make_groups.py"), "--rows", rows]
    tables = tables_in(options.dataset(f"groups-{rows}", lambda folder: subprocess.run([*command, folder], check=True)))
    for name, (keys, calls) in GROUPINGS.items():
        yield Case(name, query(keys, calls), tables)
    for name, (keys, ours, theirs) in FUNCTIONS.items():
        case = Case(name, query(keys, [ours]), tables, query(keys, [theirs]), ("duckdb",), target=1)
        yield replace(case, tolerance=APPROXIMATE_TOLERANCE) if name.startswith("approx") else case
