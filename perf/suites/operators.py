"""Each kind of operator beside DuckDB, over large and small Arrow data in memory. An aggregate folds each result."""

import functools
from collections.abc import Iterator
from pathlib import Path

import duckdb

from perf.harness.case import Case, Options, tables_in

ROWS = 2_000_000
SMALL_ROWS = 1000

TABLES = {
    "facts": """
        SELECT id, (hash(id, 1) % ({rows} // 8))::BIGINT AS owner, (hash(id, 2) % 10)::INT AS kind,
               (hash(id, 3) % 100)::INT AS shop, (hash(id, 4) % 100000)::INT AS amount,
               CASE WHEN hash(id, 5) % 10 > 0 THEN (hash(id, 6) % {rows})::BIGINT END AS link,
               'name ' || hash(id, 7) % ({rows} // 4) AS name, [id % 7, id % 11, id % 13] AS items
        FROM range({rows}) AS ids(id)""",
    "owners": """
        SELECT id * 3 // 2 AS id, id // 3 * 3 // 2 AS parent, (hash(id, 8) % 100000)::INT AS budget
        FROM range({rows} // 10) AS ids(id)""",
    "bands": "SELECT (id * 2000)::INT AS low, (id * 2000 + 2500)::INT AS high FROM range(50) AS ids(id)",
}

PAIRS = "SELECT count(*), sum(f.amount), sum(o.budget) FROM facts f"
FACTS = "SELECT count(*), sum(amount) FROM facts f"
SETS = "SELECT count(*), sum(x) FROM (SELECT owner AS x FROM facts {} SELECT link FROM facts WHERE kind < 5) AS s"
GROUPS = "SELECT count(*), max(total) FROM (SELECT sum(amount) AS total FROM facts GROUP BY {}) AS g"
WINDOW = "SELECT sum(w) FROM (SELECT {} AS w FROM facts) AS windowed"

QUERIES: dict[str, str | tuple[str, str]] = {
    "filter and project": "SELECT sum(amount * 2 + shop) FROM facts WHERE kind < 5",
    "limit": "SELECT count(*) FROM (SELECT * FROM facts LIMIT 500 OFFSET 100) AS part",
    "range": "SELECT sum(id % 7) FROM range({rows}) AS ids(id)",
    "values": "SELECT sum(a * amount) FROM (VALUES (1, 2), (3, 4)) AS v(a, b) JOIN facts ON kind = b",
    "join: inner": f"{PAIRS} JOIN owners o ON owner = o.id",
    "join: left": f"{PAIRS} LEFT JOIN owners o ON owner = o.id",
    "join: right": f"{PAIRS} RIGHT JOIN owners o ON owner = o.id",
    "join: full": f"{PAIRS} FULL JOIN owners o ON owner = o.id",
    "join: semi": f"{FACTS} SEMI JOIN owners o ON owner = o.id",
    "join: anti": f"{FACTS} ANTI JOIN owners o ON owner = o.id",
    "join: cross": "SELECT max(budget + low) FROM owners CROSS JOIN bands",
    "join: residual": f"{PAIRS} LEFT JOIN owners o ON owner = o.id AND amount < budget",
    "join: band": "SELECT count(*), sum(low) FROM facts JOIN bands ON amount >= low AND amount < high",
    "join: any condition": "SELECT count(*), sum(low) FROM owners JOIN bands ON (budget + low) % 97 = 0",
    "join: null-safe": f"{PAIRS} JOIN owners o ON link IS NOT DISTINCT FROM o.id",
    "join: strings": "SELECT count(*), sum(b.amount) FROM facts a JOIN facts b ON a.name = b.name WHERE b.kind = 0",
    "join: lateral": "SELECT sum(top) FROM owners o, LATERAL "
    "(SELECT amount AS top FROM facts WHERE owner = o.id ORDER BY amount DESC LIMIT 1) AS best",
    "set: union all": SETS.format("UNION ALL"),
    "set: union": SETS.format("UNION"),
    "set: intersect": SETS.format("INTERSECT"),
    "set: intersect all": SETS.format("INTERSECT ALL"),
    "set: except": SETS.format("EXCEPT"),
    "set: except all": SETS.format("EXCEPT ALL"),
    "group: distinct": "SELECT count(*) FROM (SELECT DISTINCT name, kind FROM facts) AS d",
    "group: plain": GROUPS.format("owner"),
    "group: rollup": GROUPS.format("ROLLUP (kind, shop)"),
    "group: cube": GROUPS.format("CUBE (kind, shop, amount % 3)"),
    "group: sets": GROUPS.format("GROUPING SETS ((owner), (name), (kind, shop))"),
    "pivot": "SELECT sum(a), max(b), min(c) FROM (SELECT shop, kind, amount FROM facts) "
    "PIVOT (sum(amount) FOR kind IN (0 AS a, 1 AS b, 2 AS c))",
    "unpivot": "SELECT count(DISTINCT what), sum(v) FROM facts UNPIVOT (v FOR what IN (kind, shop, amount))",
    "subquery: scalar": f"{FACTS} WHERE amount > (SELECT avg(budget) FROM owners)",
    "subquery: correlated": f"{FACTS} WHERE amount > (SELECT avg(amount) FROM facts g WHERE g.owner = f.owner)",
    "subquery: in": f"{FACTS} WHERE link IN (SELECT id FROM owners)",
    "subquery: not in": f"{FACTS} WHERE link NOT IN (SELECT id FROM owners)",
    "subquery: exists": f"{FACTS} WHERE kind = 0 OR "
    "EXISTS (SELECT 1 FROM owners o WHERE o.id = owner AND budget > amount)",
    "subquery: shared": "WITH totals AS (SELECT owner, sum(amount) AS total FROM facts GROUP BY owner) "
    "SELECT count(*) FROM totals a JOIN totals b ON a.owner = b.owner + 1 AND a.total > b.total",
    "recursion: tree": "WITH RECURSIVE tree(id, depth) AS (SELECT id, 0 FROM owners WHERE id = 0 UNION ALL "
    "SELECT o.id, depth + 1 FROM tree JOIN owners o ON parent = tree.id AND o.id > 0) "
    "SELECT count(*), max(depth) FROM tree",
    "recursion: counter": "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c WHERE n < 90) "
    "SELECT sum(n) FROM c",
    "generator: explode": (
        "SELECT sum(item + kind) FROM facts LATERAL VIEW explode(items) AS item",
        "SELECT sum(item + kind) FROM (SELECT kind, unnest(items) AS item FROM facts)",
    ),
    "generator: posexplode": (
        "SELECT sum(item * place) FROM facts LATERAL VIEW OUTER posexplode(items) AS place, item",
        "SELECT sum(item * (place - 1)) FROM "
        "(SELECT unnest(items) AS item, generate_subscripts(items, 1) AS place FROM facts)",
    ),
    "window: rank": WINDOW.format("rank() OVER (PARTITION BY shop ORDER BY amount)"),
    "window: lag": WINDOW.format("lag(amount) OVER (PARTITION BY owner ORDER BY id)"),
    "window: partition": WINDOW.format("max(amount) OVER (PARTITION BY owner)"),
    "window: whole": WINDOW.format("amount - min(amount) OVER ()"),
    "window: running": WINDOW.format("sum(kind) OVER (ORDER BY id)"),
    "window: rows": WINDOW.format("min(amount) OVER (PARTITION BY kind ORDER BY id ROWS 50 PRECEDING)"),
    "window: range": WINDOW.format("count(*) OVER (PARTITION BY shop ORDER BY amount RANGE 100 PRECEDING)"),
    "window: qualify": "SELECT sum(id) FROM (SELECT id FROM facts "
    "QUALIFY row_number() OVER (PARTITION BY owner ORDER BY amount, id) = 1) AS firsts",
    "sort: integers": "SELECT amount, id FROM facts ORDER BY amount, id",
    "sort: strings": "SELECT name FROM facts ORDER BY name",
    "sort: top": "SELECT id, name FROM facts ORDER BY amount DESC, id LIMIT 20",
}
"""One text, or ours and DuckDB's."""


def make(rows: int, folder: Path) -> None:
    for name, query in TABLES.items():
        duckdb.execute(f"COPY ({query.format(rows=rows)}) TO ?", [str(folder / f"{name}.parquet")])


def cases(options: Options) -> Iterator[Case]:
    for label, rows in (("", int(ROWS * options.size)), (", small", SMALL_ROWS)):
        tables = tables_in(options.dataset(f"operators-{rows}", functools.partial(make, rows)))
        for name, texts in QUERIES.items():
            ours, theirs = (text.format(rows=rows) for text in ((texts, texts) if isinstance(texts, str) else texts))
            yield Case(name + label, ours, tables, theirs, ("duckdb",), target=1, in_memory=True)
