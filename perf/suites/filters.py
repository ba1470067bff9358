"""Filters over Arrow data in memory, by type and by the share of rows that pass."""

from collections.abc import Iterator

from perf.harness.case import Case, Options
from perf.suites.functions import table

ROWS = 4_000_000

CONDITIONS = {
    "int, 1%": "small < 10",
    "int, 50%": "small < 500",
    "int, 99%": "small < 990",
    "bigint range": "big BETWEEN 200000000 AND 400000000",
    "double": "ratio > 7000.5",
    "decimal": "price < 25000",
    "date range": "born >= DATE '1994-01-01' AND born < DATE '1995-01-01'",
    "with NULLs": "gappy > 700",
    "two columns": "gappy < small",
    "conjunction": "ratio > 100 AND big > 100000000 AND small < 50",
    "disjunction": "small < 100 OR big < 100000000 OR ratio < 1000",
    "short list": "small IN (3, 141, 592, 653)",
    "long list": f"big IN ({', '.join(str(number**3) for number in range(1000))})",
    "arithmetic": "big % 7 = 3",
    "string equality": "code = 'c4ca'",
    "string order": "code < '4'",
    "substring": "note LIKE '%pending%'",
}


def cases(options: Options) -> Iterator[Case]:
    tables = table(options, int(ROWS * options.size))
    for name, condition in CONDITIONS.items():
        sql = f"SELECT count(*) AS n, sum(big) AS total FROM t WHERE {condition}"
        yield Case(name, sql, tables, peers=("duckdb", "polars"), in_memory=True)
