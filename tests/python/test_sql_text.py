"""Untidy, huge and malformed SQL text."""

import random
import resource

import pytest
from shell import QueryError, results, rows, run, sample


def test_untidy_scripts_run_like_clean_ones():
    untidy = "\ufeff-- first;\r\nSELECT/* ; /* nested */ */1 AS x;;\r\n\r\nSELECT\u00a0';' AS `y;` -- no last semicolon"
    assert results(untidy) == results("SELECT 1 AS x; SELECT ';' AS `y;`;")
    assert run(" ; -- nothing\n") == ""


@pytest.mark.parametrize(
    ("sql", "words"),
    [
        ("SELECT revenu FROM (SELECT 1 AS revenue, 2 AS cost)", "Did you mean `revenue`?"),
        ("SELECT s.nmae FROM (SELECT named_struct('name', 1, 'postcode', 2) AS s)", "Did you mean `name`?"),
        ("SELECT array_contians(array(1), 1)", "Did you mean `array_contains`"),
        ("WITH orders AS (SELECT 1) SELECT * FROM oders", "Did you mean `orders`?"),
        ("SELECT 1\nFROM range(1)\nWHERE id + array(1) > 0", "line 3"),
        ("MERGE INTO t USING u ON true", "MERGE statement is not supported"),
        ("SELECT 'a' COLLATE UTF8_LCASE", "COLLATE UTF8_LCASE is supported only"),
        ("SELECT mode() WITHIN GROUP (ORDER BY 'A' COLLATE UTF8_LCASE)", "not supported in `mode`"),
        ("SELECT session_window(now(), '1 hour'), count(*) GROUP BY ALL", "session_window must be a whole key"),
        ("SELECT map_from_entries(array(parse_json('1')))", "ARRAY of pair STRUCT"),
        ("SELECT 'open", "no closing '"),
        ("SELECT 1 /* open", "no closing */"),
    ],
)
def test_errors_name_their_cause(sql, words):
    with pytest.raises(QueryError) as raised:
        run(sql)
    assert words in str(raised.value)


def chain_of_ctes(length):
    steps = ", ".join(f"c{i + 1} AS (SELECT x + 1 AS x FROM c{i})" for i in range(length))
    return f"WITH c0 AS (SELECT 0 AS x), {steps} SELECT x FROM c{length}"


NESTINGS = {
    "parentheses": lambda n: "SELECT " + "(" * n + "1" + ")" * n,
    "calls": lambda n: "SELECT " + "abs(" * n + "id" + ")" * n + " FROM range(1)",
    "additions": lambda n: "SELECT id" + " + id" * n + " FROM range(1)",
    "negations": lambda n: "SELECT " + "NOT " * n + "true",
    "cases": lambda n: "SELECT " + "CASE WHEN id > 0 THEN 1 ELSE " * n + "0" + " END" * n + " FROM range(1)",
    "subqueries": lambda n: "SELECT * FROM (" * n + "SELECT 1" + ")" * n,
    "scalar subqueries": lambda n: "SELECT " + "(SELECT " * n + "1" + ")" * n,
    "joins": lambda n: "SELECT count(*) FROM range(1)" + "".join(f" JOIN range(1) r{i} USING (id)" for i in range(n)),
    "types": lambda n: "SELECT CAST(NULL AS " + "ARRAY<" * n + "INT" + ">" * n + ") IS NULL",
    "ctes": chain_of_ctes,
}


@pytest.mark.parametrize("kind", NESTINGS)
def test_nesting_works_up_to_a_limit(kind):
    assert len(rows(NESTINGS[kind](100))) == 1
    with pytest.raises(QueryError, match="LIMIT_EXCEEDED"):
        run(NESTINGS[kind](20_000))


LISTS = {
    "in": lambda n: f"SELECT count(*) FROM range({2 * n}) WHERE id IN ({', '.join(map(str, range(n)))})",
    "values": lambda n: f"SELECT count(*) FROM VALUES {', '.join(f'({i}, {i}.5)' for i in range(n))}",
    "union": lambda n: f"SELECT count(*) FROM ({' UNION ALL '.join(f'SELECT {i}' for i in range(n))})",
    "or": lambda n: f"SELECT count(*) FROM range({2 * n}) WHERE {' OR '.join(f'id = {i}' for i in range(n))}",
}


@pytest.mark.parametrize(("kind", "length"), [("in", 100_000), ("values", 100_000), ("union", 5_000), ("or", 5_000)])
def test_long_lists_take_little_time(kind, length):
    before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
    assert rows(LISTS[kind](length)) == [[length]]
    assert resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before < 10


def test_aliases_that_double_do_not_explode():
    items = ", ".join(f"x{i} + x{i} AS x{i + 1}" for i in range(60))
    assert rows(f"SELECT x60 FROM (SELECT id AS x0, {items} FROM range(1, 2))") == [[2**60]]


SAMPLES = [
    "WITH t ( a , b ) AS ( VALUES ( 1 , 'x' ) , ( 2 , NULL ) ) SELECT a , count ( * ) FILTER ( WHERE b LIKE 'x' ) "
    "FROM t GROUP BY ROLLUP ( a ) HAVING a IN ( SELECT max ( a ) FROM t ) ORDER BY 1 DESC LIMIT 2",
    "SELECT * EXCEPT ( id ) , sum ( id ) OVER ( ORDER BY id ROWS BETWEEN 1 PRECEDING AND CURRENT ROW ) "
    "FROM range ( 3 ) LATERAL VIEW explode ( transform ( array ( id , 1 ) , x -> x + id ) ) e AS y",
    "SELECT CAST ( map ( 'a' , struct ( 1 ) ) [ 'a' ] . col1 AS DECIMAL ( 5 , 1 ) ) , INTERVAL '1-2' YEAR TO MONTH , "
    "from_json ( '{}' , 'a INT' ) FROM range ( 2 ) r LEFT JOIN LATERAL ( SELECT r . id AS n ) ON true",
    "SELECT * FROM range ( 3 ) PIVOT ( count ( * ) FOR id IN ( 1 AS x , 2 AS y ) ) UNPIVOT ( v FOR k IN ( x , y ) )",
]


@pytest.mark.parametrize("seed", range(sample(100, 3)))
def test_mutated_queries_fail_cleanly(seed):
    """`run` itself fails on a crash or an internal error."""
    chooser = random.Random(seed)
    vocabulary = " ".join(SAMPLES).split()
    refused = 0
    for _ in range(40):
        words = chooser.choice(SAMPLES).split()
        start = chooser.randrange(len(words))
        words[start : start + chooser.choice([0, 1, 1, 2, 3])] = chooser.choices(
            vocabulary, k=chooser.choice([0, 1, 1])
        )
        try:
            run(" ".join(words))
        except QueryError:
            refused += 1
    assert refused > 0
