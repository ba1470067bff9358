"""Array, map, lambda and JSON functions beside DuckDB, on large and small input. A sum folds each result."""

import functools
from collections.abc import Iterator
from pathlib import Path

import duckdb

from perf.harness.case import Case, Options

ROWS = 1_000_000
SMALL_ROWS = 1000

ITEMS = "[(hash(id, {seed}, i) % 50)::INT FOR i IN range((hash(id, {seed}) % 12)::INT + 1)]"
COLUMNS = f"""
    (id % 50)::INT AS n,
    {ITEMS.format(seed=1)} AS a,
    {ITEMS.format(seed=2)} AS b,
    ['tag' || x FOR x IN {ITEMS.format(seed=3)}] AS words,
    MAP {{'x': id, 'y': id % 7, 'key' || id % 3: 1}} AS m,
    to_json({{'id': id, 'user': {{'name': md5(id::VARCHAR), 'age': id % 90}}, 'tags': ['red', 'green'],
              'score': id / 8}})::VARCHAR AS doc
"""

# Each is a number: ours, then DuckDB's where it is spelled otherwise.
EXPRESSIONS: dict[str, tuple[str, str | None]] = {
    "array: element": ("a[0] + size(a)", "a[1] + len(a)"),
    "array: make": ("array_max(array(n, 7, n + 1))", "list_max([n, 7, n + 1])"),
    "array: contains": ("array_contains(a, n)::INT", None),
    "array: contains text": ("array_contains(words, 'tag7')::INT", None),
    "array: sort": ("sort_array(a)[0]", "list_sort(a)[1]"),
    "array: sort text": ("length(sort_array(words)[0])", "length(list_sort(words)[1])"),
    "array: distinct": ("size(array_distinct(a))", "len(list_distinct(a))"),
    "array: intersect": ("size(array_intersect(a, b))", "len(list_intersect(a, b))"),
    "array: overlap": ("arrays_overlap(a, b)::INT", "list_has_any(a, b)::INT"),
    "array: concat": ("size(a || b)", "len(a || b)"),
    "array: join": ("length(array_join(words, ','))", "length(array_to_string(words, ','))"),
    "array: sequence": ("size(sequence(0, n))", "len(generate_series(0, n))"),
    "map: lookup": ("m['y']", None),
    "map: make": ("map('a', n, 'b', 2)['a']", "MAP {'a': n, 'b': 2}['a']"),
    "lambda: transform": ("transform(a, x -> x * 2 + n)[0]", "list_transform(a, lambda x: x * 2 + n)[1]"),
    "lambda: filter": ("size(filter(a, x -> x > n))", "len(list_filter(a, lambda x: x > n))"),
    "lambda: aggregate": ("aggregate(a, 0, (s, x) -> s + x)", "list_reduce(a, lambda s, x: s + x, 0)"),
    "json: path": ("length(get_json_object(doc, '$.user.name'))", "length(doc ->> '$.user.name')"),
    "json: read": (
        "from_json(doc, 'id BIGINT, user STRUCT<age: INT>').user.age",
        """from_json(doc, '{"id": "BIGINT", "user": {"age": "INT"}}').user.age""",
    ),
    "json: write": ("length(to_json(struct(n, words)))", "length(to_json({'n': n, 'words': words}))"),
}


def make(rows: int, folder: Path) -> None:
    duckdb.execute(f"COPY (SELECT {COLUMNS} FROM range({rows}) r(id)) TO ?", [str(folder / "t.parquet")])


def cases(options: Options) -> Iterator[Case]:
    for label, rows in (("", int(ROWS * options.size)), (" (small)", SMALL_ROWS)):
        folder = options.dataset(f"nested_{rows}", functools.partial(make, rows))
        for name, (ours, theirs) in EXPRESSIONS.items():
            yield Case(
                name + label,
                f"SELECT sum({ours}) FROM t",
                {"t": folder / "t.parquet"},
                peer_sql=f"SELECT sum({theirs or ours}) FROM t",
                peers=("duckdb",),
                target=1.0,
                in_memory=True,
            )
