"""Seeded random queries, with subqueries correlated at any depth, on both engines against DuckDB."""

import itertools
import random

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from shell import ENGINES, results, sample

COLUMNS = ["a", "b", "c"]
QUERIES_PER_SEED = 20


class Generator:
    """Every relation has the integer columns a, b and c. `scope` lists the columns that an expression may read."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.aliases = (f"r{index}" for index in itertools.count())

    def pick(self, *choices):
        return self.random.choice(choices)

    def value(self, scope, depth=0):
        column = self.random.choice(scope)
        return self.pick(
            *[lambda: column] * 5,
            lambda: f"({column} {self.pick('+', '-')} {self.pick(1, *scope)})",
            lambda: f"coalesce({column}, {self.pick(0, *scope)})",
            lambda: f"CASE WHEN {self.condition(scope, scope, depth)} THEN {column} ELSE {self.pick(2, 'NULL')} END",
            lambda: self.scalar_subquery(scope, depth) if depth > 0 else column,
        )()

    def condition(self, own, scope, depth):
        left = self.random.choice(own)
        plain = [
            *[lambda: f"{left} = {self.random.choice(scope)}"] * 3,
            lambda: f"{left} {self.pick('<', '>=', '<>', 'IS NOT DISTINCT FROM')} {self.value(scope)}",
            lambda: f"{left} {self.pick('IS NULL', 'IS NOT NULL', 'IN (1, 2)', 'NOT IN (0, 3)', 'BETWEEN 1 AND 3')}",
            lambda: f"({self.condition(own, scope, 0)}) {self.pick('AND', 'OR')} ({self.condition(own, scope, depth)})",
        ]
        nested = [
            lambda: f"{self.pick('', 'NOT ')}EXISTS ({self.query(scope, depth - 1)})",
            lambda: f"{left} {self.pick('', 'NOT ')}IN (SELECT a FROM ({self.query(scope, depth - 1)}))",
            lambda: f"{left} {self.pick('=', '<')} {self.scalar_subquery(scope, depth)}",
        ]
        return self.random.choice(plain + (2 * nested if depth > 0 else []))()

    def aggregate(self, own):
        value = self.value(own)
        return self.pick("count(*)", f"count({value})", f"count(DISTINCT {value})", f"sum({value})", f"max({value})")

    def scalar_subquery(self, outer, depth):
        source, own = self.filtered_source(outer, depth - 1)
        if self.random.random() < 0.25:
            return f"(SELECT {own[0]} FROM {source} ORDER BY {own[0]} DESC NULLS LAST LIMIT 1)"
        having = self.pick("", "", " HAVING count(*) < 3")
        return f"(SELECT {self.aggregate(own)}{self.pick('', ' + 1')} FROM {source}{having})"

    def table(self, outer, depth):
        alias = next(self.aliases)
        derived = depth > 0 and self.random.random() < 0.5
        source = f"({self.query(outer, depth - 1)})" if derived else self.pick("t", "t", "u", "u", "v", "w")
        return f"{source} {alias}", [f"{alias}.{column}" for column in COLUMNS]

    def source(self, outer, depth):
        left, own = self.table(outer, depth)
        kind = self.pick(*[None] * 6, "INNER", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI", "LATERAL")
        if kind == "LATERAL":
            right, more = self.table(outer + own, depth)
            return f"{left} CROSS JOIN {'LATERAL ' if right[0] == '(' else ''}{right}", own + more
        if kind:
            right, more = self.table(outer if kind == "INNER" else [], depth)
            left, own = (left, own) if kind in ("INNER", "LEFT") else self.table([], depth)
            joined = f"{left} {kind} JOIN {right} ON {self.condition(more, own, 0)}"
            return joined, own if kind in ("SEMI", "ANTI") else own + more
        return left, own

    def filtered_source(self, outer, depth):
        source, own = self.source(outer, depth)
        if self.random.random() < 0.2:
            return source, own
        return f"{source} WHERE {self.condition(own, outer or own, depth)}", own

    def query(self, outer, depth):
        kind = self.pick(*["plain"] * 4, "distinct", "grouped", "grouped", "rollup", "total", "window", "limit", "set")
        if kind == "set":
            operator = self.pick("UNION", "INTERSECT", "EXCEPT") + self.pick("", " ALL")
            return f"({self.query(outer, depth - 1)}) {operator} ({self.query(outer, depth - 1)})"
        source, own = self.filtered_source(outer, depth)
        first, second = self.random.sample(own, 2)
        items, tail = [first, second, self.value(own + outer, depth)], ""
        if kind == "grouped":
            items[2], tail = self.aggregate(own), f" GROUP BY {first}, {second}"
        elif kind == "rollup":
            items[2], tail = self.aggregate(own), f" GROUP BY ROLLUP ({first}, {second}) HAVING count(*) > 0"
        elif kind == "total":
            items = [self.aggregate(own) for _ in COLUMNS]
        elif kind == "window":
            function = self.pick("rank()", "count(*)", f"sum({own[2]})")
            items[2] = f"{function} OVER (PARTITION BY {first} ORDER BY {second} NULLS FIRST)"
        elif kind == "limit":
            tail = f" ORDER BY 1 NULLS LAST, 2 DESC NULLS LAST, 3 NULLS LAST LIMIT 2 OFFSET {self.pick(0, 1)}"
        named = ", ".join(f"{item} AS {name}" for item, name in zip(items, COLUMNS, strict=True))
        return f"SELECT {'DISTINCT ' if kind == 'distinct' else ''}{named} FROM {source}{tail}"


def make_tables(folder, seed):
    chooser = random.Random(seed)
    tables = {}
    for name, count in {"t": 12, "u": 7, "v": 2, "w": chooser.choice([0, 5])}.items():
        columns = {column: [chooser.choice([None, 0, 1, 1, 2, 3, 4]) for _ in range(count)] for column in COLUMNS}
        tables[name] = folder / f"{name}.parquet"
        pq.write_table(pa.table(columns, pa.schema([(column, pa.int64()) for column in COLUMNS])), tables[name])
    return tables


def duckdb_rows(query, tables):
    """None where DuckDB trips over itself, which also ends its connection."""
    with duckdb.connect(config={"threads": 1}) as oracle:
        for name, path in tables.items():
            oracle.read_parquet(str(path)).create(name)
        try:
            return [list(row) for row in oracle.execute(query).fetchall()]
        except duckdb.InternalException:
            return None


@pytest.mark.parametrize("seed", range(sample(200, 8)))
def test_engines_agree_with_duckdb(seed, tmp_path):
    tables = make_tables(tmp_path, seed)
    generator = Generator(seed)
    queries = [generator.query([], 2) for _ in range(QUERIES_PER_SEED)]
    answers = [results(";\n".join(queries), tables, engine=engine) for engine in ENGINES]
    for query, vectorized, row in zip(queries, *answers, strict=True):
        found = sorted(vectorized["rows"], key=repr)
        assert found == sorted(row["rows"], key=repr), query
        expected = duckdb_rows(query, tables)
        assert expected is None or found == sorted(expected, key=repr), query
