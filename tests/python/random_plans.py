"""A seeded generator of stacked aggregates, joins and shared CTEs, in the SQL that Spark and DuckDB have in common."""

import random
from dataclasses import dataclass, replace
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq

FACT_ROWS = 10_500  # enough for the planner to read the dimensions early


def write_tables(folder, seed):
    """A fact table, and dimensions whose keys are dense, have gaps, repeat, hold NULLs, or are not there at all."""
    rng = random.Random(seed)

    def column(count, low, high, nulls=0.0):
        return [None if rng.random() < nulls else rng.randint(low, high) for _ in range(count)]

    def dimension(keys):
        labels = [None if n is None else f"s{n}" for n in column(len(keys), 0, 3, 0.15)]
        return {
            "k": pa.array(keys, pa.int32()),
            "g": pa.array(column(len(keys), 0, 4, 0.1), pa.int32()),
            "s": pa.array(labels, pa.string()),
        }

    contents = {
        "fact": {
            "a": pa.array(column(FACT_ROWS, 1, 12), pa.int32()),
            "b": pa.array(column(FACT_ROWS, 0, 14, 0.05), pa.int32()),
            "v": pa.array(column(FACT_ROWS, -20, 20, 0.3), pa.int64()),
            "m": pa.array([Decimal(n) / 100 for n in column(FACT_ROWS, 1, 900)], pa.decimal128(10, 2)),
        },
        "dense": dimension(rng.sample(range(1, 13), 12)),
        "gaps": dimension([*rng.sample(range(16), 9), None]),
        "twice": dimension(column(14, 0, 9, 0.15)),
        "nothing": dimension([]),
    }
    for name, columns in contents.items():
        pq.write_table(pa.table(columns), folder / f"{name}.parquet", row_group_size=4000)
    return {name: folder / f"{name}.parquet" for name in contents}


def stored_otherwise(tables, folder, layout):
    """The same rows in another layout: the tables to register, and the statements that give them their old names."""
    stored, statements = {}, ""
    for name, path in tables.items():
        rows = pq.read_table(path)
        first = rows.column_names[0]
        stored[f"{name}_stored"] = target = folder / layout / name
        target.parent.mkdir(exist_ok=True)
        columns = rows.column_names
        if layout == "struct":
            rows = pa.table({"fields": rows.add_column(0, "unused", rows[first]).to_struct_array()})
            columns = [f"fields.{column}" for column in columns]
        if layout == "partitioned" and rows.num_rows:
            pq.write_to_dataset(rows, target, partition_cols=[first])
        else:
            pq.write_table(rows, target, row_group_size=4000)
        kind = "TABLE" if layout == "memory" else "VIEW"
        statements += f"CREATE TEMP {kind} {name} AS SELECT {', '.join(columns)} FROM {name}_stored;\n"
    return stored, statements


@dataclass
class Relation:
    """What can stand in FROM. Keys have few values; `size` is an upper guess that keeps joins from exploding."""

    sql: str
    keys: list
    numbers: list
    texts: list
    size: int

    def columns(self):
        return self.keys + self.numbers + self.texts

    def qualified(self, alias):
        lists = ([f"{alias}.{name}" for name in names] for names in (self.keys, self.numbers, self.texts))
        return Relation(f"{self.sql} {alias}", *lists, self.size)


FACT = Relation("fact", ["a", "b"], ["v", "m"], [], FACT_ROWS)
RANGE = Relation("(SELECT id, id % 3 AS g FROM range(2, 11) r(id))", ["id", "g"], [], [], 9)
DIMENSIONS = [Relation(name, ["k", "g"], [], ["s"], 14) for name in ("dense", "gaps", "twice", "nothing")]


class Generator:
    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.names = 0
        self.ctes = []

    def name(self, prefix):
        self.names += 1
        return f"{prefix}{self.names}"

    def chance(self, probability):
        return self.rng.random() < probability

    def some(self, items, least, most):
        return self.rng.sample(items, min(len(items), self.rng.randint(least, most)))

    def dimension(self):
        return self.rng.choices([*DIMENSIONS, RANGE], weights=[6, 4, 4, 1, 1])[0].qualified(self.name("t"))

    def subquery_condition(self, key):
        other = self.dimension()
        match = f"{other.keys[0]} = {key}"
        return self.rng.choice(
            [
                f"{key} IN (SELECT {other.keys[0]} FROM {other.sql} WHERE {self.condition(other, 0)})",
                f"{key} NOT IN (SELECT {other.keys[0]} FROM {other.sql} WHERE {self.condition(other, 0)})",
                f"EXISTS (SELECT 1 FROM {other.sql} WHERE {match})",
                f"NOT EXISTS (SELECT 1 FROM {other.sql} WHERE {match} AND {self.condition(other, 0)})",
                f"{key} > (SELECT {self.rng.choice(['MAX', 'COUNT'])}({other.keys[1]}) FROM {other.sql} WHERE {match})",
                f"{key} = (SELECT DISTINCT {other.keys[0]} FROM {other.sql} WHERE {other.keys[0]} + 0 = 3)",
                f"{key} >= (SELECT MIN({other.keys[1]}) FROM {other.sql})",
            ]
        )

    def condition(self, rows, depth=2, subqueries=False):
        rng = self.rng
        if depth and self.chance(0.35):
            first, second = (self.condition(rows, depth - 1, subqueries) for _ in range(2))
            return rng.choice([f"({first} AND {second})", f"({first} OR {second})", f"NOT ({first} AND {second})"])
        if subqueries and self.chance(0.25):
            return self.subquery_condition(rng.choice(rows.keys))
        column = rng.choice(rows.columns())
        if self.chance(0.15):
            return f"{column} IS {rng.choice(['', 'NOT ', 'NOT '])}NULL"
        if column in rows.texts:
            return f"{column} {rng.choice(['=', '<>', '>'])} 's{rng.randint(0, 2)}'"
        if self.chance(0.15):
            return f"{column} IN ({', '.join(map(str, rng.sample(range(10), 4)))})"
        if self.chance(0.12):
            column = f"{column} * {rng.choice(rows.keys)}"
        other = rng.choice(rows.keys) if self.chance(0.15) else rng.choice(["0", "0", "1", "2", "2.5", "5", "9"])
        return f"{column} {rng.choice(['>', '>', '>=', '<', '<=', '<>', '='])} {other}"

    def source(self, depth):
        if self.ctes and self.chance(0.6):
            return self.rng.choice(self.ctes).qualified(self.name("t"))
        if depth > 0:
            return self.block(depth - 1).qualified(self.name("t"))
        return FACT.qualified(self.name("t")) if self.chance(0.8) else self.dimension()

    def join(self, left, depth):
        right = self.source(depth - 1) if left.size < 300 and self.chance(0.4) else self.dimension()
        size = left.size * max(1, right.size // 10)
        if size > 3 * FACT_ROWS:
            return left
        kinds = ["JOIN"] * 7 + ["LEFT JOIN"] * 3 + ["RIGHT JOIN", "FULL JOIN", "SEMI JOIN", "ANTI JOIN"]
        kind = self.rng.choice(kinds)
        operators = ["="] * 10 + ["IS NOT DISTINCT FROM", "+ 1 ="] + ["<"] * (left.size * right.size < 3000)
        on = f"({self.rng.choice(left.keys)} {self.rng.choice(operators)} {right.keys[0]})"
        both = Relation("", left.keys + right.keys, left.numbers + right.numbers, left.texts + right.texts, size)
        if self.chance(0.15):
            on += f" AND {self.rng.choice(left.keys)} = {right.keys[-1]}"
        if self.chance(0.2):
            on += f" AND {self.condition(both, 1)}"
        return replace(
            left if kind in ("SEMI JOIN", "ANTI JOIN") else both, sql=f"{left.sql} {kind} {right.sql} ON {on}"
        )

    def aggregate_call(self, rows):
        rng = self.rng
        value = rng.choice(rows.numbers if rows.numbers and self.chance(0.8) else rows.keys)
        calls = [f"SUM({value})"] * 6 + [f"MIN({value})", f"MAX({value})", f"COUNT({value})", "COUNT(*)"] * 2
        call = rng.choice(
            [*calls, f"COUNT(DISTINCT {value})", f"SUM(DISTINCT {value})", f"FLOOR(AVG({value}) + 0.013)"]
        )
        return f"{call} FILTER (WHERE {self.condition(rows, 0)})" if self.chance(0.1) and "AVG" not in call else call

    def select(self, keys, numbers, texts, rest, size):
        names = [[self.name("c") for _ in values] for values in (keys, numbers, texts)]
        pairs = zip(keys + numbers + texts, names[0] + names[1] + names[2], strict=True)
        return Relation(f"(SELECT {', '.join(f'{value} AS {name}' for value, name in pairs)} {rest})", *names, size)

    def aggregate(self, rows, rest):
        calls = [self.aggregate_call(rows) for _ in range(self.rng.randint(0, 3))]
        if self.chance(0.12):
            return self.select([f"MAX({rows.keys[0]})"], calls, [], rest, 1)
        keys, texts = self.some(rows.keys, 1, 3), self.some(rows.texts, 0, 1)
        grouping = ", ".join(keys + texts)
        if self.chance(0.1):
            # Spark gives no row for the empty grouping set of an empty input, and DuckDB one.
            grouping = f"{self.rng.choice(['ROLLUP', 'CUBE'])}({grouping}) HAVING COUNT(*) > 0"
        return self.select(keys, calls, texts, f"{rest} GROUP BY {grouping}", min(rows.size, 15 ** len(keys)))

    def computed_key(self, rows):
        key, other = self.rng.choice(rows.keys), self.dimension()
        return self.rng.choice(
            [
                key,
                "3",
                f"COALESCE({key}, 0)",
                f"CAST({key} AS BIGINT)",
                f"CASE WHEN {self.condition(rows, 1, subqueries=True)} THEN {key} ELSE 1 END",
                f"(SELECT COUNT(*) FROM {other.sql} WHERE {other.keys[0]} = {key})",
                f"RANK() OVER (PARTITION BY {key} ORDER BY {rows.keys[-1]})",
                f"MAX({rows.keys[0]}) OVER (PARTITION BY {key})",
            ]
        )

    def projection(self, rows, rest):
        keys = self.some(rows.keys, 1, 3)
        if self.chance(0.6):
            keys.insert(self.rng.randint(0, 1), self.computed_key(rows))
        numbers = [f"{number} + 1" if self.chance(0.15) else number for number in self.some(rows.numbers, 1, 2)]
        return self.select(keys, numbers, self.some(rows.texts, 0, 1), rest, rows.size)

    def union(self, depth):
        branches = [self.block(depth) for _ in range(self.rng.randint(2, 3))]
        selects = [f"SELECT {b.keys[0]} AS k, {(b.numbers or b.keys)[0]} AS n FROM {b.sql} u" for b in branches]
        operator = self.rng.choice([" UNION ALL "] * 4 + [" UNION ", " INTERSECT ", " EXCEPT ALL "])
        return Relation(f"({operator.join(selects)})", ["k"], ["n"], [], sum(b.size for b in branches))

    def block(self, depth):
        if depth and self.chance(0.12):
            return self.union(depth - 1)
        rows = self.source(depth)
        for _ in range(self.rng.choice([0, 0, 1, 2, 3] if depth else [0, 1, 2, 2, 3])):
            rows = self.join(rows, depth)
        rest = f"FROM {rows.sql}" + (f" WHERE {self.condition(rows, subqueries=True)}" if self.chance(0.5) else "")
        result = self.aggregate(rows, rest) if self.chance(0.75) else self.projection(rows, rest)
        if self.chance(0.08):
            limit = f"LIMIT {self.rng.randint(0, 30)} OFFSET {self.rng.randint(0, 2)}"
            result.sql = f"(SELECT * FROM {result.sql} u ORDER BY {', '.join(result.columns())} {limit})"
        return result

    def statements(self):
        """One to three queries that repeat the same WITH."""
        definitions = []
        for _ in range(self.rng.choice([0, 1, 1, 2])):
            block, name = self.block(self.rng.randint(0, 1)), self.name("w")
            definitions.append(f"{name} AS {block.sql}")
            self.ctes.append(Relation(name, block.keys, block.numbers, block.texts, block.size))
        prefix = f"WITH {', '.join(definitions)} " if definitions else ""
        queries = []
        for _ in range(self.rng.randint(1, 3)):
            block = self.block(self.rng.randint(0, 2))
            if block.size > 4000:
                rows = block.qualified("r")
                block = self.aggregate(rows, f"FROM {rows.sql}")
            queries.append(f"{prefix}SELECT * FROM {block.sql} q")
        return queries
